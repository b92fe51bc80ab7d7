import canonicalize from "canonicalize";
import { type Replay, UnsoundHistory } from "@/lib/audit/report/version";
import type { AnyReport } from "@/lib/audit/report/versions";
import type { EnvelopeWalk } from "./envelope-walk";
import { HoldMentions } from "./hold-mentions";
import type { ReadLine } from "./read-logged";
import { CannotCheck, Failed, NeedsNewerVerifier, type Where } from "./verdict";

/**
 * Checks each entry against the rules, and feeds it to the report. A changed entry shows only at
 * the next link, so the first fault here is kept until the chain has been cleared.
 */
export class RuleCheck {
  readonly mentions = new HoldMentions();
  /** The first entry with a field that this verifier does not know. */
  unknownFieldAt: number | null = null;
  #fault: Failed | NeedsNewerVerifier | null = null;

  constructor(
    private readonly replay: Replay<AnyReport>,
    private readonly envelopes: EnvelopeWalk,
    private readonly signingKeys: string[],
  ) {}

  /** An entry that is not understood may change how every later one is judged, so they are not. */
  async take(logged: ReadLine, file: "context.jsonl" | "entries.jsonl"): Promise<void> {
    if (this.#fault) return;
    const where = { file, entry: logged.index };
    try {
      requireKnown(logged);
      await this.#check(logged, where);
    } catch (error) {
      this.#fault = faultOf(error, where);
    }
  }

  /** Takes a line of entries.jsonl from before the period. */
  takeLeadIn(logged: ReadLine): void {
    if (this.#fault || !this.replay.takeLeadIn) return;
    const objection = this.replay.takeLeadIn(logged);
    if (objection) {
      this.#fault = new Failed(objection, { file: "context.jsonl", entry: logged.index });
    }
  }

  requirePassed(): void {
    if (this.#fault) throw this.#fault;
  }

  /** `next` is the entry after the period. */
  finish(next: ReadLine | null): AnyReport {
    if (!next) return this.replay.finish(null);
    try {
      requireKnown(next);
      return this.replay.finish(next);
    } catch (error) {
      throw faultOf(error, { file: "entries.jsonl", entry: next.index });
    }
  }

  async #check(logged: ReadLine, where: Where): Promise<void> {
    const { entry, index } = logged;
    const isContext = where.file === "context.jsonl";
    if (logged.hasUnknownField) this.unknownFieldAt ??= index;
    // A later history must not pass as an older version, which would leave out its findings.
    const { readEntry } = this.replay;
    if (readEntry && canonicalize(readEntry(logged.line)) !== canonicalize(entry)) {
      throw new Failed(`Entry ${index} is from a later release than the report's version.`, where);
    }
    const { objection, seal } = await this.replay.take(logged, isContext);
    this.mentions.add(logged, !isContext);
    if (entry?.type === "log.key_rotated" && this.signingKeys.includes(entry.data.previous_key)) {
      throw new Failed(`The bundle is signed by a key that its own entry ${index} retired.`, where);
    }
    if (objection) throw new Failed(objection, where);
    const kept = seal && (await this.envelopes.expect(index, seal));
    const mismatch = this.replay.takeEnvelope?.(logged, kept);
    if (mismatch) throw new Failed(mismatch, where);
  }
}

function requireKnown({ index, unknown }: ReadLine): void {
  if (unknown) throw new NeedsNewerVerifier(`Entry ${index} has ${unknown}`);
}

function faultOf(error: unknown, where: Where): Failed | NeedsNewerVerifier {
  if (error instanceof Failed || error instanceof NeedsNewerVerifier) return error;
  if (error instanceof CannotCheck) throw error;
  if (error instanceof UnsoundHistory) return new Failed(error.message, where);
  return new Failed(`Entry ${where.entry} holds a value that no portal writes.`, where);
}
