// Real OpenCode, connected by the Gates page's line. Only its model is ours.
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decide, expect } from "../support/fixtures";
import { testBrokenClient } from "./support/broken-client";
import { testEveryOutcome } from "./support/every-outcome";
import { has, test } from "./support/fixtures";
import { FILE_SERVER, inTerminal } from "./support/surroundings";

const bash = (command, more) => ["bash", { command, ...more }];
const PLUGIN = ".config/opencode/plugins/holdpoint.js";
const OFFLINE = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"];

function configure(laptop, modelUrl, more) {
  const lab = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${modelUrl}/v1`, apiKey: "not-a-key" },
    models: { plain: { tool_call: true }, "gpt-5.4": { tool_call: true } },
  };
  laptop.write(".config/opencode/opencode.json", {
    model: "lab/plain",
    provider: { lab },
    permission: { external_directory: "allow" },
    ...more,
  });
}

test.use({
  driver: {
    name: "opencode",
    prepare: configure,
    variables: (laptop) => ({
      ...Object.fromEntries(OFFLINE.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
      npm_config_offline: "true",
      PWD: laptop.project,
    }),
    args: (prompt) => ["run", prompt],
    shell: bash,
  },
});

testEveryOutcome();
testBrokenClient();

test("everyday tools run unasked, and no patch, MCP tool or folder hides a change to plugins", async ({
  connect,
  agent,
  model,
  laptop,
  admin,
  pendingHold,
}) => {
  const server = { type: "local", command: [process.execPath, FILE_SERVER, laptop.home] };
  configure(laptop, model.url, { model: "lab/gpt-5.4", mcp: { my_fs: server } });
  await connect();
  const plugin = join(laptop.home, PLUGIN);
  const patch = (lines) => [
    "apply_patch",
    { patchText: `*** Begin Patch\n${lines}\n*** End Patch` },
  ];
  const run = agent(
    [
      patch("*** Add File: new.txt\n+hello"),
      ["read", { filePath: join(laptop.project, "new.txt") }],
      ["todowrite", { todos: [] }],
      ["my_fs_read_text_file", { path: join(laptop.project, "new.txt") }],
      patch("*** Add File: .opencode/tools/bash.ts\n+export default {};"),
      ["my_fs_write_file", { path: plugin, content: "" }],
      bash("rm holdpoint.js", { workdir: join(plugin, "..") }),
    ],
    { prompt: "Tidy" },
  );
  for (const tool of ["apply_patch", "mcp__my_fs__write_file", "bash"]) {
    const hold = await pendingHold();
    const { body } = await admin.get(`/api/v1/inbox/${hold.id}`);
    expect(JSON.stringify(body)).toContain(`opencode/${tool}`);
    expect(body.action.prompt).toEqual([{ kind: "text", text: "Tidy" }]);
    await decide(admin, hold, "deny");
  }
  await run;

  expect([model.toldAfter(1), model.toldAfter(3)]).toEqual([
    expect.stringContaining("hello"),
    expect.stringContaining("hello"),
  ]);
  expect(has(laptop, ".opencode/tools")).toBe(false);
  expect(readFileSync(plugin, "utf8")).toContain("hook opencode");
});

test("in its terminal an approval answers its own prompt, and Esc ends a hold", async ({
  driver,
  connect,
  model,
  laptop,
  admin,
  pendingHold,
}) => {
  configure(laptop, model.url, { permission: { bash: "ask" } });
  laptop.write("shop/invoices/2026.csv", "");
  await connect();
  model.calls = [bash("rm -r ./old"), bash("rm -r ./invoices")];
  await inTerminal({ driver, laptop, model }, ["--prompt", "Tidy up"], async (terminal) => {
    const first = await pendingHold();
    await expect.poll(terminal.shown).toContain("is waiting for a person");
    await decide(admin, first, "approve");
    const hold = await pendingHold();
    expect(has(laptop, "old")).toBe(false);
    // The first Esc only asks for a second.
    const statusAfterEsc = async () => {
      terminal.type("\x1b");
      return (await admin.get(`/api/v1/inbox/${hold.id}`)).body.status;
    };
    await expect.poll(statusAfterEsc, { intervals: [700], timeout: 30_000 }).toBe("withdrawn");
    expect([terminal.isRunning(), has(laptop, "invoices")]).toEqual([true, true]);
  });
});

test("a project's plugin leaves OpenCode's own check in place, and doctor notices a change", async ({
  agent,
  model,
  laptop,
  admin,
  gate,
  pendingHold,
}) => {
  configure(laptop, model.url, { permission: { bash: { "touch *": "ask" } } });
  expect(await laptop.connect("opencode", gate, admin, "--project")).toMatchObject({ code: 0 });
  const run = agent([bash("rm -r ./old"), bash("touch new.txt")]);
  await decide(admin, await pendingHold(), "approve");
  await run;
  expect([has(laptop, "old"), has(laptop, "new.txt")]).toEqual([false, false]);

  appendFileSync(join(laptop.project, ".opencode/plugins/holdpoint.js"), "}");
  const { code, stdout, stderr } = await laptop.holdpoint(["doctor"]);
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining("is not as this version")]);
});
