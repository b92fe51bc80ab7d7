// Gemini CLI gives a call no id, and a command's exit code only in the text for its model.
import { membersOf } from "@/lib/core/protocol/json-members";
import type { Ending, Fields, HookCall, Results } from "./adapter";
import { AFTER_LISTS } from "./gemini-settings";
import { hasAfterHooks } from "./shared/after-line";
import { parseCommented } from "./shared/commented-settings";
import { endingByExit } from "./shared/endings";

export const SHELL = "run_shell_command";

export const geminiResults: Results = {
  isAfter: (event) => event.hook_event_name === "AfterTool",
  ids: null,
  readEnding,
  isInstalledIn: (file) => hasAfterHooks(parseCommented(file), AFTER_LISTS),
};

function readEnding(event: Fields, { tool }: HookCall): Ending {
  const { llmContent: output, returnDisplay, error } = membersOf(event.tool_response);
  if (error) return { status: "failed", output, mayNotHaveRun: true };
  if (tool !== SHELL) return { status: output === undefined ? "unknown" : "succeeded", output };
  const text = String(output).replace(/^<untrusted_context>\n|\n<\/untrusted_context>$/g, "");
  if (/^Command was (automatically )?cancelled/.test(text)) return { status: "interrupted" };
  if (text.startsWith("Command moved to background")) return { status: "unknown" };
  const body = /^Output: ([^]*)\nProcess Group PGID: \d+$/.exec(text)?.[1];
  if (body === undefined) return { status: "unknown", mayNotHaveRun: true };
  return commandEnding(body, typeof returnDisplay === "string" ? returnDisplay : "");
}

/**
 * Gemini CLI's own lines follow the output, and a success has none. A command can print the same
 * lines, so they count only where the text for the screen shows where the output ends.
 */
function commandEnding(body: string, shown: string): Ending {
  const lastLine = body.slice(body.lastIndexOf("\n") + 1);
  const isPlain = !/^(Error|Exit Code|Signal|Background PIDs): /.test(lastLine);
  if (isPlain || body === shown) return endingByExit(0, body === "(empty)" ? "" : body);

  const isSilent = /^Command (exited with code|terminated by signal): \w+$/.test(shown);
  const output = isSilent && body.startsWith("(empty)\n") ? "" : shown;
  const start = `${output || "(empty)"}\n`;
  const own = body.startsWith(start) ? body.slice(start.length) : "";
  if (/^(Exit Code: \d+\n)?Signal: \w+$/.test(own)) return { status: "interrupted", output };
  const code = /^Exit Code: (\d+)(?:\nBackground PIDs: [\d, ]+)?$/.exec(own)?.[1];
  return code ? endingByExit(code, output) : { status: "unknown" };
}
