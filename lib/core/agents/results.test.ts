// How each agent's event after a call is read. But for Cursor's and OpenHands's, which follow their
// documentation and source, the shapes are those that the real agents sent.
import { expect, test } from "vitest";
import { machineWith } from "@/tests/fixtures/machine";
import { pluginText } from "./opencode-plugin";
import { agentNamed, agents } from "./registry";

const claude = (response) => ({ hook_event_name: "PostToolUse", tool_response: response });
const claudeShell = (more) => claude({ stdout: "ok", stderr: "", interrupted: false, ...more });
const claudeFailure = (error, more) => ({ hook_event_name: "PostToolUseFailure", error, ...more });
const geminiSaid = (llmContent, returnDisplay) => ({
  hook_event_name: "AfterTool",
  tool_response: {
    llmContent: `<untrusted_context>\n${llmContent}\n</untrusted_context>`,
    returnDisplay,
  },
});
const gemini = (body, shown) => geminiSaid(`Output: ${body}\nProcess Group PGID: 9`, shown);
const copilot = (text) => ({ toolResult: { resultType: "success", textResultForLlm: text } });
const cursorFailure = (type) => ({ hook_event_name: "postToolUseFailure", failure_type: type });
const openCode = (exit) => ({
  hook_event_name: "tool.execute.after",
  tool_response: { output: "", metadata: { exit } },
});
const openHands = (more) => ({ event_type: "PostToolUse", tool_response: more });
const COPILOT_OK = "<shellId: 0 completed with exit code 0>";

test.each([
  ["claude-code", claudeShell(), "succeeded 0"],
  ["claude-code", claudeShell({ returnCodeInterpretation: "No matches found" }), "unknown"],
  ["claude-code", claudeShell({ backgroundTaskId: "b1" }), "unknown"],
  ["claude-code", claudeShell({ interrupted: true }), "interrupted"],
  ["claude-code", claudeFailure("Exit code 3\nExit code 0"), "failed 3"],
  ["claude-code", claudeFailure("Aborted", { is_interrupt: true }), "interrupted"],
  ["claude-code", claudeFailure("Exit code 3"), "failed", "mcp__fs__move_file"],
  ["claude-code", claude({ status: "async_launched" }), "unknown", "Workflow"],
  ["claude-code", claude({ type: "create" }), "succeeded", "Write"],
  ["codex", claude("Exit code: 0\n"), "unknown"],
  ["codex", claude("Exit code: 0\nWall time: 0 seconds"), "succeeded 0", "apply_patch"],
  ["codex", claude({ content: [], isError: true }), "failed", "mcp__fs__write_file"],
  ["gemini", gemini("ok", "ok"), "succeeded 0"],
  ["gemini", gemini("err\nExit Code: 3", "err"), "failed 3"],
  ["gemini", gemini("(empty)\nExit Code: 1", "Command exited with code: 1"), "failed 1"],
  ["gemini", gemini("(empty)\nSignal: 9", "Command terminated by signal: 9"), "interrupted"],
  ["gemini", gemini("a\nExit Code: 7", "a\nExit Code: 7"), "succeeded 0"],
  ["gemini", gemini("a\nExit Code: 7", [{ text: "a" }]), "unknown"],
  ["gemini", gemini("Process Group PGID: 1\nExit Code: 2", "Process Group PGID: 1"), "failed 2"],
  ["gemini", gemini("a\nBackground PIDs: 7", "a"), "unknown"],
  ["gemini", geminiSaid("Command was cancelled:\nOutput: a\nProcess Group PGID: 1"), "interrupted"],
  ["gemini", geminiSaid("Command moved to background (PID: 9)."), "unknown"],
  ["copilot", copilot(`ok\n${COPILOT_OK}`), "succeeded 0"],
  ["copilot", copilot(`\n${COPILOT_OK}\n<shellId: 1 completed with exit code 3>`), "failed 3"],
  ["copilot", copilot("<command started in background with shellId: 7>"), "unknown"],
  ["copilot", { error: "Command not executed." }, "failed perhaps"],
  ["cursor", { hook_event_name: "postToolUse", tool_output: '{"exitCode":2}' }, "failed 2"],
  ["cursor", { hook_event_name: "postToolUse", tool_output: "All passed" }, "unknown"],
  ["cursor", cursorFailure("timeout"), "interrupted perhaps"],
  ["cursor", cursorFailure("permission_denied"), ""],
  ["opencode", openCode(3), "failed 3"],
  ["opencode", openCode(null), "unknown"],
  ["openhands", openHands({ exit_code: 0, is_error: false }), "succeeded 0"],
  ["openhands", openHands({ exit_code: -1, is_error: false }), "unknown"],
  ["openhands", openHands({ is_error: true }), "failed perhaps", "file_editor"],
])("%s's %j is read as %j", (name, event, expected, tool) => {
  const { results, tools } = agentNamed(name);
  expect(results.isAfter(event)).toBe(true);
  const ending = results.readEnding(event, { tool: tool ?? tools.shell, input: {} });
  const words = [ending?.status, ending?.exitCode, ending?.mayNotHaveRun && "perhaps"];
  expect(words.filter((word) => word !== undefined).join(" ")).toBe(expected);
});

