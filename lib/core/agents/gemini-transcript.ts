// Gemini CLI's transcript has one JSON row to a line. A row of the type `user` may also hold tools'
// results, or text that Gemini CLI itself put in.
import { isRecord } from "@/lib/core/protocol/json-members";
import type { Fields, Machine } from "./adapter";
import { parseRow, TAIL_BYTES, textsOf } from "./shared/transcript-rows";

const INJECTED = /^\s*(<[a-z]+_[a-z_]+>|System: )/;

/** A prompt is written before the model is asked, so the last one is this turn's. */
export function readRequest({ transcript_path: path }: Fields, machine: Machine): string | null {
  if (typeof path !== "string" || path === "") return null;
  for (const line of machine.linesFromEnd(path, TAIL_BYTES)) {
    const row = line.includes('"user"') ? parseRow(line) : null;
    if (row?.type !== "user") continue;
    // Where a prompt names files or a command, `content` has their expansion.
    const content = row.displayContent ?? row.content;
    const parts = Array.isArray(content) ? content.filter(isRecord) : [{ text: content }];
    if (parts.some((part) => "functionResponse" in part)) continue;
    const typed = textsOf(parts).filter((text) => !INJECTED.test(text));
    if (typed.length > 0) return typed.join("\n").trim();
  }
  return null;
}
