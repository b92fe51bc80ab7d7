// What admins and reviewers have told the engine and the task gate, as a function of the log. The
// engine, the report and the verifier all read it so.
import type { Entry, EntryType } from "@/lib/core/protocol/entries";
import type { Policy } from "@/lib/core/protocol/policy";
import { DEFAULT_POLICY } from "./default-policy";

export const CONTROL_TYPES = [
  "policy.published",
  "agents.paused",
  "agents.resumed",
  "gate.mode_set",
  "gate.revoked",
  "task_phrases.set",
] satisfies EntryType[];

export type Pause = Entry<"agents.paused">;
export type PauseScope = Pick<Pause["data"], "gate" | "session">;

export class Controls {
  /** Version n is at n − 1. */
  readonly versions: Entry<"policy.published">[] = [];
  taskPhrases: Entry<"task_phrases.set">["data"] = { blocked: [], needs_review: [] };
  readonly #pauses = new Map<string, Pause>();
  /** The index of the latest pause of each scope, whether or not it has ended. */
  readonly #lastPaused = new Map<string, number>();
  readonly #observing = new Map<string, Entry<"gate.mode_set">>();

  /** Takes entries in order, and passes over those of other types. */
  add(entry: Entry): void {
    switch (entry.type) {
      case "policy.published":
        this.versions.push(entry);
        break;
      case "task_phrases.set":
        this.taskPhrases = entry.data;
        break;
      case "agents.paused":
        this.#pauses.set(keyOf(entry.data), entry);
        this.#lastPaused.set(keyOf(entry.data), entry.index);
        break;
      case "agents.resumed":
        this.#pauses.delete(keyOf(entry.data));
        break;
      case "gate.mode_set":
        this.#observing.delete(entry.data.gate);
        if (entry.data.mode === "observe") this.#observing.set(entry.data.gate, entry);
        break;
      case "gate.revoked":
        this.#observing.delete(entry.data.gate);
        for (const [key, { data }] of this.#pauses) {
          if (data.gate === entry.data.gate) this.#pauses.delete(key);
        }
    }
  }

  get current(): { version: number; policy: Policy } {
    return this.versions.at(-1)?.data ?? { version: 1, policy: DEFAULT_POLICY };
  }

  get pauses(): Pause[] {
    return [...this.#pauses.values()];
  }

  get observing(): Entry<"gate.mode_set">[] {
    return [...this.#observing.values()];
  }

  isObserving(gate: string): boolean {
    return this.#observing.has(gate);
  }

  pauseOf(scope: PauseScope): Pause | undefined {
    return this.#pauses.get(keyOf(scope));
  }

  /** Whether a pause that covers this session began after that entry, even one that has ended. */
  wasPausedAfter(index: number, gate: string, session: string): boolean {
    const scopes = [
      { gate: null, session: null },
      { gate, session: null },
      { gate, session },
    ];
    return scopes.some((scope) => (this.#lastPaused.get(keyOf(scope)) ?? -1) > index);
  }

  /** The sentence for the widest pause that covers this session, or null. */
  whyPaused(gate: string, session: string | null): string | null {
    if (this.pauseOf({ gate: null, session: null })) return "An admin has paused all agents.";
    if (this.pauseOf({ gate, session: null })) return "An admin has paused this gate's agents.";
    return this.pauseOf({ gate, session }) ? "A reviewer has stopped this session." : null;
  }
}

function keyOf({ gate, session }: PauseScope): string {
  return JSON.stringify([gate, session]);
}
