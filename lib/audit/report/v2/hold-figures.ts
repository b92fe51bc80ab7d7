// The portal's own record of the period's holds: their counts, holds.csv, and findings that need no
// gate's claim.
import { type Authentication, clockOf, type Entry } from "@/lib/core/protocol/entries";
import type { WriteFile } from "../version";
import { type Cell, CsvTable } from "../v1/csv";
import { durationsOf, secondsElapsed } from "./figures";
import type { Findings } from "./findings";
import type { HoldEntry, KnownHold } from "./hold-book";
import type { ActionResult, HoldEnding, Report } from "./report-format";

const HASTY_SECONDS = 5;
const HISTOGRAM_SECONDS = [10, 60, 300, 900, 3600, null];

const COLUMNS = [
  "hold",
  "gate",
  "gate_name",
  "source",
  "hold_id",
  "decision_id",
  "opened_entry",
  "opened_at",
  "expires_at",
  "digest",
  "reported_verb",
  "reported_environment",
  "reported_system",
  "reported_count",
  "reported_agent_id",
  "reported_rule",
  "had_command",
  "requester",
  "approval_rules",
  "task",
  "outcome",
  "closed_entry",
  "closed_at",
  "seconds_open",
  "decided_by",
  "approvers",
  "authentication",
  "reason",
  "withdrawal_cause",
  "withdrawal_reason",
  "reported_resolution",
  "reported_decided_by",
  "spent_entry",
  "voided_entry",
  "had_arguments",
  "reported_result",
  "reported_exit_code",
  "result_entry",
  "result_authority",
  "result_differs",
  "later_results",
];

type Opening = NonNullable<KnownHold["opening"]>;
type ResultOf = (openedIndex: number) => ActionResult | null;

