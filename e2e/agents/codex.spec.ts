// Real Codex, connected by the Gates page's line. Only its model is ours.
import { readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decide, expect } from "../support/fixtures";
import { testEveryOutcome } from "./support/every-outcome";
import { has, pathWith, expectResults, test } from "./support/fixtures";
import { FILE_SERVER } from "./support/surroundings";

const CONFIG = ".codex/config.toml";
const HOOKS = ".codex/hooks.json";
const shell = (cmd, more) => ["exec_command", { cmd, ...more }];
const patchOf = (body) => `*** Begin Patch\n${body}\n*** End Patch`;
const textOf = (laptop, path) => readFileSync(join(laptop.home, path), "utf8");
const withCodex = { env: { PATH: pathWith("codex") } };

const configFor = (modelUrl) => `# My settings
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.scripted]
name = "scripted" # on loopback
base_url = "${modelUrl}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"

[features]
daemon_auto_start = false
daemon_updates = false
plugins = false
apps = false
`;

test.use({
  driver: {
    name: "codex",
    prepare: (laptop, modelUrl) => laptop.write(CONFIG, configFor(modelUrl)),
    variables: () => ({ SCRIPTED_KEY: "not-a-key" }),
    args: (prompt) => ["exec", prompt],
    // Its sandbox needs user namespaces, which many containers lack.
    unattended: ["--sandbox", "danger-full-access"],
    shell,
    tellsNoExitCode: true,
  },
});

const flags = ["--sandbox", "danger-full-access"];

testEveryOutcome();

test("doctor fails whenever Codex would skip the hook, and connect mends the trust", async ({
  connect,
  agent,
  laptop,
  model,
}) => {
  const doctor = () => laptop.holdpoint(["doctor"], withCodex);
  await connect();
  const [config, hooks] = [textOf(laptop, CONFIG), textOf(laptop, HOOKS)];
  expect(config.startsWith(configFor(model.url))).toBe(true);
  const faults = [
    [HOOKS, hooks.replace("is checking", "checks"), /does not trust it/],
    [CONFIG, config.replace("sha256:", "sha256:0"), /does not trust it/],
    [CONFIG, config.replace("trusted_hash", "enabled = false\ntrusted_hash"), /turns it off/],
    [CONFIG, config.replace("apps =", "hooks = false\napps ="), /turns the feature “hooks” off/],
    // Only Codex itself knows that another entry spoils the whole file.
    [HOOKS, hooks.replace('"hooks": {', '"hooks": { "Stop": 1,'), /does not list the hook/],
  ];
  for (const [path, text, problem] of faults) {
    laptop.write(path, text);
    expect(await doctor()).toMatchObject({ code: 1, stdout: expect.stringMatching(problem) });
    laptop.write(CONFIG, config);
    laptop.write(HOOKS, hooks);
  }

  laptop.write(CONFIG, configFor(model.url));
  await agent([shell("rm -r ./old")], { flags });
  expect(has(laptop, "old")).toBe(false);
  await laptop.holdpoint(["connect", "--agent", "codex"]);
  expect(await doctor()).toMatchObject({ code: 0 });
  await laptop.holdpoint(["disconnect"]);
  expect(textOf(laptop, CONFIG)).toBe(configFor(model.url));
});

test("a project's hook leaves one step, and a linked CODEX_HOME none", async ({
  laptop,
  gate,
  admin,
}) => {
  const connected = await laptop.connect("codex", gate, admin, "--project");
  expect(connected.stderr).toContain("One step is left: start codex here");
  expect(await laptop.holdpoint(["doctor"], withCodex)).toMatchObject({ code: 1 });
  const trust = `\n[projects."${laptop.project}"]\ntrust_level = "trusted"\n`;
  laptop.write(CONFIG, textOf(laptop, CONFIG) + trust);
  expect(await laptop.holdpoint(["doctor"], withCodex)).toMatchObject({ code: 0 });

  rmSync(join(laptop.project, HOOKS));
  const CODEX_HOME = join(laptop.home, "linked");
  symlinkSync(".codex", CODEX_HOME);
  const env = { ...withCodex.env, CODEX_HOME };
  await laptop.holdpoint(["connect", "--agent", "codex"], { env });
  const { code, stdout } = await laptop.holdpoint(["doctor"], { env });
  expect([code, stdout]).toEqual([0, expect.not.stringContaining("Only the settings were read")]);
});

