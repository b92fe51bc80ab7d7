// What a held action puts at stake. Measuring only reads this machine: it runs none of the agent's
// text, and no program but git's plumbing.
import type { PricedCall } from "@/lib/agent/sdk/priced-call";
import { type Effect, isGrave } from "@/lib/core/pricing/effect";
import { argumentsOf } from "@/lib/core/pricing/tools/tool-call";
import type { Impact } from "@/lib/core/protocol/impact";
import { limits } from "@/lib/core/protocol/limits";
import { measureCommits } from "./commits";
import { measureDeletion } from "./deletion";
import { type Measuring, partsOf } from "./parts";
import { measureReaches } from "./reaches";

const MEASURING_MS = 1000;

/** Null if nothing in the call can be measured. */
export async function measureImpact(
  { call, price, surroundings: { place } }: PricedCall,
  { milliseconds = MEASURING_MS, variables = process.env as Measuring["variables"] } = {},
): Promise<Impact | null> {
  const { command } = argumentsOf(call);
  const measuring: Measuring = {
    command: typeof command === "string" ? command : "",
    place,
    project: place.project,
    variables,
    deadline: performance.now() + milliseconds,
    parts: partsOf(price.effects),
    measured: new Set(),
    gaps: new Set(),
  };
  // Files come last, since a large folder takes whatever time is left.
  const reaches = (await attempt(measureReaches, measuring)) ?? [];
  const commits = (await attempt(measureCommits, measuring)) ?? [];
  const deletion = await attempt(measureDeletion, measuring);
  if (!deletion && commits.length + reaches.length === 0) return null;

  const { parts, measured, gaps } = measuring;
  if (parts.some((part) => !measured.has(part) && part.effects.some(hasStakes))) {
    gaps.add("unmeasured");
  }
  return {
    deletion: deletion && { ...deletion, examples: deletion.examples.map(bounded) },
    commits: commits.map((one) => ({
      ...one,
      remote: one.remote && bounded(one.remote),
      branch: bounded(one.branch),
      subjects: one.subjects.map(bounded),
    })),
    reaches: reaches.map((one) => ({
      ...one,
      name: bounded(one.name),
      within: one.within && bounded(one.within),
    })),
    gaps: [...gaps].sort(),
  };
}

/** A file that cannot be read costs one measure, and leaves the others. */
async function attempt<Result>(
  measure: (measuring: Measuring) => Result | Promise<Result>,
  measuring: Measuring,
): Promise<Result | null> {
  try {
    return await measure(measuring);
  } catch {
    measuring.gaps.add("incomplete");
    return null;
  }
}

function hasStakes(effect: Effect): boolean {
  return isGrave(effect) || (effect.verb === "delete" && effect.reversibility === "irreversible");
}

/** It cuts between words, since the portal might not know half of a secret for one. */
function bounded(text: string): string {
  if (text.length <= limits.impactCharacters) return text;
  return `${text.slice(0, limits.impactCharacters - 1).replace(/[^\s/]*$/, "")}…`;
}
