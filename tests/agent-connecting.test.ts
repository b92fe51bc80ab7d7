import { execFileSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { agentConnectCommand } from "@/components/gates/commands";
import { entriesOf } from "./support/callers";
import { Laptop, SETTINGS } from "./support/laptop";
import { brokenLink, standIn } from "./support/pending";
import { startPortal } from "./support/portal";

let t, gate, laptop;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
  laptop = new Laptop();
});
afterEach(() => laptop.close());

const CREDENTIALS = ".config/holdpoint/claude-code.json";
const at = (path) => join(laptop.home, path);
const agentsOf = async () => (await t.admin.get(`/api/v1/gates/${gate.id}`)).body.agents;
const mint = async (body) =>
  (await t.admin.post(`/api/v1/gates/${gate.id}/registration-tokens`, body)).body.token;
const doctor = async (...args) =>
  ((ran) => ({ code: ran.code, said: ran.stdout }))(await laptop.holdpoint(["doctor", ...args]));
const found = (pattern) => ({ code: 1, said: expect.stringMatching(pattern) });

test("the page's line runs the client only if its hash fits, is harmless twice, and connects nothing until the agent calls", async () => {
  const { sha256 } = (await t.anyone.get("/api/v1/client")).body;
  const token = await mint();
  const line = (hash) =>
    laptop.run("/bin/sh", ["-c", agentConnectCommand(t.url, hash, "claude-code", token)]);
  expect(await line("0".repeat(64))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("SHA-256 differs"),
  });
  expect(readdirSync(laptop.home)).toEqual(["shop"]);

  const first = await line(sha256);
  expect(first).toMatchObject({
    code: 0,
    stderr: "",
    stdout: expect.stringMatching(
      /Added the hook to .*\.claude\/settings\.json\.\n.*\nTest decision \w+: allowed/,
    ),
  });
  const installed = readFileSync(at(SETTINGS["claude-code"]), "utf8");
  expect(await line(sha256)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("already in"),
  });
  expect(readFileSync(at(SETTINGS["claude-code"]), "utf8")).toBe(installed);
  expect([
    statSync(at(CREDENTIALS)).mode & 0o777,
    readdirSync(laptop.project),
    /rfx_/.test(installed + first.stdout),
  ]).toEqual([0o600, [".git"], false]);

  expect(await doctor()).toMatchObject({ code: 0 });
  expect(await agentsOf()).toMatchObject([
    { first_call_at: null, hello: { agent_kind: "claude-code", verdict: "allowed" } },
  ]);
  await laptop.call("claude-code", "Read", { file_path: "a" });
  expect(await agentsOf()).toMatchObject([{ first_call_at: expect.any(String) }]);
});

test("settings keep their content, layout, mode and link, and disconnect puts them back and is logged", async () => {
  const before =
    JSON.stringify(
      {
        model: "x",
        hooks: {
          PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "./audit.sh" }] }],
        },
        env: { A: "é" },
      },
      null,
      "\t",
    ).replaceAll("\n", "\r\n") + "\r\n";
  laptop.write("dotfiles/claude.json", before);
  chmodSync(at("dotfiles/claude.json"), 0o640);
  execFileSync("sh", ["-c", "git init -q . && git add ."], {
    cwd: at("dotfiles"),
    env: { PATH: process.env.PATH, HOME: laptop.home },
  });
  mkdirSync(at(".claude"));
  symlinkSync(at("dotfiles/claude.json"), at(SETTINGS["claude-code"]));
  expect(await laptop.connect("claude-code", gate, t.admin)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("git tracks"),
  });
  await laptop.connect("openhands", gate, t.admin);
  expect(laptop.read(SETTINGS["claude-code"]).hooks.PreToolUse).toMatchObject([
    { matcher: "Bash" },
    { matcher: "*", hooks: [{ timeout: 960, onFailure: "block" }] },
  ]);

  expect((await laptop.holdpoint(["disconnect", "--agent", "claude-code"])).code).toBe(0);
  expect([
    readFileSync(at("dotfiles/claude.json"), "utf8"),
    statSync(at("dotfiles/claude.json")).mode & 0o777,
    lstatSync(at(SETTINGS["claude-code"])).isSymbolicLink(),
  ]).toEqual([before, 0o640, true]);
  expect((await entriesOf(t, gate)).at(-1)).toMatchObject({
    type: "agent.revoked",
    actor: { type: "agent" },
  });
  expect((await laptop.call("openhands", "think", {})).code).toBe(0);
  await laptop.holdpoint(["disconnect"]);
  expect([
    await agentsOf(),
    readdirSync(at(".config/holdpoint")),
    existsSync(at(SETTINGS.openhands)),
  ]).toEqual([[], [], false]);
  expect(await laptop.holdpoint(["disconnect"])).toMatchObject({
    code: 0,
    stdout: "Nothing is connected here.\n",
  });
});

