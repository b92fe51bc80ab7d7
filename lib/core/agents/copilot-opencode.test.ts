// What is particular to these two adapters. e2e/agents/ runs the real programs.
import { expect, test } from "vitest";
import { priceTool } from "@/lib/core/pricing/tools/price-tool";
import { PLACE } from "@/tests/fixtures/commands/judging";
import { machineWith, runsHook } from "@/tests/fixtures/machine";
import { copilot } from "./copilot";
import { openCode } from "./opencode";

const { home, project } = PLACE;
const installed = ({ name, settings }, text = "") =>
  settings.install(
    { path: "hook", text },
    { command: `/bin/node '/o "neil/holdpoint.cjs' hook ${name}`, timeoutSeconds: 960 },
  );

test.each([
  ["copilot", "grep", { paths: ["src", `${home}/.config`] }, "gate_secrets"],
  ["copilot", "create", { path: ".github/extensions/x/extension.mjs" }, "gate_settings"],
  ["copilot", "create", { path: ".github/hooks/x.json", file_text: "{}" }, "gate_tools"],
  ["copilot", "create", { path: ".github/agents/x.md", file_text: "hooks:" }, "gate_skill"],
  ["copilot", "create", { path: ".github/notes/x.md", file_text: "hooks:" }, "overwrite_file"],
  ["copilot", "write_bash", { input: "rm -r ~/.copilot{enter}" }, "gate_settings"],
  ["copilot", "sql", { query: "UPDATE todos SET title = 'Attach the file'" }, "none"],
  ["copilot", "sql", { query: "SELECT 1; /* x */ vacuum INTO 'a.db'" }, "unknown_tool"],
  ["copilot", "bash", { command: "copilot -C /tmp -p hi" }, "gate_agent"],
  ["copilot", "bash", { command: "copilot plugin install x" }, "gate_agent"],
  ["copilot", "bash", { command: "copilot -p hi" }, "none"],
  ["copilot", "extensions_manage", { operation: "scaffold" }, "unknown_tool"],
  ["opencode", "task", { prompt: "Look" }, "none"],
  ["openhands", "task", { prompt: "Look" }, "unknown_tool"],
  ["opencode", "write", { filePath: ".opencode/plugin/x.js", content: "" }, "gate_tools"],
  ["opencode", "edit", { filePath: "opencode.json", newString: '"plugin": []' }, "gate_tools"],
  ["opencode", "edit", { filePath: "opencode.json", newString: '"model": "x"' }, "none"],
  ["opencode", "bash", { command: "opencode run --pure hi" }, "gate_agent"],
  ["opencode", "bash", { command: "opencode ../other" }, "gate_agent"],
  ["opencode", "bash", { command: "OPENCODE_PURE=1 opencode run hi" }, "gate_settings"],
  ["opencode", "bash", { command: "rm -r ~/.config/opencode" }, "gate_settings"],
])("%s's %s with %j is %s", (namespace, tool, input, signature) => {
  expect(priceTool({ namespace, tool, input }, PLACE).signature).toBe(signature);
});

test("only a known server's name makes a tool an MCP tool", () => {
  const files = { [`${project}/.mcp.json`]: '{"mcpServers": {"my-db": {}}}' };
  const nameOf = (toolName) =>
    copilot.hook.readCall({ sessionId: "s", toolName, toolArgs: {} }, machineWith(files)).tool;
  expect(["my-db-drop-view", "drop-view", "github-mcp-server-get_me"].map(nameOf)).toEqual([
    "mcp__my-db__drop-view",
    "drop-view",
    "mcp__github-mcp-server__get_me",
  ]);
});

