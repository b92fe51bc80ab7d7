import canonicalize from "canonicalize";
import { clockOf, type Entry } from "@/lib/core/protocol/entries";
import { UnsoundHistory, type Logged, type ReportScope, type WriteFile } from "../version";
import { Access } from "./access";
import { Claims, type DecisionEntry } from "./claims";
import { Coverage } from "./coverage";
import { DecisionFigures } from "./decision-figures";
import { DenialFigures } from "./denial-figures";
import { EngineScope } from "./engine-scope";
import { FailModes } from "./fail-modes";
import { secondsBetween, Tally } from "./figures";
import { Findings } from "./findings";
import { FindingsCsv, type WordFinding } from "./findings-csv";
import { GrantFigures } from "./grant-figures";
import { closeHold, HoldBook, type HoldEntry, type KnownHold, outcomeOf } from "./hold-book";
import { HoldFigures } from "./hold-figures";
import type { ActionResult, Report, State } from "./report-format";
import { ResultFigures } from "./result-figures";
import { Sample } from "../v1/sample";
import { Settings } from "./settings";
import { TaskFigures } from "./task-figures";
import { UngovernedFigures } from "./ungoverned-figures";

const LISTED_RESPONSES = 200;

/**
 * The report as a pure function of the entries, fed one at a time: first the earlier ones that the
 * period depends on, then its own.
 */
