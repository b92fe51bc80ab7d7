// What enforcing would have cost the gates that observed.
import { groupBy } from "@/lib/core/base/group-by";
import { DAY, type Micros, SECOND } from "@/lib/core/base/time";
import type { Policy } from "@/lib/core/protocol/policy";
import type { Trial } from "@/lib/core/protocol/insights-api";
import { ruleWords } from "@/lib/core/wording/rule-words";
import type { ActionCount } from "./count-actions";
import { perHundred, sumOf } from "./figures";
import type { Observation } from "./observing";
import type { Period } from "./period";

export function trialsOf(
  period: Period,
  observations: Observation[],
  counts: ActionCount[],
  gateNames: Map<string, string>,
  policy: Policy,
): Trial[] {
  const observed = groupBy(
    counts.filter(({ isObserved }) => isObserved),
    ({ gate }) => gate,
  );
  const trials = [...groupBy(observations, ({ gate }) => gate)].flatMap(([id, times]) => {
    const length = times.reduce((sum, time) => sum + overlap(time, period), 0n);
    if (length === 0n || (period.gate ?? id) !== id) return [];
    const own = observed.get(id) ?? [];
    const stopped = own.filter(({ wouldBe }) => wouldBe !== null);
    const cost = costOf(stopped);
    const actions = sumOf(own);
    const perDay = (count: number): number | null =>
      length < DAY ? null : (count * Number(DAY)) / Number(length);
    const rules = [...groupBy(stopped, ({ wouldBeBy }) => wouldBeBy ?? "")].map(
      ([name, group]) => ({ name, words: ruleWords(name, policy), ...costOf(group) }),
    );
    return {
      gate: { id, name: gateNames.get(id) ?? id },
      is_observing: times.some(({ to }) => to === null),
      seconds: Number(length) / Number(SECOND),
      actions,
      sessions: sessionsOf(own),
      ...cost,
      holds_per_day: perDay(cost.holds),
      denials_per_day: perDay(cost.denials),
      holds_per_hundred: perHundred(cost.holds, actions),
      denials_per_hundred: perHundred(cost.denials, actions),
      rules: rules.sort((a, b) => b.holds + b.denials - a.holds - a.denials),
    };
  });
  return trials.sort((a, b) => b.actions - a.actions);
}

function costOf(stopped: ActionCount[]): Pick<Trial, "holds" | "denials" | "interrupted"> {
  return {
    holds: sumOf(stopped.filter(({ wouldBe }) => wouldBe === "require_approval")),
    denials: sumOf(stopped.filter(({ wouldBe }) => wouldBe === "deny")),
    interrupted: sessionsOf(stopped),
  };
}

function sessionsOf(counts: ActionCount[]): number {
  return new Set(counts.map(({ session }) => session)).size;
}

function overlap(time: Observation, period: Period): Micros {
  const from = time.from > period.from ? time.from : period.from;
  const until = time.to ?? period.asOf;
  const to = until < period.to ? until : period.to;
  return to > from ? to - from : 0n;
}
