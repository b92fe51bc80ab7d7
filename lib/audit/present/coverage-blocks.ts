// The part of the scope that says what was covered, and when. Gaps come before the list of agents,
// so that they are not lost among a thousand sound ones.
import { secondsBetween } from "@/lib/audit/report/v1/figures";
import type { Source } from "@/lib/audit/report/v1/report-format";
import type { HookGap } from "@/lib/audit/report/v2/report-format";
import { counted, number } from "@/lib/core/base/numbers";
import { agentTitle } from "@/lib/core/wording/connect-words";
import { type Block, boundedTable, type Column, type Medium, moment, quoted, span } from "./blocks";
import type { WordedReport } from "./word-report";

type Agent = WordedReport["scope"]["agents"][number];
type GateName = (id: string) => string;
type Table = (columns: Column[], rows: string[][], whenEmpty: string) => Block[];

const MOST_ROWS: Record<Medium, number> = { paper: 25, screen: 100, verifier: Infinity };
const SILENCES_ON_PAPER = 3;

const FAIL_MODE_WORDS: Record<string, string> = {
  closed: "closed: nothing runs",
  reads: "reads: only reads run",
  confined: "confined: work inside the project runs",
  open: "open: nearly anything runs",
};

const GAP_WORDS: Record<string, string> = { off: "switched off", none: "missing" };

export function failModeWords(mode: string | null): string {
  return mode === null ? "each machine's own choice" : (FAIL_MODE_WORDS[mode] ?? mode);
}

/** To follow "was reported". */
export function gapWords(state: string): string {
  return GAP_WORDS[state] ?? state;
}

export function failModeBlocks(
  { scope, state_at_start, state_at_end }: WordedReport,
  table: Table,
  gateName: GateName,
): Block[] {
  if (!scope.fail_mode_changes || scope.gates.length === 0) return [];
  const [atStart, atEnd] = [state_at_start, state_at_end].map(
    ({ fail_modes = [] }) => new Map(fail_modes.map(({ gate, fail_mode }) => [gate, fail_mode])),
  );
  const isSet = ({ id }: Source): number => Number(atStart?.has(id) || atEnd?.has(id));
  return [
    { kind: "heading", text: "Fail modes" },
    {
      kind: "paragraph",
      text:
        "What a gate's agents may do while they cannot reach the portal. A machine learns of a " +
        "change when it next does. A machine's own choice is closed unless it is changed there, " +
        "which the portal does not see.",
    },
    ...table(
      [
        { name: "Gate", width: 2.7 },
        { name: "At the start", width: 3.8 },
        { name: "At the end", width: 3.8 },
      ],
      scope.gates
        .toSorted((a, b) => isSet(b) - isSet(a))
        .map(({ id, since, until }) => [
          gateName(id),
          since < scope.from ? failModeWords(atStart?.get(id) ?? null) : "not yet registered",
          until === null ? failModeWords(atEnd?.get(id) ?? null) : "revoked",
        ]),
      "",
    ),
    ...table(
      [
        { name: "Changed", width: 2.8 },
        { name: "Change", width: 6.5 },
        { name: "Entry", width: 1, look: "number" },
      ],
      scope.fail_mode_changes.map(({ time, gate, to, by, entry }) => [
        moment(time, scope.time_zone),
        `Set ${gateName(gate)} to “${failModeWords(to)}”${by ? `, by ${quoted(by)}` : ""}`,
        String(entry),
      ]),
      "No fail mode was changed in the period.",
    ),
  ];
}

export function agentBlocks(report: WordedReport, medium: Medium, gateName: GateName): Block[] {
  const { agents, time_zone } = report.scope;
  const heading: Block = { kind: "heading", text: "Agents" };
  if (agents.length === 0) return [heading, note("No agent credential existed in the period.")];
  const hasCoverage = report.report_version !== 1;
  const columns = [
    { name: "Person and agent", width: 3.3 },
    { name: "Connected", width: 3.35 },
    { name: hasCoverage ? "Calls, and silences of over a day" : "Silent for over a day", width: 4 },
  ];
  const rows = agents
    .toSorted((a, b) => (b.hook_lost?.length ?? 0) - (a.hook_lost?.length ?? 0))
    .map((agent) => [
      [quoted(agent.name), ...originLines(agent), `Gate: ${gateName(agent.gate)}`].join("\n"),
      existenceWords(agent, time_zone),
      activityWords(agent, time_zone, medium),
    ]);
  return [
    heading,
    {
      kind: "paragraph",
      text:
        "Silence proves nothing. An agent that made no call may have been idle, or have run " +
        "with no hook, or have asked only a gate's own engine. A lost hook shows only once " +
        "another hook on its machine, or a check there, reports it. A machine that was never " +
        "connected does not show at all. Nor is it logged when a credential lapses, 30 days " +
        "after its last use.",
    },
    ...(hasCoverage ? gapBlocks(agents, time_zone, medium) : []),
    ...boundedTable(columns, rows, MOST_ROWS[medium], hasCoverage ? "agents.csv" : "report.json"),
  ];
}