test("Codex's patch is known as the command that holds it, but not as another patch of it", () => {
  const patchOf = (name) => `*** Begin Patch\n*** Delete File: ${name}\n*** End Patch`;
  const idOf = (tool_name, command, tool_use_id, parent_tool_use_id) =>
    agentNamed("codex").results.ids.of({
      tool_name,
      tool_input: { command },
      tool_use_id,
      parent_tool_use_id,
    });
  const command = idOf("Bash", `apply_patch <<E\n${patchOf("a")}\nE`, "call_1");
  expect(idOf("apply_patch", patchOf("a"), "one", "call_1")).toBe(command);
  expect(idOf("apply_patch", patchOf("b"), "two", "call_1")).not.toBe(command);
});

test.each(agents)("$name takes no event before a call for one after it", ({ results }) => {
  const input = { error: "a", toolResult: {}, hook_event_name: "PostToolUse" };
  for (const name of [undefined, "PreToolUse", "preToolUse", "BeforeTool", "PermissionRequest"]) {
    const event = { hook_event_name: name, event_type: name, tool_input: input, toolArgs: input };
    expect(results.isAfter(event)).toBe(false);
  }
});

test.each(agents)("$name's hook is sound without the part that reports", (agent) => {
  const { name, settings, results } = agent;
  const path = settings.managedFiles[0] ?? settings.userFile(machineWith());
  const hook = { command: `node holdpoint.cjs hook ${name}`, timeoutSeconds: 960 };
  const text = settings.install({ path, text: "" }, hook);
  const without =
    name === "opencode"
      ? pluginText(hook.command, 960, false)
      : JSON.stringify(JSON.parse(text), (key, one) => (/^(post|after)/i.test(key) ? [] : one), 2) +
        "\n";
  const reports = (one) => results.isInstalledIn({ path, text: one }, machineWith());
  expect([text, without].map(reports)).toEqual([true, false]);
  expect(settings.hooksIn({ path, text: without })).toMatchObject([{ faults: [] }]);
  expect(settings.install({ path, text: without }, hook)).toBe(text);
});

test("Gemini CLI finds no variable in the line that a project's .env could replace", () => {
  const hook = { command: "node holdpoint.cjs hook gemini", timeoutSeconds: 960 };
  const { hooks } = JSON.parse(agentNamed("gemini").settings.install({ path: "", text: "" }, hook));
  expect(hooks.AfterTool[0].hooks[0].command).not.toMatch(/\$\w|\$\{[\w.-]+(:-|\})/);
});
