import { counted, number } from "@/lib/core/base/numbers";
import type { Authentication } from "@/lib/core/protocol/entries";
import { AUTHENTICATION_WORDS } from "@/lib/core/wording/approval-words";
import {
  barTable,
  type Block,
  boundedTable,
  type Column,
  type Medium,
  quoted,
  span,
} from "./blocks";
import type { WordedReport } from "./word-report";

const REVIEWERS_ON_PAPER = 30;

const COLUMNS: Column[] = [
  { name: "Reviewer", width: 4 },
  { name: "Votes to approve", width: 1.9, look: "number" },
  { name: "Votes to deny", width: 1.7, look: "number" },
  { name: "Approval rate", width: 1.6, look: "number" },
  { name: "Median time", width: 1.6, look: "number" },
];

/** Apart from the holds, since one hold may take several votes. */
export function voteBlocks({ holds }: WordedReport, medium: Medium): Block[] {
  const { reviewers, by_authentication, source } = holds;
  if (reviewers.length === 0) return [];
  const votes = reviewers.reduce((sum, { approved, denied }) => sum + approved + denied, 0);
  const rows = reviewers.map(({ email, approved, denied, approval_percent, median_seconds }) => [
    quoted(email),
    number(approved),
    number(denied),
    `${approval_percent}%`,
    span(median_seconds),
  ]);
  return [
    { kind: "section", text: "Votes", source },
    {
      kind: "paragraph",
      text:
        `People cast ${counted(votes, "vote")} in the period. A vote is one person's approval or ` +
        "denial. A hold may need several approvals, so votes can outnumber the holds decided.",
    },
    ...boundedTable(
      COLUMNS,
      rows,
      medium === "paper" ? REVIEWERS_ON_PAPER : Infinity,
      "report.json",
    ),
    { kind: "heading", text: "How each vote was authenticated" },
    {
      kind: "paragraph",
      text:
        "Only “Signed with a passkey” leaves a signature that the verifier checks. " +
        "The rest are the portal's word.",
    },
    barTable(
      "Means",
      Object.entries(by_authentication).map(([means, count]) => [
        AUTHENTICATION_WORDS[means as Authentication],
        count,
      ]),
    ),
  ];
}
