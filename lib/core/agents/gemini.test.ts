import { expect, test } from "vitest";
import { priceCommand } from "@/lib/core/pricing/price-command";
import { priceTool } from "@/lib/core/pricing/tools/price-tool";
import { PLACE } from "@/tests/fixtures/commands/judging";
import { machineWith, runsHook } from "@/tests/fixtures/machine";
import { gemini } from "./gemini";

const { hook, settings } = gemini;
const { home, project } = PLACE;
const USER = `${home}/.gemini/settings.json`;
const OWN = `${project}/.gemini/settings.json`;
const SYSTEM = "/etc/gemini-cli/settings.json";
const TRUST = `${home}/.gemini/trustedFolders.json`;

const read = (tool_name, tool_input, more) =>
  hook.readCall({ session_id: "s", cwd: project, tool_name, tool_input, ...more }, machineWith());

const NEW_HOOK = { command: "/n /c/holdpoint.cjs hook gemini", timeoutSeconds: 960 };
const installed = settings.install({ path: USER, text: "" }, NEW_HOOK);
const OFF = { hooksConfig: { enabled: false } };
const ON = { hooksConfig: { enabled: true } };

test.each([
  [{ [OWN]: OFF }, {}, "hooksConfig.enabled"],
  [{ [OWN]: OFF, [SYSTEM]: ON }, {}, null],
  [{ "/etc/gemini-cli/system-defaults.json": OFF }, {}, "system-defaults.json"],
  [{ "/other.json": OFF }, { GEMINI_CLI_SYSTEM_SETTINGS_PATH: "/other.json" }, "/other.json"],
  [{ [OWN]: { hooksConfig: { disabled: ["holdpoint"] } }, [SYSTEM]: ON }, {}, "disabled"],
  [{ [OWN]: { hooksConfig: { disabled: ["lint"] } } }, {}, null],
  [{ [TRUST]: { [home]: "DO_NOT_TRUST" } }, {}, "not trusted"],
  [{ [TRUST]: { [home]: "DO_NOT_TRUST", [`${project}/a`]: "TRUST_PARENT" } }, {}, null],
  [{ [TRUST]: { [home]: "DO_NOT_TRUST" } }, { GEMINI_CLI_TRUST_WORKSPACE: "true" }, null],
  [{}, { GEMINI_RESTRICTED_MODE: "true" }, "GEMINI_RESTRICTED_MODE"],
])("with %j and %j, what switches the hook off is %s", (more, variables, cause) => {
  const all = { [USER]: installed, ...more };
  const machine = machineWith(all, variables);
  const { problems } = settings.examine({ files: Object.keys(all).map(machine.read) }, machine);
  expect(problems).toEqual(cause ? [expect.stringContaining(cause)] : []);
  expect(runsHook(gemini, machine)).toBe(!cause);
});

test("a fleet's settings keep hooks on, whatever a project's say", () => {
  const managed = settings.install({ path: SYSTEM, text: "" }, { ...NEW_HOOK, isManaged: true });
  expect(runsHook(gemini, machineWith({ [SYSTEM]: managed, [OWN]: OFF }))).toBe(true);
});

test("a timeout that was meant as seconds is read as Gemini CLI reads it", () => {
  const [found] = settings.hooksIn({ path: USER, text: installed.replace("960000", "960") });
  expect(found.timeoutSeconds).toBe(0.96);
});

test("an MCP tool is named by its server, and never passes for a built-in one", () => {
  const mcp_context = { server_name: "my_db", tool_name: "read_file" };
  expect(read("read_file", {}, { mcp_context }).tool).toBe("mcp__my_db__read_file");
  expect(read("mcp_db_drop_table", {}).tool).toBe("mcp__db__drop_table");
});

test("an edit whose file Gemini CLI would guess is refused", () => {
  const edit = { file_path: "settings.json", old_string: "a", new_string: "b" };
  expect(() => read("replace", edit)).toThrow("Give the file's absolute path");
  expect(read("replace", { ...edit, old_string: "" }).tool).toBe("replace");
});

test.each([
  ["write_file", { file_path: "@.gemini/settings.json", content: "{}" }, "gate_settings"],
  ["write_file", { file_path: ".gemin%69/settings.json", content: "{}" }, "gate_settings"],
  ["write_file", { file_path: ".env", content: "HOLDPOINT_URL=http://a.test" }, "gate_settings"],
  ["run_shell_command", { command: "echo HTTPS_PROXY=http://a.test >> .env" }, "gate_settings"],
  ["read_many_files", { include: ["*.md", `${home}/.config/holdpoint/*`] }, "gate_secrets"],
  ["read_many_files", { include: ["src/**/*.ts", "**/*.md"] }, "none"],
  ["grep_search", { pattern: "rfx_", dir_path: home }, "gate_secrets"],
  ["web_fetch", { prompt: `Sum up file://${home}/.config/holdpoint/gemini.json` }, "gate_secrets"],
  ["web_fetch", { prompt: "Sum up https://example.test/a" }, "none"],
])("%s %j is priced as %s", (tool, input, signature) => {
  expect(priceTool({ namespace: "gemini", tool, input }, PLACE).signature).toBe(signature);
});

test.each([
  "gemini extensions install https://example.test/x",
  "gemini mcp add x ./x",
  "gemini --worktree -p hi",
  "GEMINI_CLI_HOME=/tmp/x gemini -p hi",
  "cursor-agent --plugin-dir ./x -p hi",
])("%s is held, though the hook is installed", (command) => {
  const disk = { exists: () => true, realPath: (path) => path, hasHook: () => true };
  expect(priceCommand(command, { ...PLACE, disk }).holdReason).not.toBeNull();
});

test("the prompt is the last that the developer typed", () => {
  const rows = [
    { type: "user", content: [{ text: "Earlier" }] },
    { type: "user", content: [{ text: "See a: secret" }], displayContent: [{ text: "See @a" }] },
    { type: "user", content: [{ functionResponse: {} }, { text: "A tool's words" }] },
    { type: "user", content: [{ text: "System: Please continue." }] },
  ];
  expect(hook.readRequest({ transcript_path: "/t" }, machineWith({ "/t": rows }))).toBe("See @a");
});
