import type { Entry, EnvelopeSeal } from "@/lib/core/protocol/entries";

/**
 * The seal of an entry whose envelope belongs in a bundle: that of an action that was held or
 * denied, or would have been but for observe mode or a grant, and likewise of a task and its plan.
 * What ran in place of an action belongs too, as does one that only an outage let through.
 */
export function bundledSeal(entry: Entry | null): EnvelopeSeal {
  if (entry?.type === "hold.opened" || entry?.type === "action.reported") {
    return entry.data.envelope;
  }
  if (entry?.type === "action.ungoverned") {
    return entry.data.would.verdict === "allow" ? null : entry.data.envelope;
  }
  if (entry?.type === "decision.made") {
    const { verdict, observed, grant, envelope } = entry.data;
    return verdict === "allow" && observed === null && !grant ? null : envelope;
  }
  if (entry?.type === "task.screened" || entry?.type === "task.planned") {
    return entry.data.status === "PLAN_READY" ? null : entry.data.envelope;
  }
  const isDecision =
    entry?.type === "decision.received" ||
    entry?.type === "decision.amended" ||
    entry?.type === "decision.conflicted";
  return isDecision && entry.data.reported.verdict !== "allow" ? entry.data.envelope : null;
}
