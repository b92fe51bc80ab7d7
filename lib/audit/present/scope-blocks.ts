import type { EngineChange } from "@/lib/audit/report/v1/report-format";
import { counted, listed, number } from "@/lib/core/base/numbers";
import { demandWords, matchWords } from "@/lib/core/wording/approval-words";
import { rulesInWords } from "@/lib/core/wording/policy-words";
import { type Block, boundedTable, type Column, type Medium, moment, quoted } from "./blocks";
import { agentBlocks, existenceWords, failModeBlocks, silenceWords } from "./coverage-blocks";
import type { WordedReport } from "./word-report";

const ROWS_ON_PAPER = 25;

export function scopeBlocks(report: WordedReport, medium: Medium): Block[] {
  const { scope, state_at_start, state_at_end } = report;
  const most = medium === "paper" ? ROWS_ON_PAPER : Infinity;
  const table = (columns: Column[], rows: string[][], whenEmpty: string): Block[] =>
    rows.length === 0
      ? [{ kind: "paragraph", isNote: true, text: whenEmpty }]
      : boundedTable(columns, rows, most, "report.json");
  const gateNames = new Map(scope.gates.map(({ id, name }) => [id, name]));
  const gateName = (id: string): string => quoted(gateNames.get(id) ?? id, 60);
  const members = new Map(
    [...state_at_start.members, ...state_at_end.members].map(({ id, email }) => [id, email]),
  );
  const roleIn = (state: WordedReport["state_at_start"], id: string): string => {
    const member = state.members.find((one) => one.id === id);
    return member ? quoted([member.role, ...member.teams].join(", ")) : "not a member";
  };
  const {
    approval_rules,
    single_sign_on,
    retention_days,
    policy_version,
    policy,
    pauses,
    observing,
  } = state_at_end;
  const paused = ({ gate, session }: WordedReport["state_at_end"]["pauses"][number]): string =>
    gate === null
      ? "all agents"
      : `${session === null ? "the agents" : `the session ${quoted(session, 60)}`} of ${gateName(gate)}`;
  const engineWords = (one: EngineChange): string =>
    ({
      published: `Published version ${one.version} of the policy`,
      paused: `Paused ${paused(one)}`,
      resumed: `Resumed ${paused(one)}`,
      observe: `Put ${gateName(one.gate ?? "")} in observe mode`,
      enforce: `Enforced the policy for ${gateName(one.gate ?? "")}`,
    })[one.change];
  const changes = [
    ...scope.role_changes.map(({ from, to, ...change }) => ({
      ...change,
      what: roleChangeWords(from, to),
    })),
    ...scope.team_changes.map((change) => ({
      ...change,
      what: change.to.length === 0 ? "in no team" : quoted(`in ${listed(change.to, "and")}`),
    })),
  ].sort((a, b) => a.entry - b.entry);
  const machines = scope.agents.some(({ surveyed, claimed }) => surveyed ?? claimed)
    ? ", or reported by the machines"
    : "";
  return [
    { kind: "section", text: "Scope", source: `recorded by the portal${machines}` },
    { kind: "heading", text: "Gates" },
    {
      kind: "paragraph",
      text:
        "A silent gate may have had nothing to report, or may have been switched off or " +
        "bypassed. The log cannot tell which.",
    },
    ...table(
      [
        { name: "Gate", width: 2.2 },
        { name: "Existed", width: 3.35 },
        { name: "Entries", width: 1, look: "number" },
        { name: "Silent for over a day", width: 4.05 },
      ],
      scope.gates.map((gate) => [
        quoted(gate.name),
        existenceWords(gate, scope.time_zone),
        number(gate.entries),
        silenceWords(gate, scope.time_zone, medium),
      ]),
      "No gate existed in the period.",
    ),
    ...failModeBlocks(report, table, gateName),
    ...agentBlocks(report, medium, gateName),
    { kind: "heading", text: "Who could approve" },
    {
      kind: "paragraph",
      text:
        "Admins and reviewers could approve, within the approval rules below. " +
        "Auditors and developers could not. A member's teams are listed after their role.",
    },
    ...table(
      [
        { name: "Member", width: 5 },
        { name: "At the start", width: 2.5 },
        { name: "At the end", width: 2.5 },
      ],
      [...members].map(([id, email]) => [
        quoted(email),
        roleIn(state_at_start, id),
        roleIn(state_at_end, id),
      ]),
      "There were no members.",
    ),
    ...table(
      [
        { name: "Changed", width: 2.8 },
        { name: "Member", width: 3.2 },
        { name: "Change", width: 3.3 },
        { name: "Entry", width: 1, look: "number" },
      ],
      changes.map(({ time, email, what, by, entry }) => [
        moment(time, scope.time_zone),
        quoted(email),
        `${what}${by ? `, by ${quoted(by)}` : ""}`,
        String(entry),
      ]),
      "Nobody joined, left, or changed role or team in the period.",
    ),
    { kind: "heading", text: "Approval rules and settings at the end" },
    ...table(
      [
        { name: "Rule", width: 2.6 },
        { name: "Covers", width: 3.8 },
        { name: "Demands", width: 3.8 },
      ],
      approval_rules.map((rule) => [
        quoted(rule.name),
        quoted(matchWords(rule.match, gateName), 240),
        quoted(demandWords(rule), 240),
      ]),
      "There were no approval rules, so any one admin or reviewer could approve.",
    ),
    ...table(
      [
        { name: "Changed", width: 2.8 },
        { name: "Rule", width: 3.2 },
        { name: "Change", width: 3.3 },
        { name: "Entry", width: 1, look: "number" },
      ],
      scope.rule_changes.map(({ time, name, change, by, entry }) => [
        moment(time, scope.time_zone),
        quoted(name),
        `${change}${by ? ` by ${quoted(by)}` : ""}`,
        String(entry),
      ]),
      "No rule was changed in the period.",
    ),
    {
      kind: "facts",
      rows: [
        [
          "Single sign-on",
          single_sign_on
            ? `${single_sign_on.required ? "Required" : "Allowed"}, through ` +
              `${quoted(single_sign_on.issuer)}`
            : "Not set up",
        ],
        [
          "Commands",
          `${retentionWords(retention_days)}. ` +
            `${number(scope.envelopes_erased)} erased in the period.`,
        ],
      ],
    },
    { kind: "heading", text: "The built-in engine" },
    {
      kind: "facts",
      rows: [
        [
          "Policy",
          policy_version === null
            ? "The engine had not been used"
            : `Version ${policy_version} at the end. Each version stands whole in its entry.`,
        ],
        [
          "Observe mode",
          observing.length === 0
            ? "No gate at the end"
            : `${listed(observing.map(gateName), "and")} at the end`,
        ],
        [
          "Paused",
          pauses.length === 0
            ? "Nothing at the end"
            : quoted(`${listed(pauses.map(paused), "and")} at the end`, 400),
        ],
      ],
    },
    ...table(
      [
        { name: "Rule, in order, at the end", width: 3.4, look: "code" },
        { name: "Does", width: 0.9 },
        { name: "To", width: 5.9 },
      ],
      (policy ? rulesInWords(policy) : []).map(({ rule, effect, words, values = [], when }) => [
        rule.split("/")[1] ?? rule,
        effect,
        [words, when ?? values.join(", ")]
          .filter(Boolean)
          .map((part) => quoted(part, 240))
          .join("\n"),
      ]),
      "No policy was in the log.",
    ),
    ...table(
      [
        { name: "Changed", width: 2.8 },
        { name: "Change", width: 6.5 },
        { name: "Entry", width: 1, look: "number" },
      ],
      scope.engine_changes.map((change) => [
        moment(change.time, scope.time_zone),
        `${engineWords(change)}${change.by ? `, by ${quoted(change.by)}` : ""}`,
        String(change.entry),
      ]),
      "No policy was published, nothing was paused or resumed, and no gate changed its mode in the period.",
    ),
    { kind: "heading", text: "The log's key" },
    {
      kind: "paragraph",
      text:
        "As the log itself records it. Compare it with your own copy; " +
        "a key read from this report proves nothing. The bundle is signed by the key in use " +
        "when it was exported, which may be a later one; VERIFY.txt names it.",
    },
    ...table(
      [
        { name: "In use since", width: 2.8 },
        { name: "Verifier key", width: 7.5, look: "code" },
      ],
      scope.keys.map(({ since, verifier_key }) => [moment(since, scope.time_zone), verifier_key]),
      "The log had not begun.",
    ),
  ];
}

function roleChangeWords(from: string | null, to: string | null): string {
  if (from === null) return `joined as ${to}`;
  return to === null ? "removed" : `${from} to ${to}`;
}

function retentionWords(days: number | null): string {
  return days === null ? "Kept until erased on request" : `Erased after ${counted(days, "day")}`;
}
