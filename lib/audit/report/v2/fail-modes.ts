// What each gate's clients were told to do when they cannot reach the portal.
import type { Entry } from "@/lib/core/protocol/entries";
import { failModes } from "@/lib/core/protocol/fail-modes";
import type { Findings } from "./findings";
import type { FailModeChange, State } from "./report-format";

type Mode = FailModeChange["to"];

export class FailModes {
  readonly changes: FailModeChange[] = [];
  readonly #modes = new Map<string, NonNullable<Mode>>();

  constructor(
    private readonly from: string,
    private readonly findings: Findings,
  ) {}

  add(entry: Entry): void {
    if (entry.type !== "gate.fail_mode_set") return;
    const { index, time, actor, data } = entry;
    const { gate, name, fail_mode: to, reason } = data;
    const from = this.#modes.get(gate) ?? null;
    if (to === null) this.#modes.delete(gate);
    else this.#modes.set(gate, to);
    if (time < this.from) return;
    const by = actor.name ?? null;
    this.changes.push({ time, entry: index, by, gate, from, to });
    if (!isLooser(from, to)) return;
    this.findings.raise("fail_mode_loosened", entry, [], { by, gate_name: name, from, to, reason });
  }

  state(): Pick<State, "fail_modes"> {
    return { fail_modes: [...this.#modes].map(([gate, fail_mode]) => ({ gate, fail_mode })) };
  }
}

/**
 * With no mode each machine chooses. It may have been failing closed until now, and may fail open
 * from now on, so the change is judged by the worst that it can mean.
 */
function isLooser(from: Mode, to: Mode): boolean {
  return from !== to && failModes.indexOf(to ?? "open") > failModes.indexOf(from ?? "closed");
}
