// Several agents send the same event before a tool call, but for a few of its names.
import { OperatorError } from "@/lib/core/base/errors";
import { isRecord } from "@/lib/core/protocol/json-members";
import type { Fields, HookCall } from "../adapter";

/** Where an event differs from Claude Code's. */
export interface EventLayout {
  /** The key that names the event, and the names that mean "before a tool call". */
  eventKey?: string;
  eventNames?: string[];
  folderKey?: string;
}

export function readToolEvent(event: Fields, title: string, layout: EventLayout = {}): HookCall {
  const { eventKey = "hook_event_name", eventNames = ["PreToolUse"], folderKey = "cwd" } = layout;
  const { tool_name: tool, tool_input: input, session_id: session, agent_type: role } = event;
  const eventName = event[eventKey] ?? eventNames[0];
  const cwd = event[folderKey] ?? "";
  const lacking = (key: string): OperatorError =>
    new OperatorError(
      `The hook's input has no usable ${key}, so it is not what ${title} sends before a tool call.`,
    );
  if (!eventNames.some((name) => name === eventName)) throw lacking(eventKey);
  if (typeof tool !== "string" || tool === "") throw lacking("tool_name");
  if (!isRecord(input)) throw lacking("tool_input");
  if (typeof session !== "string" || session === "") throw lacking("session_id");
  if (typeof cwd !== "string") throw lacking(folderKey);
  return {
    tool,
    input,
    session,
    cwd: cwd || undefined,
    role: typeof role === "string" ? role : undefined,
  };
}
