import { counted } from "@/lib/core/base/numbers";
import { limits } from "@/lib/core/protocol/limits";

/** How long a grant lasts, to follow "for". The portal cannot tell when a session is over. */
export function grantLengthWords(minutes: number): string {
  if (minutes === limits.grantMinutes) return `this session, at most ${minutes / 60} hours`;
  if (minutes === 60) return "an hour";
  return minutes % 60 === 0 ? counted(minutes / 60, "hour") : counted(minutes, "minute");
}