export function existenceWords({ since, until }: Source, timeZone: string): string {
  return `from ${moment(since, timeZone)}${until ? `\nuntil ${moment(until, timeZone)}` : ""}`;
}

export function silenceWords({ silences }: Source, timeZone: string, medium: Medium): string {
  const lines = silences.longest
    .toSorted((a, b) => secondsBetween(b.from, b.to) - secondsBetween(a.from, a.to))
    .slice(0, medium === "paper" ? SILENCES_ON_PAPER : Infinity)
    .sort((a, b) => (a.from < b.from ? -1 : 1))
    .map(({ from, to }) => `${span(secondsBetween(from, to))} from ${moment(from, timeZone)}`);
  if (silences.count > lines.length) {
    lines.push(`and ${number(silences.count - lines.length)} more`);
  }
  return lines.join("\n") || "never";
}

function gapBlocks(agents: Agent[], timeZone: string, medium: Medium): Block[] {
  const count = (test: (agent: Agent) => unknown): string => number(agents.filter(test).length);
  const isNews = newGapTest();
  const table = (name: string, list: "hook_lost" | "without_hook", whenEmpty: string): Block[] => {
    const columns = [
      { name, width: 3.3 },
      { name: "Reported", width: 3.35 },
      { name: "Hook", width: 3 },
      { name: "Entry", width: 1, look: "number" as const },
    ];
    const rows = agents
      .flatMap((agent) => (agent[list] ?? []).map((gap) => ({ agent, gap })))
      .sort((a, b) => a.gap.entry - b.gap.entry)
      .filter(({ agent, gap }) => isNews(agent, gap))
      .map(({ agent, gap }) => gapRow(agent, gap, timeZone));
    if (rows.length === 0) return [note(whenEmpty)];
    return boundedTable(columns, rows, MOST_ROWS[medium], "agents.csv");
  };
  return [
    {
      kind: "figures",
      items: [
        { label: "Connected in the period", value: number(agents.length) },
        { label: "Made a call", value: count(({ calls }) => calls?.count) },
        { label: "Made no call", value: count(({ calls }) => !calls?.count) },
        { label: "Hook reported lost", value: count(({ hook_lost }) => hook_lost?.length) },
      ],
    },
    ...table("Lost its hook", "hook_lost", "No hook was reported lost."),
    ...table(
      "Another agent with no hook",
      "without_hook",
      "No machine reported another agent with no hook.",
    ),
  ];
}

/**
 * Every credential on a machine reports the same gap, each from when it first saw it. The test is
 * false for a gap that overlaps one that has passed it, and like that one has or has not ended.
 */
function newGapTest(): (agent: Agent, gap: HookGap) => boolean {
  const passed = new Map<string, HookGap[]>();
  return (agent, gap) => {
    const key = JSON.stringify([agent.name, gap.machine, gap.kind]);
    const others = passed.get(key) ?? [];
    const isSame = ({ from, to }: HookGap): boolean =>
      to === null || gap.to === null ? to === gap.to : from < gap.to && gap.from < to;
    if (others.some(isSame)) return false;
    passed.set(key, [...others, gap]);
    return true;
  };
}

function gapRow(agent: Agent, gap: HookGap, timeZone: string): string[] {
  const { kind, machine, state, from, to, entry } = gap;
  const end = to === null ? "still so at the end" : `until ${moment(to, timeZone)}`;
  const isCutOff = to !== null && to === agent.until;
  return [
    `${quoted(agent.name)}\n${quoted(agentTitle(kind))} on ${quoted(machine)}`,
    `from ${moment(from, timeZone)}\n${end}`,
    gapWords(state) + (isCutOff ? ", until the credential was revoked" : ""),
    String(entry),
  ];
}

function originLines({ claimed, by_code, surveyed }: Agent): string[] {
  const machine = surveyed?.machine ?? claimed?.machine;
  if (machine === undefined) return [];
  const kind = claimed ? `${agentTitle(claimed.kind)} ` : "";
  const claim = `Says it is ${kind}on ${quoted(machine)}`;
  return by_code ? [claim, "Connected by a code"] : [claim];
}

function activityWords(agent: Agent, timeZone: string, medium: Medium): string {
  const { calls, silences } = agent;
  if (!calls) return silenceWords(agent, timeZone, medium);
  if (calls.first === null || calls.last === null) return "No call";
  const lines = [
    counted(calls.count, "call"),
    `first ${moment(calls.first, timeZone)}`,
    `last ${moment(calls.last, timeZone)}`,
  ];
  if (silences.count > 0) lines.push("silent for:", silenceWords(agent, timeZone, medium));
  return lines.join("\n");
}

function note(text: string): Block {
  return { kind: "paragraph", isNote: true, text };
}