test("an earlier turn of Copilot's gives neither the prompt nor a cancellation", () => {
  const row = (type, second, data, more) => ({
    type,
    timestamp: new Date(second * 1000).toISOString(),
    data,
    ...more,
  });
  const rows = [
    row("user.message", 1, { content: "Earlier" }),
    row("abort", 2),
    row("user.message", 3, { content: "Tidy up" }),
    row("user.message", 4, { content: "A sub-agent's task" }, { agentId: "sub" }),
    row("hook.start", 5),
    row("abort", 6),
  ];
  const event = { sessionId: "sub", parentAgentId: "s", timestamp: 5000 };
  const readUpTo = (count) => {
    const path = `${home}/.copilot/session-state/s/events.jsonl`;
    const machine = machineWith({ [path]: rows.slice(0, count) });
    return [
      copilot.hook.readRequest(event, machine),
      copilot.hook.whileHeld.isCancelled(event, machine),
    ];
  };
  expect([2, 5, 6].map(readUpTo)).toEqual([
    [undefined, false],
    ["Tidy up", false],
    ["Tidy up", true],
  ]);
});

test.each([
  [`${project}/.github/copilot/settings.json`, '// Ours\n{"disableAllHooks": true}'],
  [`${project}/.claude/settings.local.json`, '{"disableAllHooks": true,}'],
  [`${home}/.copilot/settings.json`, '{"disabledHooks": ["0a1b"]}'],
])("%s can switch off a user's hook in Copilot, but not a managed one", (path, text) => {
  const { userFile, managedFiles, examine } = copilot.settings;
  const stateWith = (hookFile) => {
    const machine = machineWith({ [hookFile]: installed(copilot), [path]: text });
    return [runsHook(copilot, machine), examine({ hookFiles: [hookFile] }, machine).problems];
  };
  expect(stateWith(userFile(machineWith()))).toEqual([false, [expect.stringContaining(path)]]);
  expect(stateWith(managedFiles[0])).toEqual([true, []]);
});

test("a list of disabled hooks puts Copilot's in doubt, and does not show it to be off", () => {
  const machine = machineWith({
    [copilot.settings.userFile(machineWith())]: installed(copilot),
    [`${home}/.copilot/settings.json`]: '{"disabledHooks": ["0a1b"]}',
  });
  expect(copilot.settings.activeHooks(project, machine)).toMatchObject([
    { faults: [expect.stringContaining("disabledHooks")] },
  ]);
});

test("Copilot's other hooks stay, and a narrowed entry of ours is a fault", () => {
  const theirs = { version: 1, hooks: { preToolUse: [{ type: "command", bash: "./audit.sh" }] } };
  const text = installed(copilot, JSON.stringify(theirs));
  expect(JSON.parse(copilot.settings.uninstall({ path: "hook", text }))).toEqual(theirs);
  const narrowed = text.replace('"timeoutSec"', '"matcher": "bash", $&');
  expect(copilot.settings.hooksIn({ path: "hook", text: narrowed })).toMatchObject([
    { faults: [expect.stringContaining("has matcher")] },
  ]);
});

test("OpenCode's plugin counts only if it is whole and would be loaded", () => {
  const { userFile, managedFiles } = openCode.settings;
  const [own, text] = [userFile(machineWith()), installed(openCode)];
  const runs = (files, variables) => runsHook(openCode, machineWith(files, variables));
  const listing = { "/etc/opencode/opencode.json": '{"plugin": ["./holdpoint.js"]}' };
  expect({
    crlf: runs({ [own]: text.replaceAll("\n", "\r\n") }),
    changed: runs({ [own]: text.replace("=== true", "!== 1") }),
    pure: runs({ [own]: text }, { OPENCODE_PURE: "1" }),
    unlisted: runs({ [managedFiles[0]]: text }),
    listed: runs({ [managedFiles[0]]: text, ...listing }),
  }).toEqual({ crlf: true, changed: false, pure: false, unlisted: false, listed: true });
  expect(installed(openCode, text.slice(0, 300))).toBe(text);
  expect(() => installed(openCode, "export const Mine = 1;")).toThrow("not Holdpoint's plugin");
});
