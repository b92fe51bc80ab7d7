// Which agents were covered, and when: their calls, what their machines said of hooks, agents.csv.
import { TEST_NAMESPACE } from "@/lib/core/protocol/base-pack";
import type { Entry } from "@/lib/core/protocol/entries";
import { type Cell, CsvTable } from "../v1/csv";
import type { WriteFile } from "../version";
import type { Findings } from "./findings";
import type { AgentCoverage, HookGap, ScopedAgent, State } from "./report-format";

/** The earlier entries that this and the fail modes depend on. */
export const COVERAGE_TYPES = [
  "agent.surveyed",
  "agent.hook_lost",
  "agent.hook_restored",
  "gate.fail_mode_set",
];

const COLUMNS = {
  member: (agent) => agent.name,
  reported_kind: ({ claimed }) => claimed?.kind ?? null,
  reported_machine: ({ claimed, surveyed }) => surveyed?.machine ?? claimed?.machine ?? null,
  reported_client_version: ({ surveyed }) => surveyed?.client_version ?? null,
  connected_at: (agent) => agent.since,
  revoked_at: (agent) => agent.until,
  calls: ({ calls }) => calls.count,
  first_call_at: ({ calls }) => calls.first,
  last_call_at: ({ calls }) => calls.last,
  silences: ({ silences }) => silences.count,
  reported_hook_lost: (agent) => gapsCell(agent.hook_lost),
  reported_without_hook: (agent) => gapsCell(agent.without_hook),
} satisfies Record<string, (agent: ScopedAgent) => Cell>;

export class Coverage {
  readonly #agents = new Map<string, AgentCoverage>();
  /** The entry that began each loss of a hook that has not ended. */
  readonly #losses = new Map<HookGap, Entry<"agent.hook_lost">>();

  constructor(
    private readonly from: string,
    private readonly write: WriteFile,
    private readonly findings: Findings,
    private readonly gateName: (id: string) => string,
  ) {}

  add(entry: Entry): void {
    const { type, time, data } = entry;
    // The test that `connect` makes says nothing of whether the agent runs its hook.
    const isCall = type === "decision.made" && data.action.system !== TEST_NAMESPACE;
    if (isCall && data.agent !== null && time >= this.from) {
      const { calls } = this.#of(data.agent);
      calls.count += 1;
      calls.first ??= time;
      calls.last = time;
    }
    if (entry.type === "agent.surveyed") this.#survey(entry);
    if (entry.type === "agent.hook_lost") this.#lose(entry);
    if (type === "agent.hook_restored") {
      const gaps = this.#of(data.agent).hook_lost.filter(({ kind }) => kind === data.reported.kind);
      this.#end(gaps, time);
    }
    if (type === "agent.revoked") {
      const { hook_lost, without_hook } = this.#of(data.agent);
      this.#end([...hook_lost, ...without_hook], time);
    }
  }

  /** This is called when the period starts, since a hook that was lost earlier is still missing. */
  checkLosses(): void {
    for (const entry of this.#losses.values()) this.#raise(entry);
  }

  state(): Pick<State, "lost_hooks" | "without_hook"> {
    const openIn = (list: "hook_lost" | "without_hook"): State["lost_hooks"] =>
      [...this.#agents]
        .flatMap(([agent, coverage]) => coverage[list].map((gap) => ({ agent, ...gap })))
        .filter(isOpen)
        // The order of #agents depends on the period's calls, and the state must not.
        .sort((a, b) => a.entry - b.entry)
        .map(({ agent, kind }) => ({ agent, kind }));
    return { lost_hooks: openIn("hook_lost"), without_hook: openIn("without_hook") };
  }

  /** Adds to each of the period's credentials what is known of its cover. */
  finish(credentials: Omit<ScopedAgent, keyof AgentCoverage>[]): ScopedAgent[] {
    const reachesPeriod = ({ to }: HookGap): boolean => to === null || to >= this.from;
    const agents = credentials.map((credential) => {
      const { calls, surveyed, hook_lost, without_hook } = this.#of(credential.id);
      return {
        ...credential,
        calls,
        surveyed,
        hook_lost: hook_lost.filter(reachesPeriod),
        without_hook: without_hook.filter(reachesPeriod),
      };
    });
    const columns = ["agent", "gate", "gate_name", ...Object.keys(COLUMNS)];
    const csv = new CsvTable("agents", columns, this.write);
    for (const agent of agents) {
      const cells = Object.values(COLUMNS).map((cellOf) => cellOf(agent));
      csv.add([agent.id, agent.gate, this.gateName(agent.gate), ...cells]);
    }
    return agents;
  }

  #of(id: string): AgentCoverage {
    const coverage = this.#agents.get(id) ?? {
      calls: { count: 0, first: null, last: null },
      surveyed: null,
      hook_lost: [],
      without_hook: [],
    };
    this.#agents.set(id, coverage);
    return coverage;
  }

  #survey({ index, time, data }: Entry<"agent.surveyed">): void {
    const { machine, client, hooks } = data.reported;
    const coverage = this.#of(data.agent);
    coverage.surveyed = { time, machine, client_version: client.version };
    // No loss is logged for a hook whose credential has been revoked, so only this shows it.
    const unhooked = hooks.filter(({ state }) => state !== "sound" && state !== "faulty");
    const open = coverage.without_hook.filter(isOpen);
    const gone = open.filter((gap) => !unhooked.some(({ kind }) => kind === gap.kind));
    this.#end(gone, time);
    for (const { kind, state } of unhooked) {
      if (open.some((gap) => gap.kind === kind)) continue;
      coverage.without_hook.push({ kind, machine, state, entry: index, from: time, to: null });
    }
  }

  #lose(entry: Entry<"agent.hook_lost">): void {
    const { index, time, data } = entry;
    const { kind, machine, state } = data.reported;
    const { hook_lost } = this.#of(data.agent);
    // A hook that was off and is now removed begins a new span.
    this.#end(
      hook_lost.filter((gap) => gap.kind === kind),
      time,
    );
    const gap = { kind, machine, state, entry: index, from: time, to: null };
    hook_lost.push(gap);
    this.#losses.set(gap, entry);
    if (time >= this.from) this.#raise(entry);
  }

  #end(gaps: HookGap[], time: string): void {
    for (const gap of gaps) {
      gap.to ??= time;
      this.#losses.delete(gap);
    }
  }

  #raise(entry: Entry<"agent.hook_lost">): void {
    const { gate, member, reported } = entry.data;
    this.findings.raise("hook_lost", entry, [], {
      gate_name: this.gateName(gate),
      email: member.email,
      kind: reported.kind,
      machine: reported.machine,
      state: reported.state,
    });
  }
}

function isOpen({ to }: HookGap): boolean {
  return to === null;
}

/** Each is a kind and an ISO 8601 interval, whose end is `..` if it had not come. */
function gapsCell(gaps: HookGap[]): string {
  return gaps.map(({ kind, from, to }) => `${kind} ${from}/${to ?? ".."}`).join("; ");
}