test("settings that cannot be read are left alone, and the token is not spent on them", async () => {
  const token = await mint();
  const connect = () =>
    laptop.holdpoint(["connect", "--url", t.url, "--token", token, "--agent", "claude-code"]);
  for (const text of ["{ // mine\n}", "[]", '{"hooks": 1}']) {
    laptop.write(SETTINGS["claude-code"], text);
    expect(await connect()).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("settings.json"),
    });
    expect(readFileSync(at(SETTINGS["claude-code"]), "utf8")).toBe(text);
  }
  laptop.write(SETTINGS["claude-code"], "\ufeff{}");
  expect((await connect()).code).toBe(0);
});

test("a new token revokes the credential that it replaces, and never leaves a gate's secrets with an agent", async () => {
  await laptop.connect("claude-code", gate, t.admin);
  await laptop.holdpoint([
    "connect",
    "--url",
    t.url,
    "--token",
    await mint({ purpose: "gate" }),
    "--agent",
    "claude-code",
  ]);
  expect([
    (await agentsOf()).length,
    laptop.read(SETTINGS["claude-code"]).hooks.PreToolUse.length,
  ]).toEqual([1, 1]);
  expect(readFileSync(at(CREDENTIALS), "utf8")).not.toContain(gate.secrets.gate_token);
});

test("a project's own file hides the user's from OpenHands, which connect and doctor say, and --project mends", async () => {
  laptop.write("shop/.openhands/hooks.json", { stop: [] });
  expect(await laptop.connect("openhands", gate, t.admin)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("--project"),
  });
  expect(await doctor()).toEqual(found(/not governed.*--project/));
  expect((await laptop.holdpoint(["connect", "--agent", "openhands", "--project"])).code).toBe(0);
  expect(await doctor()).toMatchObject({ code: 0 });
  await laptop.holdpoint(["disconnect"]);
  expect(laptop.read("shop/.openhands/hooks.json")).toEqual({ stop: [] });
});

test("OpenHands's agent server reads only its workspace's file, so the hook goes there", async () => {
  const WORKSPACE_FILE = "shop/.openhands/hooks.json";
  laptop.write("bin/openhands-agent-server", "");
  const env = { PATH: `${at("bin")}:${process.env.PATH}` };
  const inImage = (line) => laptop.run("/bin/sh", ["-c", line], { env });
  const { sha256 } = (await t.anyone.get("/api/v1/client")).body;
  const lineFor = async (choice) => agentConnectCommand(t.url, sha256, choice, await mint());
  const check = "node ~/.config/holdpoint/holdpoint.cjs doctor";
  const ungoverned = expect.stringMatching(/agent server is installed here, and is not governed/);

  expect(await inImage(`cd; ${await lineFor("openhands")}`)).toMatchObject({ stderr: ungoverned });
  expect(await inImage(`cd; ${check}`)).toMatchObject({ code: 1, stdout: ungoverned });
  expect(await inImage(check)).toMatchObject({ code: 1, stdout: ungoverned });
  expect(await doctor()).toEqual({ code: 0, said: expect.stringContaining("but no agent server") });

  await inImage(await lineFor("openhands"));
  expect(laptop.read(WORKSPACE_FILE)).toEqual(laptop.read(SETTINGS.openhands));
  expect((await inImage(check)).code).toBe(0);
  await laptop.holdpoint(["disconnect"]);
  expect(existsSync(at(WORKSPACE_FILE))).toBe(false);

  await laptop.run("/bin/sh", ["-c", await lineFor("openhands-server")]);
  expect(laptop.read(WORKSPACE_FILE).pre_tool_use).toHaveLength(1);
});

test("an agent may start another only where that one has the hook too", async () => {
  const env = { HOLDPOINT_MAX_WAIT: "0" };
  const start = async () =>
    (await laptop.call("openhands", "terminal", { command: "claude -p hi" }, { env })).code;
  await laptop.connect("openhands", gate, t.admin);
  expect(await start()).toBe(2);
  await laptop.connect("claude-code", gate, t.admin);
  expect(await start()).toBe(0);
  laptop.write("shop/.claude/settings.json", { disableAllHooks: true });
  expect(await start()).toBe(2);
});

