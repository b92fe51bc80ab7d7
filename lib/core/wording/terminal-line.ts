import { proseSegments, segmentsToText } from "./segments";

/**
 * Whatever a person or a server wrote stays text: it cannot move the cursor or start a line of its
 * own.
 */
export function terminalLine(text: string): string {
  return segmentsToText(proseSegments(text)).replaceAll("\n", " ⏎ ");
}