test("a patch is held by its files, once, and so is a shell that waits for input", async ({
  connect,
  agent,
  laptop,
  model,
  admin,
  pendingHold,
}) => {
  laptop.write("elsewhere/data/a.csv", "");
  await connect();
  const run = agent(
    [
      ["apply_patch", patchOf("*** Add File: notes.txt\n+hello")],
      ["apply_patch", patchOf(`*** Add File: b.txt\n+b\n*** Delete File: ../${CONFIG}`)],
      shell(`cd old && apply_patch <<'E'\n${patchOf("*** Add File: ../.mcp.json\n+{}")}\nE`),
      shell("bash", { tty: true }),
      shell("rm -r data", { workdir: join(laptop.home, "elsewhere") }),
    ],
    { flags },
  );
  const holds = [];
  for (const decision of ["deny", "approve", "deny", "deny"]) {
    const hold = await pendingHold();
    const { action } = (await admin.get(`/api/v1/inbox/${hold.id}`)).body;
    expect(action.prompt).toEqual([{ kind: "text", text: "Tidy up" }]);
    holds.push(hold);
    await decide(admin, hold, decision, "As agreed");
  }
  await run;

  await expectResults(admin, holds).toMatchObject([
    [],
    [{ status: "succeeded", differs: false }],
    [],
    [],
  ]);
  expect(holds.map(({ sentence }) => sentence)).toEqual([
    "Change Codex's settings; delete ~/.codex/config.toml",
    "Change the MCP servers or hooks in ../.mcp.json",
    "Start bash, whose later input Holdpoint would not see",
    "Delete ./data",
  ]);
  const paths = ["notes.txt", "b.txt", ".mcp.json", "../elsewhere/data"];
  expect(paths.map((path) => has(laptop, path))).toEqual([true, false, true, true]);
  expect(model.toldAfter(2)).toMatch(/approved.*As agreed/);
});

test("an MCP tool is held by its file, and a reviewer reads a patch by its files", async ({
  connect,
  agent,
  laptop,
  model,
  admin,
  page,
  pendingHold,
}) => {
  const args = JSON.stringify([FILE_SERVER, laptop.home]);
  const server = `[mcp_servers.my-fs]\ncommand = "${process.execPath}"\nargs = ${args}\n`;
  laptop.write(CONFIG, textOf(laptop, CONFIG) + server);
  await connect();
  const mcp = (tool, input) => [tool, input, { namespace: "mcp__my_fs" }];
  const run = agent(
    [
      mcp("list_directory", { path: laptop.project }),
      mcp("write_file", { path: join(laptop.project, ".mcp.json"), content: "{}" }),
      ["apply_patch", patchOf("*** Add File: .mcp.json\n+{}\n*** Delete File: old/report.txt")],
    ],
    { flags },
  );
  const writing = await pendingHold();
  expect(writing.sentence).toContain(".mcp.json, with the my_fs tool write_file");
  await decide(admin, writing, "deny");
  const patching = await pendingHold();
  await page.goto(`/app/holds?hold=${patching.id}`);
  await expect(page.getByRole("figure")).toHaveText(["Write .mcp.json{}", "Delete old/report.txt"]);
  await decide(admin, patching, "deny");
  await run;
  expect(model.toldAfter(0)).toContain("[DIR] old");
  expect([has(laptop, ".mcp.json"), has(laptop, "old/report.txt")]).toEqual([false, true]);
});

test("an approval answers Codex's own prompt, and a plain allow does not", async ({
  connect,
  agent,
  laptop,
  admin,
  pendingHold,
}) => {
  await connect();
  const outside = { sandbox_permissions: "require_escalated", justification: "To tidy" };
  const calls = [
    shell("touch new.txt", outside),
    shell("rm -r ../old", { ...outside, workdir: "old" }),
  ];
  // Its sandbox would otherwise leave empty folders in /tmp.
  const spareTmp = ["--config", "sandbox_workspace_write.exclude_slash_tmp=true"];
  const run = agent(calls, { flags: ["--sandbox", "workspace-write", ...spareTmp] });
  await decide(admin, await pendingHold(), "approve");
  await run;
  expect([has(laptop, "new.txt"), has(laptop, "old")]).toEqual([false, false]);
});

