import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { CLIENT, Laptop, SETTINGS } from "./support/laptop";
import { startPortal } from "./support/portal";
import { startReceiver } from "./support/receiver";

const INSTALLED = ".config/holdpoint/holdpoint.cjs";
const CREDENTIALS = ".config/holdpoint/claude-code.json";
const served = readFileSync(CLIENT, "utf8");
const older = `${served}// An earlier build.\n`;
const hash = (text) => createHash("sha256").update(text).digest("hex");

let t, laptop, gate;
beforeAll(async () => {
  t = await startPortal();
  laptop = new Laptop();
  gate = await t.addGate();
  await laptop.connect("claude-code", gate, t.admin);
});
afterAll(() => {
  laptop.close();
  return t.close();
});

const installed = () => hash(readFileSync(join(laptop.home, INSTALLED), "utf8"));
const update = () => laptop.run(process.execPath, [join(laptop.home, INSTALLED), "update"]);

test("update replaces the client, adds what the hook's entry lacked, and then has nothing to do", async () => {
  const settings = laptop.read(SETTINGS["claude-code"]);
  const { PreToolUse } = settings.hooks;
  laptop.write(SETTINGS["claude-code"], { ...settings, hooks: { PreToolUse } });
  laptop.write(INSTALLED, older);
  expect(await update()).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Updated .* from .* to .*\nBrought Claude Code's hook/),
  });
  expect([installed(), laptop.read(SETTINGS["claude-code"])]).toEqual([hash(served), settings]);
  expect((await t.admin.get("/api/v1/agents")).body.items).toMatchObject([
    { reported: { hook: "sound", client: { standing: "current" } } },
  ]);
  expect((await update()).stdout).toMatch(
    /is already the portal's client.\nNo hook needed a change/,
  );

  const newer = served.replace(/client \d+/, "client 99");
  laptop.write(INSTALLED, newer);
  expect([(await update()).stdout, installed()]).toEqual([
    expect.stringContaining("newer than the portal's"),
    hash(newer),
  ]);
});

test.each([
  ["has another hash", served, hash("other"), "does not have the SHA-256"],
  ["is cut short", served.slice(0, 5000), null, "does not start"],
  ["is empty", "", null, "does not start"],
])("a download that %s leaves the old client", async (_, code, claimed, why) => {
  const portal = await startReceiver(({ path }) => ({
    body: path.endsWith(".cjs") ? code : JSON.stringify({ sha256: claimed ?? hash(code) }),
  }));
  onTestFinished(portal.close);
  laptop.write(CREDENTIALS, { ...laptop.read(CREDENTIALS), url: new URL(portal.url).origin });
  laptop.write(INSTALLED, older);
  const names = () => readdirSync(join(laptop.home, ".config/holdpoint"));
  const before = names();
  expect(await update()).toMatchObject({ code: 2, stderr: expect.stringContaining(why) });
  expect([installed(), names()]).toEqual([hash(older), before]);
});

test("an agent that would update the client is held", async () => {
  const commands = [
    "holdpoint update",
    "node ~/.config/holdpoint/holdpoint.cjs update",
    "npx holdpoint refresh-hooks",
    "some-wrapper holdpoint update",
  ];
  const input = commands.map((command) => JSON.stringify({ command })).join("\n");
  const { stdout } = await laptop.holdpoint(["price", "--jsonl", "--workstation"], { input });
  expect(stdout.match(/require_approval|"held"|"hold"/g)).toHaveLength(commands.length);
});
