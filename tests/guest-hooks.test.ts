// Cursor runs its own hook and Claude Code's. Its events here follow its documentation.
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { Laptop } from "./support/laptop";
import { pendingHolds } from "./support/pending";
import { decide, startPortal } from "./support/portal";

const HOOKS_FILE = ".cursor/hooks.json";
const NO_WAIT = { HOLDPOINT_MAX_WAIT: "0" };

let t, laptop, gate;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  laptop = new Laptop();
  laptop.write("shop/old/report.txt", "");
  gate = await t.addGate();
  await laptop.connect("claude-code", gate, t.admin);
});
afterEach(() => laptop.close());

async function ask(hook, tool_name, tool_input, env) {
  const event = {
    hook_event_name: "preToolUse",
    cursor_version: "2.4.0",
    conversation_id: "c7",
    workspace_roots: [laptop.project],
    cwd: "",
    tool_name,
    tool_input,
  };
  const input = `\uFEFF${JSON.stringify(event)}`;
  const { code, stdout } = await laptop.run("/bin/sh", ["-c", `cd /; ${hook}`], { input, env });
  return { code, ...JSON.parse(stdout) };
}

const ALLOWED = { code: 0, permission: "allow" };
const refused = (words) => ({
  code: 2,
  permission: "deny",
  agent_message: expect.stringContaining(words),
});

test("Claude Code's hook governs Cursor's calls as Cursor's", async () => {
  const call = (...args) => ask(laptop.hookCommand("claude-code"), ...args, NO_WAIT);
  expect(await call("Shell", { command: "ls", cwd: "" })).toEqual(ALLOWED);
  expect(await call("Write", { file_path: "notes.txt", content: "" })).toEqual(ALLOWED);
  expect(await call("Delete", { file_path: `${laptop.home}/${HOOKS_FILE}` })).toMatchObject(
    refused(HOOKS_FILE),
  );
  expect(await call("MCP:delete_repository", '{"repo": "shop"}')).toMatchObject(
    refused("tool delete_repository"),
  );
  expect(await call("Shell", "{")).toMatchObject(refused("not JSON"));

  // Its shell stays where it was sent.
  expect(await call("Shell", { command: "ls", working_directory: laptop.home })).toEqual(ALLOWED);
  expect(await call("Shell", { command: "rm -r shop", cwd: "" })).toMatchObject(
    refused("folder ./shop"),
  );
  const { items } = (await t.admin.get(`/api/v1/inbox?gate=${gate.id}`)).body;
  const hold = items.find(({ summary }) => summary.includes("rm -r shop"));
  const { envelope } = (await gate.get(`/v1/holds/${hold.hold_id}`)).body;
  expect([envelope.action.ability, envelope.params.cwd]).toEqual(["cursor/Shell", laptop.home]);
});

test("with both connected a person is asked once, but only while Cursor's own hook is known to run", async () => {
  const { stdout } = await laptop.connect("cursor", gate, t.admin);
  expect(stdout).toContain("has not been run with Cursor");
  const settings = laptop.read(HOOKS_FILE);
  const [own] = settings.hooks.preToolUse;
  const claudes = laptop.hookCommand("claude-code");
  const remove = ["Shell", { command: "rm -r ./old" }];

  // A conversation that began before the hook was installed may lack it.
  const answer = ask(claudes, "Shell", { command: "rm -r ./older" });
  await decide(t.admin, (await pendingHolds(t, gate))[0], "deny");
  expect(await answer).toMatchObject(refused("denied"));

  const ownAnswer = ask(own.command, ...remove);
  const [hold] = await pendingHolds(t, gate);
  expect(await ask(claudes, ...remove)).toEqual(ALLOWED);
  await decide(t.admin, hold, "approve");
  expect(await ownAnswer).toMatchObject({
    ...ALLOWED,
    user_message: expect.stringMatching(/approved/),
  });

  for (const fault of [{ matcher: "Read" }, { timeout: 1 }]) {
    laptop.write(HOOKS_FILE, { ...settings, hooks: { preToolUse: [{ ...own, ...fault }] } });
    expect(await ask(claudes, ...remove, NO_WAIT)).toMatchObject(refused("held this action"));
  }
});