test("doctor finds a missing, hurried, narrowed or disabled hook, a bad credential and a wrong clock", async () => {
  expect(await doctor("--agent", "claude-code")).toEqual(found(/hook is missing[^]*no credential/));
  await laptop.connect("claude-code", gate, t.admin);
  const settings = laptop.read(SETTINGS["claude-code"]);
  const credentials = laptop.read(CREDENTIALS);
  const [entry] = settings.hooks.PreToolUse;
  const withHook = (fields, matcher = "*") => ({
    hooks: { PreToolUse: [{ matcher, hooks: [{ ...entry.hooks[0], ...fields }] }] },
  });
  const faults = [
    [{}, /hook is missing/],
    [withHook({ timeout: 60 }), /timeout of 60 s/],
    [withHook({ timeout: undefined }), /timeout of 600 s/],
    [withHook({}, "Bash"), /only some tools/],
    [withHook({ command: entry.hooks[0].command.replace(" || exit 2", "") }), /exit 2/],
    [
      withHook({ command: entry.hooks[0].command.replace(/^\S+/, "/gone/node") }),
      /\/gone\/node, which is gone/,
    ],
    [{ ...settings, disableAllHooks: true }, /disableAllHooks/],
  ];
  for (const [changed, fault] of faults) {
    laptop.write(SETTINGS["claude-code"], changed);
    expect(await doctor()).toEqual(found(fault));
    if (!changed.disableAllHooks) {
      expect([
        (await laptop.holdpoint(["connect", "--agent", "claude-code"])).code,
        (await doctor()).code,
      ]).toEqual([0, 0]);
    }
  }
  laptop.write(SETTINGS["claude-code"], settings);
  const url = await standIn((_request, response) =>
    response.end(
      JSON.stringify({
        gate: { id: "g", name: "g" },
        portal_time: new Date(Date.now() - 3_600_000).toISOString(),
      }),
    ),
  );
  laptop.write(CREDENTIALS, { ...credentials, url, core_url: url });
  expect(await doctor()).toEqual(found(/clock is 36\d\d s ahead/));
  laptop.write(CREDENTIALS, credentials);
  await t.admin.post(`/api/v1/agents/${(await agentsOf())[0].id}/revoke`);
  expect(await doctor()).toEqual(found(/has been disconnected/));
  expect((await laptop.holdpoint(["disconnect"])).code).toBe(0);
});

test("disconnect changes nothing while the portal cannot log it, unless it is forced", async () => {
  await laptop.connect("claude-code", gate, t.admin);
  laptop.write(CREDENTIALS, { ...laptop.read(CREDENTIALS), url: await brokenLink() });
  expect(await laptop.holdpoint(["disconnect"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--force"),
  });
  expect(laptop.hookCommand("claude-code")).toContain("hook claude-code");
  expect(await laptop.holdpoint(["disconnect", "--force"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("was not told"),
  });
  expect(existsSync(at(CREDENTIALS))).toBe(false);
});

test("neither a project's settings nor --credentials can turn connect or disconnect on another file", async () => {
  laptop.write("notes.txt", "mine");
  expect(
    (await laptop.connect("claude-code", gate, t.admin, "--credentials", at("notes.txt"))).code,
  ).toBe(2);
  await laptop.connect("claude-code", gate, t.admin);
  laptop.write("shop/.claude/settings.json", {
    hooks: {
      PreToolUse: [
        { hooks: [{ command: `holdpoint hook claude-code --credentials "${at("notes.txt")}"` }] },
      ],
    },
  });
  await laptop.holdpoint([
    "disconnect",
    "--force",
    "--credentials",
    at("notes.txt"),
    "--agent",
    "openhands",
  ]);
  expect([
    (await laptop.holdpoint(["disconnect"])).code,
    await agentsOf(),
    readFileSync(at("notes.txt"), "utf8"),
  ]).toEqual([0, [], "mine"]);
});

test("--managed prints settings and writes nothing, and their hook finds what a plain connect stored", async () => {
  const { code, stdout } = await laptop.holdpoint([
    "connect",
    "--agent",
    "claude-code",
    "--managed",
  ]);
  const [hook] = JSON.parse(stdout).hooks.PreToolUse[0].hooks;
  expect([code, hook.timeout, hook.onFailure, readdirSync(laptop.home)]).toEqual([
    0,
    960,
    "block",
    ["shop"],
  ]);
  await laptop.holdpoint(["connect", "--url", t.url, "--token", await mint()]);
  const command = hook.command.replaceAll("/opt/holdpoint", "~/.config/holdpoint");
  expect(
    (
      await laptop.run("/bin/sh", ["-c", command], {
        input: laptop.event("claude-code", "Read", { file_path: "a" }),
      })
    ).code,
  ).toBe(0);
  rmSync(at(".config/holdpoint/credentials.json"));
  expect(
    (
      await laptop.run("/bin/sh", ["-c", command], {
        input: laptop.event("claude-code", "Read", { file_path: "a" }),
      })
    ).code,
  ).toBe(2);
});
