// The policy, pauses and modes that were in force, as release 1 read them from the log.
import type { Entry } from "./entries";

type Pause = Entry<"agents.paused">;

export class Controls {
  published: Entry<"policy.published"> | null = null;
  taskPhrases: Entry<"task_phrases.set">["data"] = { blocked: [], needs_review: [] };
  readonly #pauses = new Map<string, Pause>();
  readonly #observing = new Map<string, Entry<"gate.mode_set">>();

  add(entry: Entry): void {
    if (entry.type === "policy.published") this.published = entry;
    if (entry.type === "task_phrases.set") this.taskPhrases = entry.data;
    if (entry.type === "agents.paused") this.#pauses.set(keyOf(entry.data), entry);
    if (entry.type === "agents.resumed") this.#pauses.delete(keyOf(entry.data));
    if (entry.type === "gate.mode_set") {
      this.#observing.delete(entry.data.gate);
      if (entry.data.mode === "observe") this.#observing.set(entry.data.gate, entry);
    }
    if (entry.type === "gate.revoked") {
      this.#observing.delete(entry.data.gate);
      for (const [key, { data }] of this.#pauses) {
        if (data.gate === entry.data.gate) this.#pauses.delete(key);
      }
    }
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

  isPaused(gate: string, session: string | null): boolean {
    const scopes = [
      { gate: null, session: null },
      { gate, session: null },
      { gate, session },
    ];
    return scopes.some((scope) => this.#pauses.has(keyOf(scope)));
  }
}

function keyOf({ gate, session }: Pick<Pause["data"], "gate" | "session">): string {
  return JSON.stringify([gate, session]);
}
