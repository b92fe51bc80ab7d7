import { knownTime, type Micros } from "@/lib/core/base/time";
import type { Reader } from "@/lib/portal/db/platform";
import { readEntries } from "@/lib/portal/log/read-entries";
import type { Span } from "./period";

/** A time for which a gate was in observe mode. While it lasts, `end` is infinite. */
export interface Observation extends Span {
  gate: string;
  from: Micros;
  to: Micros | null;
}

export async function readObservations(reader: Reader): Promise<Observation[]> {
  const stored = await readEntries(reader, { type: { in: ["gate.mode_set", "gate.revoked"] } });
  const all: Observation[] = [];
  for (const { entry } of stored) {
    if (entry?.type !== "gate.mode_set" && entry?.type !== "gate.revoked") continue;
    const { gate } = entry.data;
    const time = knownTime(entry.time);
    const lasting = all.find((one) => one.gate === gate && one.to === null);
    if (lasting) Object.assign(lasting, { end: entry.index, to: time });
    if (entry.type === "gate.mode_set" && entry.data.mode === "observe") {
      all.push({ gate, start: entry.index, end: Infinity, from: time, to: null });
    }
  }
  return all;
}

export function observingAt(observations: Observation[], index: number): string[] {
  return observations
    .filter(({ start, end }) => start <= index && index < end)
    .map(({ gate }) => gate);
}
