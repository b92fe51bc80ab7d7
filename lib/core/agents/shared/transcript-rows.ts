// Several agents write their transcript with one JSON row to a line.
import { isRecord } from "@/lib/core/protocol/json-members";
import type { Fields } from "../adapter";

/** A turn that has written more than this since its prompt goes without it. */
export const TAIL_BYTES = 16 * 1024 * 1024;

export function textsOf(blocks: Fields[]): string[] {
  return blocks.flatMap(({ text }) => (typeof text === "string" ? text : []));
}

export function parseRow(line: string): Fields | null {
  try {
    const row: unknown = JSON.parse(line);
    return isRecord(row) ? row : null;
  } catch {
    // The last line may be half written.
    return null;
  }
}
