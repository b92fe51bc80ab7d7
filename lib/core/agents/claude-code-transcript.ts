// Claude Code's transcript has one JSON row to a line. A row of the type `user` may also be a tool's
// result, or text that Claude Code itself put in.
import { isRecord } from "@/lib/core/protocol/json-members";
import type { Fields, Machine } from "./adapter";
import { parseRow, TAIL_BYTES, textsOf } from "./shared/transcript-rows";

const INJECTED = /^\s*(<[a-z]+[-_][a-z_-]+[ >]|\[Request interrupted|Caveat:)/;
const REMINDER = /^(\s*<(system-reminder|ide_\w+)>[^]*?<\/\2>)+/;

/** Only a row with the event's own prompt id counts, since an earlier turn's would mislead. */
export function readRequest(event: Fields, machine: Machine): string | null | undefined {
  const { transcript_path: path, prompt_id: id } = event;
  if (typeof path !== "string" || typeof id !== "string" || id === "") return null;
  let isTurnWritten = false;
  for (const line of machine.linesFromEnd(path, TAIL_BYTES)) {
    const row: Fields | null = line.includes(id) ? parseRow(line) : null;
    if (row?.type !== "user" || row.promptId !== id) continue;
    isTurnWritten = true;
    const text = typedText(row);
    if (text) return text;
  }
  return isTurnWritten ? null : undefined;
}

export function readResult(event: Fields, callId: string, machine: Machine): string | undefined {
  const { transcript_path: path } = event;
  if (typeof path !== "string" || callId === "") return undefined;
  for (const line of machine.linesFromEnd(path, TAIL_BYTES)) {
    const result = blocksOf(line.includes(callId) ? parseRow(line)?.message : null).find(
      ({ type, tool_use_id }) => type === "tool_result" && tool_use_id === callId,
    );
    if (result) return textsOf(blocksOf(result)).join("\n");
  }
  return undefined;
}

/** The content of a message or a result is a list of blocks, or else one text. */
function blocksOf(holder: unknown): Fields[] {
  const content = isRecord(holder) ? holder.content : [];
  return Array.isArray(content) ? content.filter(isRecord) : [{ text: content }];
}

function typedText(row: Fields): string | null {
  const { message, isMeta, isSidechain, isCompactSummary, origin } = row;
  if (isMeta || isSidechain || isCompactSummary || !isRecord(message)) return null;
  if (isRecord(origin) && origin.kind !== "human") return null;
  const blocks = blocksOf(message);
  if (blocks.some(({ type }) => type === "tool_result")) return null;
  return textsOf(blocks)
    .map((text) => text.replace(REMINDER, ""))
    .map((text) => slashCommandIn(text) ?? text)
    .filter((text) => !INJECTED.test(text))
    .join("\n")
    .trim();
}

/** As the developer typed it. Its expansion follows in a row of its own, which is marked as meta. */
function slashCommandIn(text: string): string | null {
  if (!/^\s*<command-(message|name)>/.test(text)) return null;
  const name = /<command-name>([^<]*)<\/command-name>/.exec(text)?.[1];
  const given = /<command-args>([^]*)<\/command-args>/.exec(text)?.[1] ?? "";
  return name ? `${name} ${given}` : null;
}
