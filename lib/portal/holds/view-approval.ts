import {
  isRequesterUnknown,
  objectionToMeans,
  objectionToVoter,
  tallyVotes,
} from "@/lib/core/approval-rules/quorum";
import type { ApprovalView } from "@/lib/core/protocol/inbox-api";
import type { Authentication } from "@/lib/core/protocol/entries";
import type { Person } from "@/lib/core/protocol/permissions";
import type { Reader } from "@/lib/portal/db/platform";
import { readVoters } from "./hold-items";
import { needlessMarks } from "./mark-needless";
import { termsOf } from "./project-hold";
import type { VerifiedHold } from "./verify-hold";

/** What a hold needs, who has voted, and what `person` may do about it. */
export async function viewApproval(
  reader: Reader,
  person: Person,
  { hold, history, opening }: VerifiedHold,
  pause: string | null,
): Promise<ApprovalView> {
  const terms = termsOf(hold);
  const entries = history.flatMap(({ entry }) => entry ?? []);
  const votes = entries.filter(
    (entry) => entry.type === "hold.voted" || entry.type === "hold.decided",
  );
  const closing = votes.find((entry) => entry.type === "hold.decided");
  // An open hold's votes count by who is entitled now, and a closed one's as they did then.
  const counting = votes
    .map(({ data }) => data.person)
    .filter(
      ({ id }) =>
        closing?.data.decision === "approve" &&
        closing.data.approvers.some((approver) => approver.id === id),
    );
  const { counted, given, lacking } = tallyVotes(
    terms,
    hold.status === "pending" ? await readVoters(reader, [hold]) : counting,
  );
  const hasPasskey =
    (await reader.db.passkey.count({ where: { memberId: person.id, removedAt: null } })) > 0;
  const members =
    hold.status === "pending" && terms.rules.length > 0
      ? await reader.db.member.findMany({ where: { orgId: reader.orgId, removedAt: null } })
      : null;
  const voted =
    hold.voters.includes(person.id) && lacking > 0
      ? "You have approved this hold. It waits for someone else."
      : null;
  const means = bestMeansOf(person, hasPasskey);
  return {
    rules: terms.rules.map((rule, position) => ({ ...rule, given: given[position] ?? 0 })),
    votes: votes.map(({ index, time, data }) => ({
      email: data.person.email,
      decision: data.decision,
      reason: data.reason,
      authentication: data.authentication,
      time,
      entry: index,
      grant: data.grant !== undefined,
      counts:
        (hold.status !== "pending" && hold.status !== "approved") ||
        counted.some(({ id }) => id === data.person.id),
    })),
    comments: entries.flatMap(({ type, data, actor, time, index }) =>
      type === "hold.commented"
        ? [{ email: actor.name ?? actor.id, comment: data.comment, time, entry: index }]
        : [],
    ),
    needless_by: needlessMarks(history).map(({ actor }) => actor.name ?? actor.id),
    requester: opening?.requester?.email ?? null,
    requester_unknown: isRequesterUnknown(terms),
    too_few_approvers: members !== null && tallyVotes(terms, members).lacking > 0,
    needs_passkey: terms.rules.some((rule) => rule.require_passkey),
    cannot_approve:
      (pause && `${pause} Until that ends, it can only be denied.`) ??
      voted ??
      (objectionToVoter(terms, person, "approve") ?? objectionToMeans(terms.rules, means))
        ?.detail ??
      null,
    cannot_deny: objectionToVoter(terms, person, "deny")?.detail ?? null,
    has_passkey: hasPasskey,
  };
}

function bestMeansOf({ via }: Person, hasPasskey: boolean): Authentication {
  if (via.kind !== "session") return via.kind;
  return hasPasskey ? "passkey" : via.method;
}
