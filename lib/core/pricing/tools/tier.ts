import { isGrave } from "../effect";
import type { Price } from "../price";

/** An envelope's `classification_tier`. It only labels: no rule of the base pack reads it. */
export function tierOf(price: Price): string {
  if (isGrave(price)) return `destructive_${price.blast_radius}`;
  return price.verb === "read" ? "benign" : "moderate";
}
