// What a machine remembers of a gate's replies, so that an outage lifts nothing that the portal has
// said. Each note is an empty file: it is written whole or not at all, even on a nearly full disk,
// and one listing reads them all. A note's time is when it runs out.
import { mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { EngineAccess } from "@/lib/agent/sdk/engine-client";
import type { Decision, Envelope } from "@/lib/agent/sdk/wire";
import { RULES } from "@/lib/core/protocol/base-pack";
import { type FailMode, failModes, isFailMode } from "@/lib/core/protocol/fail-modes";
import { fingerprint, namesIn, notesFolder } from "./folders";

/** As long as the portal remembers a denial. */
const BARRED_MS = 3600_000;
const STOPPED_MS = 30 * 24 * 3600_000;
/** After this, a call gives the portal its whole time again. */
const OUTAGE_MS = 30_000;
const GATE_PAUSED = "paused";

/** Whether the portal left a request unanswered, or something turned it away at once. */
export type Outage = "silent" | "prompt";

export class OutageNotes {
  readonly #folder: string;
  readonly #names: string[];

  constructor(access: EngineAccess) {
    this.#folder = notesFolder(access);
    this.#names = namesIn(this.#folder);
  }

  /** The one that an admin set. While one replaces another, the stricter counts. */
  get failMode(): FailMode | null {
    return failModes.find((mode) => this.#names.includes(`mode.${mode}`)) ?? null;
  }

  get isGatePaused(): boolean {
    return this.#names.includes(GATE_PAUSED);
  }

  get outage(): Outage | null {
    return (["silent", "prompt"] as const).find((kind) => this.#stands(`down.${kind}`)) ?? null;
  }

  /** Why no fail mode may let this action run, or null. */
  objectionTo(envelope: Envelope): string | null {
    const session = sessionOf(envelope);
    const isRead = envelope.action.verb === "read";
    if (!isRead && (this.isGatePaused || this.#stands(`stopped.${session}`))) {
      return "This agent was paused when the portal last answered.";
    }
    // Which calls reach the same target is known only to the portal.
    const barred = isRead ? `barred.${session}.read.` : `barred.${session}.`;
    return this.#names.some((name) => name.startsWith(barred) && this.#stands(name))
      ? "A recent action of this session was held or denied, so this one must wait for the portal."
      : null;
  }

  /** A reply that tells nothing new touches no file. */
  learn(envelope: Envelope, decision: Decision): void {
    const { outage, rule, decision_id, parent_decision_id, expires_ts } = decision;
    this.#remove((name) => name.startsWith("down."));
    if (outage) {
      const mode = outage.fail_mode && `mode.${knownOrClosed(outage.fail_mode)}`;
      if (mode && !this.#names.includes(mode)) this.#write(mode);
      this.#remove((name) => name.startsWith("mode.") && name !== mode);
      const stopped = `stopped.${sessionOf(envelope)}`;
      if (outage.paused === "gate") this.#write(GATE_PAUSED);
      else this.#remove((name) => name === GATE_PAUSED);
      if (outage.paused === "session") this.#write(stopped, Date.now() + STOPPED_MS);
      if (!outage.paused) this.#remove((name) => name === stopped);
    }
    if (decision.decision === "require_approval") {
      this.bar(envelope, fingerprint(decision_id), Date.parse(expires_ts ?? "") || 0);
    } else if (decision.decision === "deny") {
      if (rule !== RULES.frozen) this.bar(envelope);
    } else if (parent_decision_id) {
      const approved = `.${fingerprint(parent_decision_id)}`;
      this.#remove((name) => name.endsWith(approved));
    }
  }

  /** A hold can be denied until its `deadline`. Only spending its approval lifts the bar early. */
  bar(envelope: Envelope, hold: string = "refused", deadline: number = 0): void {
    const kind = envelope.action?.verb === "read" ? "read" : "other";
    const until = Math.max(Date.now(), deadline) + BARRED_MS;
    this.#write(`barred.${sessionOf(envelope)}.${kind}.${hold}`, until);
    this.#remove((name) => /^(barred|stopped)\./.test(name) && !this.#stands(name));
  }

  noteOutage(kind: Outage): void {
    this.#write(`down.${kind}`, Date.now() + OUTAGE_MS);
  }

  /** A note that was written just now may not have its time yet. */
  #stands(name: string): boolean {
    if (!this.#names.includes(name)) return false;
    try {
      return statSync(join(this.#folder, name)).mtimeMs > Date.now() - 1000;
    } catch {
      return false;
    }
  }

  #write(name: string, until: number = Date.now()): void {
    const path = join(this.#folder, name);
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(path, "", { mode: 0o600 });
      utimesSync(path, until / 1000, until / 1000);
    } catch {
      // The call has its answer. Where no note can be kept, no record can, so nothing fails open.
    }
  }

  #remove(isMeant: (name: string) => boolean): void {
    for (const name of this.#names.filter(isMeant)) {
      try {
        rmSync(join(this.#folder, name), { force: true });
      } catch {
        // The next reply tries again.
      }
    }
  }
}

function sessionOf(envelope: Envelope): string {
  return fingerprint(envelope.agent?.session_id);
}

/** A later portal may know more modes. */
function knownOrClosed(mode: string): FailMode {
  return isFailMode(mode) ? mode : "closed";
}
