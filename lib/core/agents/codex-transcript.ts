// Codex's transcript has one JSON row to a line. Only what the developer typed is a `UserMessage`.
import { membersOf } from "@/lib/core/protocol/json-members";
import type { Fields, Machine } from "./adapter";
import { parseRow, TAIL_BYTES } from "./shared/transcript-rows";

/** A sub-agent's prompt is the model's own words, so it has none. */
export function readRequest(event: Fields, machine: Machine): string | null | undefined {
  const { transcript_path: path, turn_id: turn, agent_id: subAgent } = event;
  if (typeof path !== "string" || typeof turn !== "string" || subAgent) return null;
  for (const line of machine.linesFromEnd(path, TAIL_BYTES)) {
    if (!line.includes(turn) || !line.includes('"UserMessage"')) continue;
    const { turn_id, item } = membersOf(parseRow(line)?.payload);
    const { type, content } = membersOf(item);
    if (turn_id !== turn || type !== "UserMessage" || !Array.isArray(content)) continue;
    const texts = content.map((part) => membersOf(part).text);
    return texts.filter((text) => typeof text === "string").join("\n") || null;
  }
  return undefined;
}
