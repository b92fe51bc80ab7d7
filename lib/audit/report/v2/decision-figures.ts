// The period's decisions: their counts, decisions.csv, and findings about when a gate's records
// arrived.
import { knownTime } from "@/lib/core/base/time";
import { isCustomRule } from "@/lib/core/protocol/base-pack";
import { clockOf, type Entry } from "@/lib/core/protocol/entries";
import type { ReportScope, WriteFile } from "../version";
import { type Cell, CsvTable } from "../v1/csv";
import { CLOCK_SKEW_SECONDS, secondsBetween, Tally } from "./figures";
import type { Findings } from "./findings";
import type { KnownHold } from "./hold-book";
import type { Report } from "./report-format";

const LATE_SECONDS = 3600;
const DAY_SECONDS = 86_400;
/** A quarter fits day by day. A longer period takes longer steps. */
const MOST_STEPS = 93;

const COLUMNS = [
  "entry",
  "received_at",
  "gate",
  "gate_name",
  "source",
  "decision_id",
  "verdict",
  "rule",
  "verb",
  "environment",
  "system",
  "count",
  "agent_id",
  "occurred_at",
  "envelope_hash",
];

/** These columns follow, and are empty where they do not apply. */
const OPTIONAL_COLUMNS = [
  "hold_id",
  "parent_decision_id",
  "reported_resolution",
  "reported_decided_by_type",
  "reported_decided_by",
  "session",
  "policy_version",
  "requester",
  "observed_verdict",
  "observed_rule",
  "reason",
  "grant",
  "grant_use",
] as const;

type OptionalCells = Partial<Record<(typeof OPTIONAL_COLUMNS)[number], Cell>>;

type Facts = Omit<Entry<"decision.received">["data"]["reported"], "traceparent" | "hold">;

export class DecisionFigures {
  readonly #sources = {
    made_by_engine: { allow: 0, deny: 0, require_approval: 0 },
    reported_by_gate: { allow: 0, deny: 0, require_approval: 0 },
  };
  readonly #observed = { deny: 0, require_approval: 0 };
  readonly #tallies = {
    rule: new Tally(),
    agent: new Tally(),
    system: new Tally(),
    environment: new Tally(),
  };
  readonly #stepSeconds: number;
  readonly #steps: number[];
  readonly #csv: CsvTable;

  constructor(
    private readonly scope: ReportScope,
    write: WriteFile,
    private readonly findings: Findings,
    private readonly gateName: (id: string) => string,
  ) {
    const lastSecond = Number((knownTime(scope.to) - knownTime(scope.from) - 1n) / 1_000_000n);
    this.#stepSeconds = DAY_SECONDS * (Math.floor(lastSecond / DAY_SECONDS / MOST_STEPS) + 1);
    this.#steps = Array.from({ length: Math.floor(lastSecond / this.#stepSeconds) + 1 }, () => 0);
    this.#csv = new CsvTable("decisions", [...COLUMNS, ...OPTIONAL_COLUMNS], write);
  }

  addReported(entry: Entry<"decision.received">, hold: KnownHold | undefined): void {
    const { reported, session } = entry.data;
    const claim = reported.hold;
    this.#add(entry, "reported_by_gate", reported, {
      hold_id: claim?.hold_id,
      parent_decision_id: claim?.parent_decision_id,
      reported_resolution: claim?.resolution,
      reported_decided_by_type: claim?.decided_by?.type,
      reported_decided_by: claim?.decided_by?.id,
      session,
    });
    // Clients report a held action once it has ended, so its record is due from then.
    this.checkTiming(entry, reported.occurred_ts, hold ? (hold.closedAt ?? clockOf(entry)) : null);
  }

  addMade(entry: Entry<"decision.made">): void {
    const { data } = entry;
    const { action, verdict, rule, observed, matched } = data;
    const lifted =
      verdict === "allow" && isCustomRule(rule)
        ? matched.find((other) => !isCustomRule(other))
        : undefined;
    if (lifted) {
      this.findings.raiseDaily("hold_lifted_by_rule", `${entry.data.gate} ${rule}`, entry, {
        gate_name: this.gateName(data.gate),
        rule,
        lifted,
      });
    }
    if (observed && observed.verdict !== "allow") this.#observed[observed.verdict] += 1;
    this.#add(
      entry,
      "made_by_engine",
      { ...action, verdict, rule, occurred_ts: clockOf(entry) },
      {
        hold_id: data.hold_id,
        parent_decision_id: data.parent_decision_id,
        session: data.session,
        policy_version: data.policy,
        requester: data.requester?.email,
        observed_verdict: observed?.verdict,
        observed_rule: observed?.rule,
        reason: data.reason,
        grant: data.grant?.id,
        grant_use: data.grant?.use,
      },
    );
  }

  checkTiming(
    entry: Entry<"decision.received" | "hold.opened">,
    gateTime: string,
    dueSince: string | null,
  ): void {
    const { gate } = entry.data;
    const arrival = clockOf(entry);
    const delay = secondsBetween(gateTime, arrival);
    const timing = { gate_name: this.gateName(gate), dated: gateTime, arrived: arrival };
    if (-delay > CLOCK_SKEW_SECONDS) {
      this.findings.raiseDaily("gate_clock_off", gate, entry, timing);
    }
    if (
      delay > LATE_SECONDS &&
      (dueSince === null || secondsBetween(dueSince, arrival) > LATE_SECONDS)
    ) {
      this.findings.raiseDaily("late_delivery", gate, entry, timing);
    }
  }

  finish(): Report["decisions"] {
    const { made_by_engine: made, reported_by_gate: reported } = this.#sources;
    const allow = made.allow + reported.allow;
    const deny = made.deny + reported.deny;
    const require_approval = made.require_approval + reported.require_approval;
    const { rule, agent, system, environment } = this.#tallies;
    return {
      total: allow + deny + require_approval,
      by_verdict: { allow, deny, require_approval },
      by_source: this.#sources,
      observed: this.#observed,
      by_rule: rule.breakdown(),
      by_agent: agent.breakdown(),
      by_system: system.breakdown(),
      by_environment: environment.breakdown(),
      over_time: { step_hours: this.#stepSeconds / 3600, counts: this.#steps },
    };
  }

  #add(
    { index, time, data }: Entry<"decision.received" | "decision.made">,
    source: keyof Report["decisions"]["by_source"],
    facts: Facts,
    optional: OptionalCells,
  ): void {
    const { verdict, rule, verb, environment, system, count, agent_id, occurred_ts } = facts;
    this.#sources[source][verdict] += 1;
    this.#tallies.rule.add(rule);
    this.#tallies.agent.add(agent_id);
    this.#tallies.system.add(system);
    this.#tallies.environment.add(environment);
    const step = Math.floor(secondsBetween(this.scope.from, time) / this.#stepSeconds);
    this.#steps[step] = (this.#steps[step] ?? 0) + 1;
    this.#csv.add([
      index,
      time,
      data.gate,
      this.gateName(data.gate),
      source === "made_by_engine" ? "engine" : "gate",
      data.decision_id,
      verdict,
      rule,
      verb,
      environment,
      system,
      count,
      agent_id,
      occurred_ts,
      data.envelope_hash,
      ...OPTIONAL_COLUMNS.map((name) => optional[name] ?? null),
    ]);
  }
}