export class ReportBuilder {
  readonly #book = new HoldBook();
  readonly #findings: Findings;
  readonly #access: Access;
  readonly #settings: Settings;
  readonly #engine: EngineScope;
  readonly #holds: HoldFigures;
  readonly #decisions: DecisionFigures;
  readonly #denials = new DenialFigures();
  readonly #grants: GrantFigures;
  readonly #tasks: TaskFigures;
  readonly #results: ResultFigures;
  readonly #ungoverned: UngovernedFigures;
  readonly #failModes: FailModes;
  readonly #coverage: Coverage;
  readonly #claims: Claims;
  readonly #sample: Sample;
  readonly #types = new Tally();
  readonly #range: { count: number; first_index: number | null; last_index: number | null } = {
    count: 0,
    first_index: null,
    last_index: null,
  };
  readonly #responses: Report["responses"] = { count: 0, first: [] };
  /** Whether an earlier hold can be sampled is known only when the period starts. */
  readonly #earlierLines = new Map<KnownHold, string[]>();
  #start: State | null = null;

  constructor(
    private readonly scope: ReportScope,
    writeCsv: WriteFile,
    wordFinding: WordFinding,
  ) {
    const gateName = (id: string): string => this.#access.gateName(id);
    this.#findings = new Findings(new FindingsCsv(writeCsv, wordFinding));
    this.#access = new Access(scope, this.#findings);
    this.#settings = new Settings(scope.from, this.#findings);
    this.#engine = new EngineScope(scope.from, this.#findings);
    this.#holds = new HoldFigures(writeCsv, this.#findings, gateName);
    this.#decisions = new DecisionFigures(scope, writeCsv, this.#findings, gateName);
    this.#grants = new GrantFigures(scope, writeCsv, gateName);
    this.#tasks = new TaskFigures(writeCsv, gateName);
    this.#results = new ResultFigures(scope.from, writeCsv, this.#findings, gateName);
    this.#ungoverned = new UngovernedFigures(scope.from, writeCsv, this.#findings, gateName);
    this.#failModes = new FailModes(scope.from, this.#findings);
    this.#coverage = new Coverage(scope.from, writeCsv, this.#findings, gateName);
    this.#claims = new Claims(this.#findings, gateName);
    this.#sample = new Sample(scope.checkpoint.root);
  }

  addContext({ entry, hash, line }: Logged): void {
    if (!entry) return;
    this.#followState(entry);
    const hold = this.#followEarlierHold(entry, hash);
    this.#results.add(entry, hold);
    if (hold?.outcome === null) {
      this.#earlierLines.set(hold, [...(this.#earlierLines.get(hold) ?? []), line]);
    } else if (hold) this.#earlierLines.delete(hold);
  }

  add({ entry, index, type, hash, line }: Logged): void {
    this.#begin();
    this.#range.count += 1;
    this.#range.first_index ??= index;
    this.#range.last_index = index;
    this.#types.add(type);
    if (!entry) return;
    this.#checkClock(entry);
    this.#denials.add(entry);
    this.#followState(entry);
    const hold = this.#followHold(entry, hash);
    this.#results.add(entry, hold);
    if (entry.type === "action.ungoverned") this.#ungoverned.add(entry);
    if (entry.type === "decision.received") this.#decisions.addReported(entry, hold);
    if (entry.type === "decision.made") this.#decisions.addMade(entry);
    if (entry.type === "task.screened" || entry.type === "task.planned") this.#tasks.add(entry);
    if (entry.type === "finding.responded") this.#noteResponse(entry);
    if (hold) this.#sample.tell(hold, line);
  }

  /** Notes that the bundle has this entry's envelope. It may come at any time before the finish. */
  noteKept(index: number): void {
    this.#grants.noteKept(index);
  }

  /**
   * `next` is the entry after the period. If that is a restore, the entries that it lost may have
   * been this period's.
   */
  finish(next: Logged | null): Report {
    const start = this.#begin();
    if (next?.entry?.type === "log.restore_acknowledged") {
      this.#access.noteRestore(next.entry);
    }
    const { origin, from, to, time_zone, checkpoint } = this.scope;
    const ends_at_request = next?.type === "attestation.requested" && next.time === to;
    this.#claims.finish();
    const access = this.#access.finish();
    const resultOf = (about: number): ActionResult | null => this.#results.resultOf(about);
    return {
      report_version: 2,
      scope: {
        origin,
        from,
        to,
        time_zone,
        checkpoint,
        ends_at_request,
        entries: { ...this.#range, by_type: this.#types.breakdown() },
        ...access,
        agents: this.#coverage.finish(access.agents),
        ...this.#settings.finish(),
        engine_changes: this.#engine.changes,
        fail_mode_changes: this.#failModes.changes,
      },
      state_at_start: start,
      state_at_end: this.#state(to),
      decisions: this.#decisions.finish(),
      holds: this.#holds.finish(start.open_holds.length, this.#book.stillOpen(), resultOf),
      after_denials: this.#denials.counts,
      grants: this.#grants.finish(),
      tasks: this.#tasks.finish(),
      results: this.#results.finish(),
      ungoverned: this.#ungoverned.counts,
      findings: this.#findings.finish(),
      responses: this.#responses,
      sample: this.#finishSample(),
    };
  }

  /** A long story is cut short, so each hold's result is given apart from it. */
  #finishSample(): Report["sample"] {
    const { population, holds } = this.#sample.finish();
    const withResults = holds.map((hold) => {
      const opening = JSON.parse(hold.story[0] as string) as Entry<"hold.opened">;
      return { ...hold, result: this.#results.resultOf(opening.index) };
    });
    return { population, holds: withResults };
  }

  #followState(entry: Entry): void {
    this.#access.add(entry);
    this.#settings.add(entry);
    this.#engine.add(entry);
    this.#grants.add(entry);
    this.#failModes.add(entry);
    this.#coverage.add(entry);
  }

  /** Returns the hold that an entry from before the period is about, if any. */
  #followEarlierHold(entry: Entry, hash: string): KnownHold | undefined {
    if (entry.type === "hold.opened") {
      const hold = this.#book.open(entry, hash);
      this.#claims.addEarlierHold(entry, hold);
      return hold;
    }
    if (isHoldEntry(entry)) return this.#advance(entry, false);
    if (!isDecisionEntry(entry)) return this.#followAction(entry);
    const hold = this.#book.namedBy(entry.data);
    this.#claims.addEarlierDecision(entry, hold);
    return hold;
  }

  /** Returns the hold that an entry of the period is about, if any. */
  #followHold(entry: Entry, hash: string): KnownHold | undefined {
    if (entry.type === "hold.opened") return this.#open(entry, hash);
    if (isHoldEntry(entry)) return this.#advance(entry, true);
    if (!isDecisionEntry(entry)) return this.#followAction(entry);
    const hold = this.#book.namedBy(entry.data);
    this.#claims.add(entry, hold);
    return hold;
  }

  #followAction(entry: Entry): KnownHold | undefined {
    if (entry.type === "action.reported" && entry.data.hold !== null) return this.#book.of(entry);
    if (entry.type !== "decision.made") return undefined;
    const hold = this.#book.madeFor(entry.data);
    this.#claims.noteMade(entry, hold);
    return hold;
  }

  #noteResponse({ index, time, actor, data }: Entry<"finding.responded">): void {
    this.#responses.count += 1;
    if (this.#responses.count > LISTED_RESPONSES) return;
    this.#responses.first.push({
      finding: data.finding,
      response: data.response,
      by: actor.name ?? actor.id,
      time,
      entry: index,
    });
  }

  #checkClock(entry: Entry): void {
    const { index, time, clock } = entry;
    if (clock === undefined) return;
    this.#findings.raiseDaily("log_ahead_of_clock", "portal", entry, {
      entry: index,
      dated: time,
      clock,
      seconds: secondsBetween(clock, time),
    });
  }

  #begin(): State {
    if (this.#start) return this.#start;
    for (const [hold, lines] of this.#earlierLines) {
      this.#sample.offer(hold, hold.opening?.digest ?? "");
      for (const line of lines) this.#sample.tell(hold, line);
    }
    this.#earlierLines.clear();
    this.#settings.checkRetention();
    this.#engine.checkModes();
    this.#coverage.checkLosses();
    this.#grants.begin();
    this.#start = this.#state(this.scope.from);
    return this.#start;
  }

  /** Keys are sorted, so that the order of fields in an entry's schema cannot change the report. */
  #state(time: string): State {
    const state: State = {
      ...this.#access.state(),
      ...this.#settings.state(),
      ...this.#engine.state(),
      ...this.#failModes.state(),
      ...this.#coverage.state(),
      open_holds: this.#book.stillOpen().map(({ id }) => id),
      live_grants: this.#grants.liveAt(time),
    };
    return JSON.parse(canonicalize(state) as string) as State;
  }

  #open(entry: Entry<"hold.opened">, digest: string): KnownHold {
    const hold = this.#book.open(entry, digest);
    this.#holds.opened += 1;
    this.#claims.arrive(entry, hold);
    this.#decisions.checkTiming(entry, entry.data.reported.created_ts, null);
    this.#sample.offer(hold, digest);
    return hold;
  }

  #advance(entry: HoldEntry, inPeriod: boolean): KnownHold {
    const hold = this.#book.of(entry);
    const outcome = outcomeOf(entry);
    if (
      hold.envelopeHash === null &&
      (entry.type === "hold.spent" || outcome === "resolved_at_gate")
    ) {
      throw new UnsoundHistory(entry.index, "takes a task's hold for an action's");
    }
    if (entry.type === "hold.voided") hold.voidIndex = entry.index;
    if (entry.type === "hold.spent") hold.spentIndex ??= entry.index;
    if (outcome === null && entry.type !== "hold.voted") return hold;
    if (!hold.opening) {
      throw new UnsoundHistory(
        entry.index,
        `${outcome ? "ends" : "votes on"} a hold that had already ended`,
      );
    }
    if (entry.type === "hold.decided" || entry.type === "hold.voted") {
      requireSoundDecision(entry, hold.opening);
      hold.opening.means.set(entry.data.person.id, entry.data.authentication);
      if (inPeriod) this.#noteVote(hold.opening.entry, entry);
    }
    if (outcome === null) return hold;
    if (inPeriod) this.#holds.end(hold, hold.opening, outcome, entry);
    closeHold(hold, outcome, entry);
    return hold;
  }

  #noteVote(opening: Entry<"hold.opened">, vote: Entry<"hold.voted" | "hold.decided">): void {
    this.#holds.noteVote(opening, vote);
    if (vote.data.decision !== "approve") return;
    this.#access.checkFreshRight(opening, vote);
    this.#settings.checkPasskey(vote);
    if (vote.type === "hold.decided") this.#settings.checkApproval(opening, vote);
  }
}

/** The portal never writes such a decision, so a log that holds one was not written by it alone. */
function requireSoundDecision(
  vote: Entry<"hold.voted" | "hold.decided">,
  { entry, digest }: NonNullable<KnownHold["opening"]>,
): void {
  const { index, data } = vote;
  if (data.digest !== digest) {
    throw new UnsoundHistory(index, "decides a hold under another digest than its opening's");
  }
  if (data.envelope_hash !== entry.data.envelope_hash) {
    throw new UnsoundHistory(index, "decides another action than the one that was held");
  }
  if (entry.data.expires_at !== null && entry.data.expires_at <= clockOf(vote)) {
    throw new UnsoundHistory(index, "decides a hold after its deadline");
  }
}

function isHoldEntry(entry: Entry): entry is HoldEntry {
  return entry.type.startsWith("hold.");
}

function isDecisionEntry(entry: Entry): entry is DecisionEntry {
  return (
    entry.type === "decision.received" ||
    entry.type === "decision.amended" ||
    entry.type === "decision.conflicted"
  );
}
