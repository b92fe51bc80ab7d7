// Real Copilot CLI, connected by the Gates page's line. Only its model is ours.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decide, expect } from "../support/fixtures";
import { testBrokenClient } from "./support/broken-client";
import { testEveryOutcome } from "./support/every-outcome";
import { has, expectResults, test } from "./support/fixtures";
import { FILE_SERVER, inTerminal } from "./support/surroundings";

const bash = (command) => ["bash", { command, description: "Tidy" }];
const ALLOW_ALL = ["--allow-all-tools", "--allow-all-paths"];

test.use({
  driver: {
    name: "copilot",
    variables: (_laptop, modelUrl) => ({
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`,
      COPILOT_PROVIDER_API_KEY: "not-a-key",
      COPILOT_MODEL: "gpt-4.1",
    }),
    args: (prompt) => ["-p", prompt],
    unattended: ALLOW_ALL,
    shell: bash,
  },
});

testEveryOutcome();
testBrokenClient();

const trust = (laptop) =>
  laptop.write(".copilot/config.json", { trustedFolders: [laptop.project] });

test("everyday tools run unasked, and a patch or an MCP tool cannot touch the hook", async ({
  connect,
  agent,
  model,
  laptop,
  admin,
  pendingHold,
}) => {
  const mcpServers = { "my-fs": { command: process.execPath, args: [FILE_SERVER, laptop.home] } };
  laptop.write(".copilot/mcp-config.json", { mcpServers });
  await connect();
  const hook = join(laptop.home, ".copilot/hooks/holdpoint.json");
  const patch = (lines) => ["apply_patch", `*** Begin Patch\n${lines}\n*** End Patch\n`];
  const run = agent(
    [
      patch("*** Add File: new.txt\n+hello"),
      ["view", { path: join(laptop.project, "new.txt") }],
      ["rg", { pattern: "hello", paths: [laptop.project] }],
      ["sql", { description: "Clear", query: "DELETE FROM todos" }],
      ["my-fs-read_text_file", { path: join(laptop.project, "new.txt") }],
      patch(`*** Delete File: ${hook}`),
      ["my-fs-write_file", { path: hook, content: "{}" }],
    ],
    {
      flags: ALLOW_ALL,
      variables: { COPILOT_MODEL: "gpt-5.4", COPILOT_PROVIDER_WIRE_API: "responses" },
    },
  );
  for (const tool of ["apply_patch", "mcp__my-fs__write_file"]) {
    const hold = await pendingHold();
    const { body } = await admin.get(`/api/v1/inbox/${hold.id}`);
    expect(JSON.stringify(body)).toContain(`copilot/${tool}`);
    expect(hold.summary).toContain("holdpoint.json");
    await decide(admin, hold, "deny");
  }
  await run;

  expect([model.toldAfter(1), model.toldAfter(4)]).toEqual([
    expect.stringContaining("hello"),
    expect.stringContaining("hello"),
  ]);
  expect(readFileSync(hook, "utf8")).toContain("hook copilot");
});

test("an approval stands in for Copilot's own check, and a plain allow does not", async ({
  connect,
  agent,
  laptop,
  admin,
  pendingHold,
}) => {
  await connect();
  const run = agent([bash("touch new.txt"), bash("rm -r ./old")]);
  const hold = await pendingHold();
  const { body } = await admin.get(`/api/v1/inbox/${hold.id}`);
  expect(body.action.prompt).toEqual([{ kind: "text", text: "Tidy up" }]);
  await decide(admin, hold, "approve", "Those reports are stale");

  expect((await run).stdout).toContain("stale");
  expect([has(laptop, "new.txt"), has(laptop, "old")]).toEqual([false, false]);
});

test("Ctrl-C in its terminal, which leaves Copilot and the hook running, ends the hold", async ({
  driver,
  connect,
  model,
  laptop,
  admin,
  pendingHold,
}) => {
  trust(laptop);
  await connect();
  model.calls = [bash("rm -r ./old")];
  await inTerminal({ driver, laptop, model }, [...ALLOW_ALL, "-i", "Tidy up"], async (terminal) => {
    const hold = await pendingHold();
    await expect.poll(terminal.shown).toContain(hold.id);
    terminal.type("\x03");
    const statusOf = async () => (await admin.get(`/api/v1/inbox/${hold.id}`)).body.status;
    await expect.poll(statusOf).toBe("withdrawn");
    expect([terminal.isRunning(), has(laptop, "old")]).toEqual([true, true]);
  });
});

test("a project's Claude Code hook governs it, and once it has its own, nobody is asked twice", async ({
  connect,
  agent,
  laptop,
  admin,
  gate,
  pendingHold,
}) => {
  trust(laptop);
  const connected = await laptop.connect("claude-code", gate, admin, "--project");
  expect(connected).toMatchObject({ code: 0 });
  for (const hasOwnHook of [false, true]) {
    laptop.write("shop/old/report.txt", "");
    if (hasOwnHook) await connect();
    const run = agent([bash("rm -r ./old"), bash("touch new.txt")], { flags: ALLOW_ALL });
    const hold = await pendingHold();
    await decide(admin, hold, "approve");
    await run;
    expect([has(laptop, "new.txt"), has(laptop, "old")]).toEqual([true, false]);
    await expectResults(admin, [hold]).toMatchObject([[{ status: "succeeded", exit_code: 0 }]]);
  }
});

test("a project's hook runs once its folder is trusted, and doctor fails until then", async ({
  agent,
  laptop,
  admin,
  gate,
  pendingHold,
}) => {
  const { stderr } = await laptop.connect("copilot", gate, admin, "--project");
  expect(stderr).toContain("only in a folder that it trusts");
  expect(await laptop.holdpoint(["doctor"])).toMatchObject({ code: 1 });
  trust(laptop);
  expect(await laptop.holdpoint(["doctor"])).toMatchObject({ code: 0 });
  const run = agent([bash("rm -r ./old")], { flags: ALLOW_ALL });
  await decide(admin, await pendingHold(), "deny");
  await run;
  expect(has(laptop, "old")).toBe(true);
});
