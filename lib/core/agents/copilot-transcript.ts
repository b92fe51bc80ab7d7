// Copilot CLI keeps each session's events in a file, with one JSON row to a line.
import { membersOf } from "@/lib/core/protocol/json-members";
import type { Fields, Machine } from "./adapter";
import { ownFolder } from "./copilot-settings";
import { parseRow, TAIL_BYTES } from "./shared/transcript-rows";

/** A cancellation is among the last rows, and this is read every second of a hold. */
const RECENT_BYTES = 1024 * 1024;

/** A sub-agent's calls count with those of the conversation that started it. */
export function sessionOf(event: Fields): unknown {
  return event.parentAgentId ?? event.sessionId ?? event.session_id;
}

export function readRequest(event: Fields, machine: Machine): string | null | undefined {
  const calledAt = timeOf(event);
  let isCallWritten = false;
  for (const row of rowsFromEnd(event, machine, TAIL_BYTES)) {
    if (timeOf(row) >= calledAt) isCallWritten = true;
    // Until the file reaches this call, its last prompt may be that of an earlier turn.
    if (!isCallWritten) return undefined;
    const { content, source } = membersOf(row.data);
    const isTyped = row.type === "user.message" && !row.agentId && (source ?? "user") === "user";
    if (isTyped && timeOf(row) <= calledAt) return typeof content === "string" ? content : null;
  }
  return isCallWritten ? null : undefined;
}

/**
 * Ctrl-C sends the hook no signal, and Copilot goes on waiting for it. Esc shows nowhere until the
 * hook has ended, and the call then does not run.
 */
export function isCancelled(event: Fields, machine: Machine): boolean {
  for (const row of rowsFromEnd(event, machine, RECENT_BYTES)) {
    if (timeOf(row) < timeOf(event)) return false;
    const isOurs = row.agentId === undefined || row.agentId === event.agentId;
    if (row.type === "abort" && isOurs) return true;
  }
  return false;
}

function* rowsFromEnd(event: Fields, machine: Machine, bytes: number): Iterable<Fields> {
  const session = String(sessionOf(event));
  if (!/^[\w-]+$/.test(session) || Number.isNaN(timeOf(event))) return;
  const path = `${ownFolder(machine)}/session-state/${session}/events.jsonl`;
  for (const line of machine.linesFromEnd(path, bytes)) {
    const row = parseRow(line);
    if (row) yield row;
  }
}

function timeOf({ timestamp }: Fields): number {
  return typeof timestamp === "number" ? timestamp : Date.parse(String(timestamp));
}
