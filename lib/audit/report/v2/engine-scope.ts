// The built-in engine's policy, pauses and observe mode in the period.
import { Controls } from "@/lib/core/policy/controls";
import type { Entry } from "@/lib/core/protocol/entries";
import type { Findings } from "./findings";
import type { EngineChange, State } from "./report-format";

export class EngineScope {
  readonly changes: EngineChange[] = [];
  readonly #controls = new Controls();

  constructor(
    private readonly from: string,
    private readonly findings: Findings,
  ) {}

  add(entry: Entry): void {
    this.#controls.add(entry);
    if (entry.time < this.from) return;
    const { type, data } = entry;
    const note = (change: EngineChange["change"], details: Partial<EngineChange>): void => {
      this.changes.push({
        time: entry.time,
        entry: entry.index,
        by: entry.actor.name ?? null,
        change,
        version: null,
        gate: null,
        session: null,
        ...details,
      });
    };
    if (type === "policy.published") note("published", { version: data.version });
    if (type === "agents.paused" || type === "agents.resumed") {
      note(type === "agents.paused" ? "paused" : "resumed", {
        gate: data.gate,
        session: data.session,
      });
    }
    if (type === "gate.mode_set") note(data.mode, { gate: data.gate });
    if (entry.type === "gate.mode_set" && entry.data.mode === "observe") this.#raise(entry);
  }

  /** This is called when the period starts, since a mode that was set earlier still holds. */
  checkModes(): void {
    for (const entry of this.#controls.observing) this.#raise(entry);
  }

  state(): Pick<State, "policy_version" | "policy" | "pauses" | "observing" | "task_phrases"> {
    const { versions, pauses, observing, taskPhrases } = this.#controls;
    return {
      policy_version: versions.at(-1)?.data.version ?? null,
      policy: versions.at(-1)?.data.policy ?? null,
      pauses: pauses.map(({ data: { gate, session } }) => ({ gate, session })),
      observing: observing.map(({ data }) => data.gate),
      task_phrases: taskPhrases,
    };
  }

  #raise(entry: Entry<"gate.mode_set">): void {
    this.findings.raise("observe_mode", entry, [], {
      by: entry.actor.name ?? null,
      gate_name: entry.data.name,
      reason: entry.data.reason,
    });
  }
}
