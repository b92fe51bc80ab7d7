import { number } from "@/lib/core/base/numbers";
import type { Days } from "@/lib/core/base/periods";
import { spanWords } from "@/lib/core/wording/durations";

export const TOO_FEW = "Too few";

const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

export function daysWords({ first, last }: Days): string {
  return DAY.formatRange(new Date(first), new Date(last));
}

/** To one decimal, but a rare thing never reads as none. */
export function rateWords(rate: number | null): string {
  if (rate === null) return TOO_FEW;
  return rate > 0 && rate < 0.05 ? "under 0.1" : number(Number(rate.toFixed(1)));
}

export function waitWords(seconds: number | null): string {
  if (seconds === null) return TOO_FEW;
  return seconds > 0 && seconds < 1 ? "under 1 s" : spanWords(seconds);
}

export function shareWords(part: number, whole: number): string {
  return `${number(part)} of ${number(whole)}`;
}