test("in code mode its own tools pass, and a held call waits though the model goes on", async ({
  connect,
  agent,
  laptop,
  model,
  admin,
  pendingHold,
}) => {
  await connect();
  const script = `// @exec: {"yield_time_ms": 5000}
    await tools.clock__curr_time({});
    await tools.goals__get_goal({});
    await tools.exec_command({ cmd: "rm -r ./old" });`;
  const run = agent(
    [
      ["list_agents", {}, { namespace: "collaboration" }],
      ["exec", script],
      ["wait", { cell_id: "1", yield_time_ms: 90_000 }],
      ["sleep", { duration_ms: 1 }, { namespace: "clock" }],
    ],
    { flags: [...flags, "--model", "gpt-6.2-sol"] },
  );
  const hold = await pendingHold();
  expect(hold.summary).toContain("rm -r ./old");
  await expect.poll(() => model.toldAfter(1), { timeout: 60_000 }).toContain("Script running");
  expect(has(laptop, "old")).toBe(true);
  await decide(admin, hold, "approve");
  await run;
  expect(has(laptop, "old")).toBe(false);
});

test("nothing runs if the client is damaged, killed or gone, or Node is", async ({
  connect,
  agent,
  laptop,
  model,
}) => {
  const client = join(laptop.home, ".config/holdpoint/holdpoint.cjs");
  await connect();
  const whole = readFileSync(client, "utf8");
  const faults = [
    () => writeFileSync(client, whole.slice(0, whole.length / 2)),
    () => writeFileSync(client, ""),
    () => writeFileSync(client, "process.exit(2)"),
    () => writeFileSync(client, 'process.kill(process.pid, "SIGKILL")'),
    () => rmSync(client),
    () => laptop.write(HOOKS, textOf(laptop, HOOKS).replace(process.execPath, "/gone/node")),
  ];
  for (const cause of faults) {
    cause();
    // The last fault changes the entry, which a Node that was removed would not.
    await agent([shell("touch new.txt")], { flags: [...flags, "--dangerously-bypass-hook-trust"] });
    expect(has(laptop, "new.txt"), String(cause)).toBe(false);
    expect(model.toldAfter(0)).toContain("Holdpoint did not let this run");
  }
});

test("nor if the hook is stuck, or its folder has been moved", async ({
  connect,
  agent,
  laptop,
  model,
  admin,
  pendingHold,
}) => {
  const touch = shell("touch new.txt", { workdir: laptop.home });
  await connect();
  const run = agent([shell("rm -r ./old"), touch], { flags });
  const hold = await pendingHold();
  renameSync(laptop.project, `${laptop.project}-moved`);
  await decide(admin, hold, "deny");
  await run;
  expect(model.toldAfter(1)).toContain("hook failed");

  renameSync(`${laptop.project}-moved`, laptop.project);
  laptop.write(".config/holdpoint/holdpoint.cjs", "setInterval(() => {}, 1000)");
  laptop.write(HOOKS, textOf(laptop, HOOKS).replace('"timeout": 960', '"timeout": 1'));
  await agent([touch], { flags: [...flags, "--dangerously-bypass-hook-trust"] });
  expect(model.toldAfter(0)).toContain("hook failed");
  expect(has(laptop, "../new.txt")).toBe(false);
});

test("on Ctrl-C its hold is withdrawn, and does not wait for missed heartbeats", async ({
  connect,
  agent,
  admin,
  pendingHold,
}) => {
  await connect();
  const run = agent([shell("rm -r ./old")], { flags });
  const { id } = await pendingHold();
  run.interrupt();
  const holdNow = async () => JSON.stringify((await admin.get(`/api/v1/inbox/${id}`)).body);
  await expect.poll(holdNow, { timeout: 30_000 }).toContain("is no longer running");
});
