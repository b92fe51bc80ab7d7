import { commandOf } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import { segmentsToText, shortenMiddle } from "./segments";
import { viewAction } from "./view-action";

/** Each value is shortened first, so that a long one does not crowd out the others. */
const LONGEST = { value: 100, line: 500 };

/**
 * A call's arguments in one masked line, which tells the calls of one tool apart. Null for a
 * command, which its summary shows.
 */
export function argumentsLine(envelope: ExactObject): string | null {
  if (commandOf(envelope) !== null) return null;
  const line = viewAction(envelope, "strict")
    .arguments.map(
      ({ name, value }) => `${name}: ${shortenMiddle(segmentsToText(value), LONGEST.value)}`,
    )
    .join(" · ");
  return shortenMiddle(line, LONGEST.line).replace(/\s*\n\s*/g, " ⏎ ") || null;
}
