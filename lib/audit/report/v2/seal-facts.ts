import type { Entry } from "@/lib/core/protocol/entries";
import { commandOf } from "@/lib/core/protocol/envelope";
import { type ExactObject, parseExact } from "@/lib/core/protocol/exact-json";
import { showsArguments } from "@/lib/core/protocol/shown-arguments";
import type { KeptEnvelope } from "../version";

/**
 * A seal that claims a command or arguments spares an approval a finding, so the claim is held
 * against the envelope. Returns an objection, or null.
 */
export function objectToSeal(
  { index, type, data }: Entry,
  kept: KeptEnvelope | null,
): string | null {
  if (type !== "hold.opened" || !data.envelope || !kept) return null;
  const envelope = parseExact(kept.text) as ExactObject;
  if (data.envelope.has_command && commandOf(envelope) === null) {
    return `Entry ${index} says that its hold has a command, but its envelope has none.`;
  }
  if (data.envelope.has_arguments && !showsArguments(envelope)) {
    return `Entry ${index} says that its hold has a tool's arguments, but its envelope has none.`;
  }
  return null;
}