export class HoldFigures {
  opened = 0;
  readonly #ended: Record<HoldEnding, number> = {
    approved: 0,
    denied: 0,
    expired: 0,
    withdrawn: 0,
    resolved_at_gate: 0,
  };
  readonly #reviewers = new Map<string, { approved: number; denied: number; seconds: number[] }>();
  readonly #secondsToDecide: number[] = [];
  readonly #authentications: Record<Authentication, number> = {
    passkey: 0,
    passkey_sign_in: 0,
    sso: 0,
    password: 0,
    api_token: 0,
    chat: 0,
  };
  /** Rows wait for the end of the period, since a result can come for any hold at any time. */
  readonly #rows = new Map<KnownHold, Cell[]>();
  #unknownRequesters = 0;
  readonly #csv: CsvTable;

  constructor(
    write: WriteFile,
    private readonly findings: Findings,
    private readonly gateName: (id: string) => string,
  ) {
    this.#csv = new CsvTable("holds", COLUMNS, write);
  }

  end(hold: KnownHold, opening: Opening, outcome: HoldEnding, entry: HoldEntry): void {
    this.#ended[outcome] += 1;
    this.#rows.set(hold, this.#rowOf(opening, outcome, entry));
    if (outcome === "approved" && opening.entry.data.requester === null) {
      this.#unknownRequesters += 1;
    }
    const { index, data } = opening.entry;
    const held = {
      gate_name: this.gateName(data.gate),
      known_by: "hold" as const,
      id: data.hold_id,
    };
    if (entry.type === "hold.decided") {
      this.#secondsToDecide.push(secondsElapsed(opening.entry, entry));
    }
    if (
      outcome === "expired" &&
      data.expires_at !== null &&
      data.expires_at <= clockOf(opening.entry)
    ) {
      this.findings.raise("held_never_shown", opening.entry, [entry.index], {
        ...held,
        arrived: "after_deadline",
      });
    }
    if (entry.type === "hold.resolved_at_gate" && entry.data.reported.resolution !== "expired") {
      const { resolution, decided_by } = entry.data.reported;
      this.findings.raise("resolved_only_at_gate", entry, [index], {
        ...held,
        resolution,
        decided_by: decided_by?.id ?? null,
        reached_inbox: true,
      });
    }
  }

  finish(openAtStart: number, stillOpen: KnownHold[], resultOf: ResultOf): Report["holds"] {
    for (const hold of stillOpen) {
      if (hold.opening) this.#rows.set(hold, this.#rowOf(hold.opening, "open", null));
    }
    for (const [hold, row] of this.#rows) {
      const result = resultCells(hold, resultOf(hold.openedIndex));
      const hadArguments = hold.hasArguments ? "yes" : "no";
      this.#csv.add([...row, hold.spentIndex, hold.voidIndex, hadArguments, ...result]);
    }
    const all = this.#secondsToDecide;
    const histogram = HISTOGRAM_SECONDS.map((under, position) => ({
      under_seconds: under,
      count: all.filter(
        (seconds) =>
          seconds >= (HISTOGRAM_SECONDS[position - 1] ?? 0) && (under === null || seconds < under),
      ).length,
    }));
    const reviewers = [...this.#reviewers].map(([email, { approved, denied, seconds }]) => ({
      email,
      approved,
      denied,
      // Rounded down, so that 100 means that they denied nothing.
      approval_percent: Math.floor((100 * approved) / seconds.length),
      ...durationsOf(seconds),
    }));
    return {
      open_at_start: openAtStart,
      opened: this.opened,
      ...this.#ended,
      open_at_end: stillOpen.length,
      approved_with_unknown_requester: this.#unknownRequesters,
      time_to_decide: { ...durationsOf(all), histogram },
      by_authentication: this.#authentications,
      reviewers: reviewers.sort((a, b) => b.count - a.count),
    };
  }

  noteVote(opening: Entry<"hold.opened">, entry: Entry<"hold.voted" | "hold.decided">): void {
    const { person, decision, hold_id, authentication, api_token } = entry.data;
    this.#authentications[authentication] += 1;
    const seconds = secondsElapsed(opening, entry);
    const reviewer = this.#reviewers.get(person.email) ?? { approved: 0, denied: 0, seconds: [] };
    this.#reviewers.set(person.email, reviewer);
    reviewer[decision === "approve" ? "approved" : "denied"] += 1;
    reviewer.seconds.push(seconds);
    if (decision !== "approve") return;
    const { envelope, requester, not_shown } = opening.data;
    const approval = { email: person.email, hold_id };
    if (!envelope?.has_command && !envelope?.has_arguments) {
      this.findings.raise("approved_without_command", entry, [opening.index], {
        ...approval,
        had_envelope: envelope !== null,
      });
    }
    if (not_shown) {
      this.findings.raise("approved_not_shown_whole", entry, [opening.index], {
        ...approval,
        parts: not_shown,
      });
    }
    if (requester?.id === person.id) {
      this.findings.raise("approved_by_requester", entry, [opening.index], approval);
    }
    if (authentication === "api_token") {
      this.findings.raise("approved_by_api_token", entry, [opening.index], {
        ...approval,
        api_token,
      });
    }
    if (seconds < HASTY_SECONDS) {
      this.findings.raise("approved_within_seconds", entry, [opening.index], {
        ...approval,
        seconds,
      });
    }
  }

  #rowOf(
    { entry, digest, means }: Opening,
    outcome: HoldEnding | "open",
    closing: HoldEntry | null,
  ): Cell[] {
    const { index, time, data } = entry;
    const { verb, environment, system, count, agent_id, rule } = data.reported;
    const decided = closing?.type === "hold.decided" ? closing.data : null;
    const claim = closing?.type === "hold.resolved_at_gate" ? closing.data.reported : null;
    const withdrawal = closing?.type === "hold.withdrawn" ? closing.data : null;
    const deciders =
      decided && (decided.approvers.length > 0 ? decided.approvers : [decided.person]);
    return [
      data.hold,
      data.gate,
      this.gateName(data.gate),
      sourceOf(entry),
      data.hold_id,
      data.decision_id,
      index,
      time,
      data.expires_at,
      digest,
      verb,
      environment,
      system,
      count,
      agent_id,
      rule,
      data.envelope?.has_command ? "yes" : "no",
      data.requester?.email ?? null,
      data.approval_rules.map(({ name }) => name).join("; "),
      data.task?.id ?? null,
      outcome,
      closing?.index ?? null,
      closing?.time ?? null,
      closing && secondsElapsed(entry, closing),
      decided?.person.email ?? null,
      decided?.approvers.map(({ email }) => email).join(" ") ?? null,
      deciders?.map(({ id }) => means.get(id)).join(" ") ?? null,
      decided?.reason ?? null,
      withdrawal?.cause ?? null,
      withdrawal?.reason ?? null,
      claim?.resolution ?? null,
      claim?.decided_by?.id ?? null,
    ];
  }
}

function sourceOf({ data }: Entry<"hold.opened">): string {
  if (data.task) return "task_gate";
  return data.engine ? "engine" : "gate";
}

/** An approval with no result says so, where an empty cell might pass for "did not run". */
function resultCells(hold: KnownHold, result: ActionResult | null): Cell[] {
  if (!result) {
    const isDue = hold.outcome === "approved" && hold.envelopeHash !== null;
    return [isDue ? "no_result" : null, null, null, null, null, null];
  }
  const { status, exit_code, entry, authority, differs, later } = result;
  return [status, exit_code, entry, authority, differs ? "yes" : "no", later];
}
