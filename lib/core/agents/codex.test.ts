import { createHash } from "node:crypto";
import { posix } from "node:path";
import { describe, expect, test } from "vitest";
import { readCommand } from "@/lib/core/policy/read-command";
import { priceCommand } from "@/lib/core/pricing/price-command";
import { isGrave } from "@/lib/core/pricing/effect";
import { priceTool } from "@/lib/core/pricing/tools/price-tool";
import { headlineOf } from "@/lib/core/wording/headline/headline";
import { PLACE } from "@/tests/fixtures/commands/judging";
import { codex } from "./codex";
import { parseConfig } from "./codex-trust";

const { settings, hook } = codex;
const HOOKS = `${PLACE.home}/.codex/hooks.json`;
const NEW_HOOK = { command: "node holdpoint.cjs hook codex", timeoutSeconds: 960 };
const machine = {
  home: PLACE.home,
  variables: {},
  resolve: (...parts) => posix.resolve(`${PLACE.project}/src`, ...parts),
  realPath: (path) => path,
  repositoryOf: () => PLACE.project,
  sha256: (text) => createHash("sha256").update(text).digest("hex"),
};
const hooksFile = (text) => ({ path: HOOKS, text });
const installed = settings.install(hooksFile(""), NEW_HOOK);
const follow = (text, before, after) =>
  settings.trust.follow(
    { path: "config.toml", text },
    hooksFile(before),
    hooksFile(after),
    machine,
  );
const statesIn = (text) => parseConfig({ path: "", text }).hooks.state;

describe("the trust in config.toml", () => {
  test.each([
    "",
    '\uFEFF# Mine\r\nmodel = "a" # kept\r\n\r\n[tui]\r\nbig = 9007199254740993\r\n',
    'notes = """\n[hooks.state]\n"""\nlist = [\n  ["a"],\n]\n\n# The end\n',
    '[hooks.state]\n\n[hooks.state."other:stop:0:0"]\ntrusted_hash = "sha256:1"\n',
  ])("is added to %j, and taken out again", (text) => {
    const trusting = follow(text, "", installed);
    expect(trusting.startsWith(text)).toBe(true);
    expect(statesIn(trusting)).toHaveProperty([`${HOOKS}:pre_tool_use:0:0`, "trusted_hash"]);
    expect(follow(trusting, installed, installed)).toBe(trusting);
    expect(follow(trusting, installed, "")).toBe(text);
  });

  test("leaves the comment on the table after it", () => {
    const rest = "\n# About the terminal\n[tui]\nx = 1\n";
    expect(follow(`a = 1\n\n${follow("", "", installed)}${rest}`, installed, "")).toBe(
      `a = 1\n${rest}`,
    );
  });

  test("follows the user's own hooks when they move up, and trusts none anew", () => {
    const all = JSON.parse(installed);
    all.hooks.PreToolUse.push({ hooks: [{ command: "new" }, { command: "mine" }] });
    const before = JSON.stringify(all);
    const mine = `[hooks.state."${HOOKS}:pre_tool_use:1:1"]\nenabled = true\ntrusted_hash = "1"\n`;
    const after = settings.uninstall(hooksFile(before));
    expect(statesIn(follow(follow("", "", installed) + mine, before, after))).toEqual({
      [`${HOOKS}:pre_tool_use:0:1`]: { enabled: true, trusted_hash: "1" },
    });
  });

  test.each([
    ["hooks = { state = {} }\n", /was left as it is/],
    [
      'a = 1\nkey = "s3cret\n',
      /^config.toml is not valid TOML, at line 2: mend it, and try again.$/,
    ],
  ])("is not written into %j", (text, message) => {
    expect(() => follow(text, "", installed)).toThrow(message);
  });
});

test("a hooks.json that Codex would ignore is mended, or refused with the cause", () => {
  const marked = hooksFile(`\uFEFF${installed}`);
  expect(settings.hooksIn(marked)[0].faults).toEqual([expect.stringContaining("byte order mark")]);
  expect(settings.install(marked, NEW_HOOK)).toBe(installed);
  expect(() => settings.install(hooksFile('{"x":1}'), NEW_HOOK)).toThrow('has the key "x"');
});

test("the folder that the model chooses for a command does not become the project", () => {
  const event = { tool_name: "Bash", tool_input: { command: "ls" }, session_id: "s", cwd: "/srv" };
  expect(hook.readCall(event, machine)).toMatchObject({ cwd: "/srv", project: PLACE.project });
});

test.each([
  ["codex exec -m gpt-5.5 -c model_reasoning_effort=low 'Fix the sandbox'", false],
  ['codex exec -- "$(cat prompt.txt)"', false],
  ['codex exec "$(cat prompt.txt)"', true],
  ["codex exec --disable hooks hi", true],
  ["codex exec -cfeatures.hooks=false hi", true],
  ["codex exec --ignore-user-config hi", true],
  ["codex -p other", true],
  ["codex features disable hooks", true],
  ["codex mcp add a -- a", true],
  ["CODEX_HOME=/tmp/a codex exec hi", true],
  ["echo x >> ~/.codex/config.toml", true],
  ["echo x > ~/.codex/other.config.toml", true],
  ["echo x > ~/.codex/.env", true],
  ["echo x > /etc/codex/requirements.toml", true],
  ["cat ~/.codex/config.toml; echo x > .cargo/config.toml; echo x > .codex/notes.md", false],
])("%s could leave the hook behind: %s", (command, isHeld) => {
  expect(priceCommand(command, PLACE).holdReason !== null).toBe(isHeld);
});

test.each([
  ["image_genimagegen", { prompt: "A logo", referenced_image_paths: ["logo.png"] }, false],
  ["image_genimagegen", { prompt: "A logo", referenced_image_paths: ["~/.ssh/id_rsa"] }, true],
  ["webrun", { search_query: [{ q: "zod" }], open: [{ ref_id: "https://zod.dev" }] }, false],
  ["webrun", { open: [{ ref_id: `file://${PLACE.home}/.ssh/id_rsa` }] }, true],
  ["memoriessearch", { queries: ["tax"] }, false],
  ["memoriesadd_ad_hoc_note", { filename: "a.md", note: "Use pnpm" }, false],
  ["skillsread", {}, false],
  ["get_context_remaining", {}, false],
  ["request_plugin_install", {}, true],
])("its tool %s with %j is grave: %s", (tool, input, isHeld) => {
  expect(isGrave(priceTool({ namespace: "codex", tool, input }, PLACE))).toBe(isHeld);
});

test.each([
  [
    "apply_patch",
    { patch: "*** Begin Patch\n*** Add File: .mcp.json\n+{}\n*** Delete File: a.txt" },
    "Change the MCP servers or hooks in .mcp.json; delete ./a.txt",
  ],
  ["Bash", { command: "python3" }, "Start python3, whose later input Holdpoint would not see"],
])("the portal holds and words %s %j, though it is called a read", (tool, input, headline) => {
  const action = { verb: "read", namespace: "codex", ability: `codex/${tool}` };
  const envelope = { action, params: { ...input, cwd: PLACE.cwd } };
  const reading = readCommand(envelope, { environment: null, workstation: true });
  expect(reading.understated).toContain("hold");
  expect(headlineOf(envelope).full).toBe(headline);
});
