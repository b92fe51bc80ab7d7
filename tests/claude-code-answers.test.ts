// What the hook says to Claude Code. e2e/agents/claude-code.spec.ts shows that the real one obeys it.
import { readFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { detailOf } from "./support/callers";
import { Laptop, SETTINGS } from "./support/laptop";
import { brokenLink, pendingHolds, standIn } from "./support/pending";
import { decide, startPortal } from "./support/portal";

let t, gate, laptop;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
  laptop = new Laptop();
  expect(await laptop.connect("claude-code", gate, t.admin)).toMatchObject({ code: 0 });
});
afterEach(() => laptop.close());

const CREDENTIALS = ".config/holdpoint/claude-code.json";
const USER_SETTINGS = SETTINGS["claude-code"];
const REMOVAL = { command: "rm -r ./build" };

const call = (tool, input, env) => laptop.call("claude-code", tool, input, { env });
const useEngine = (url) =>
  laptop.write(CREDENTIALS, { ...laptop.read(CREDENTIALS), core_url: url });

async function answerAfter(decision, note, tool, input) {
  const calling = call(tool, input);
  const [hold] = await pendingHolds(t, gate);
  await decide(t.admin, hold, decision, note);
  const { code, stdout } = await calling;
  const { systemMessage, hookSpecificOutput } = JSON.parse(stdout);
  return { hold, code, systemMessage, ...hookSpecificOutput };
}

test("a person's approval stands in for the prompt, and their note reaches both", async () => {
  const answer = await answerAfter("approve", "Only the build\u001b[2J", "Bash", REMOVAL);
  const note = expect.stringMatching(/admin@\S+ approved.*“Only the build⟦ESC⟧\[2J”/);
  expect(answer).toMatchObject({
    code: 0,
    hookEventName: "PreToolUse",
    permissionDecision: "allow",
    systemMessage: note,
    additionalContext: note,
  });
});

test("a hold says what it does, who asked and what for, until its command is erased", async () => {
  const content = "Clear out the old builds. API_TOKEN=Zk82hQ0vLm4xT7";
  laptop.write("session.jsonl", { type: "user", promptId: "p1", message: { content } });
  const event = laptop.event("claude-code", "Bash", REMOVAL);
  const input = { ...event, prompt_id: "p1", transcript_path: `${laptop.home}/session.jsonl` };
  const calling = laptop.run("/bin/sh", ["-c", laptop.hookCommand("claude-code")], { input });
  const [hold] = await pendingHolds(t, gate);
  expect(hold).toMatchObject({ sentence: "Delete ./build", asker: "Admin's Claude Code, in shop" });
  expect((await detailOf(t, hold)).action.prompt).toMatchObject([
    { text: "Clear out the old builds. API_TOKEN=" },
    { kind: "secret" },
  ]);
  await decide(t.admin, hold, "deny");
  await calling;

  await t.admin.post("/api/v1/erasures", { entry: hold.opened_index, reason: "Private" });
  expect(await detailOf(t, hold)).toMatchObject({
    sentence: "Delete data or resources in production",
    asker: "Admin's Claude Code",
    action: null,
  });
});

test("a prompt that still follows is answered once, and only for the approved call", async () => {
  const isGranted = async (input, fields) => {
    const [{ command }] = laptop.read(USER_SETTINGS).hooks.PermissionRequest[0].hooks;
    const event = laptop.event("claude-code", "Bash", input);
    const prompt = { ...event, hook_event_name: "PermissionRequest", ...fields };
    const { code, stdout } = await laptop.run("/bin/sh", ["-c", command], { input: prompt });
    expect(code).toBe(0);
    return stdout.includes('"behavior":"allow"');
  };
  expect(await isGranted(REMOVAL)).toBe(false);
  await answerAfter("approve", "Fine", "Bash", REMOVAL);
  expect(await isGranted({ command: "rm -r ./src" })).toBe(false);
  for (const other of [{ session_id: "other" }, { agent_id: "helper" }, { cwd: laptop.home }]) {
    expect(await isGranted(REMOVAL, other)).toBe(false);
  }
  expect([await isGranted(REMOVAL), await isGranted(REMOVAL)]).toEqual([true, false]);

  // An approval that met no prompt does not pass on to the same call, let through unasked.
  await answerAfter("approve", "Fine", "Bash", REMOVAL);
  await t.admin.post(`/api/v1/gates/${gate.id}/mode`, { mode: "observe", reason: "A trial" });
  expect((await call("Bash", REMOVAL)).code).toBe(0);
  expect(await isGranted(REMOVAL)).toBe(false);
});

test("an approval of an excerpt passes the note on, and leaves the prompt in place", async () => {
  laptop.write("shop/.env", "");
  const write = { file_path: ".env", content: "x".repeat(2 ** 20) };
  const answer = await answerAfter("approve", "Looks fine", "Write", write);
  expect(answer).toMatchObject({
    code: 0,
    systemMessage: expect.stringMatching(/Looks fine.*was not shown all of it/),
    additionalContext: expect.stringContaining("Looks fine"),
  });
  expect(answer).not.toHaveProperty("permissionDecision");
});

test("a denial gives the reason, then the link, then the advice for the model", async () => {
  const { hold, ...answer } = await answerAfter("deny", "We need it", "Bash", REMOVAL);
  const text = expect.stringMatching(`^Holdpoint denied.*We need it.*hold=${hold.id}.*Do not seek`);
  expect(answer).toMatchObject({
    code: 2,
    permissionDecision: "deny",
    permissionDecisionReason: text,
    systemMessage: text,
  });
});

test("a plain allow, observe mode and failing open say nothing to Claude Code", async () => {
  const silent = { code: 0, stdout: "" };
  expect(await call("Bash", { command: "npm test" })).toMatchObject(silent);

  await t.admin.post(`/api/v1/gates/${gate.id}/mode`, { mode: "observe", reason: "A trial" });
  expect(await call("Bash", REMOVAL, { HOLDPOINT_MAX_WAIT: "0" })).toMatchObject(silent);

  laptop.write(".config/holdpoint/hook.json", { fail: "open" });
  useEngine(await brokenLink());
  expect(await call("Bash", REMOVAL)).toMatchObject(silent);
});

test.each([
  ["agent:triage", "reeflex.policy/approved_resubmission", false],
  ["human:ana", "acme/allows_everything", false],
  ["human:ana", "reeflex.policy/approved_resubmission", true],
])("another engine's approval by %s, under %s: overrides is %s", async (by, rule, overrides) => {
  const engine = await standIn((request, response, body) => {
    const held = { decision: "require_approval", decision_id: "d", rule: "r", hold_id: "h" };
    const spent = { decision: "allow", decision_id: "e", rule, reason: "Approved." };
    const hold = { id: "h", status: "approved", decided_by: by, reason: null };
    const decision = body.includes('"present":true') ? spent : held;
    response.end(JSON.stringify(request.url === "/v1/decide" ? decision : hold));
  });
  useEngine(engine);
  const { code, stdout } = await call("Bash", REMOVAL);
  expect([code, stdout.includes('"permissionDecision":"allow"')]).toEqual([0, overrides]);
});

test("the waiting text links to the inbox by the address that people use", async () => {
  const { token } = (await t.admin.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body;
  const fromContainer = t.url.replace("localhost", "127.0.0.1");
  const flags = ["--url", fromContainer, "--token", token, "--agent", "claude-code"];
  await laptop.holdpoint(["connect", ...flags]);
  const [hook] = laptop.read(USER_SETTINGS).hooks.PreToolUse[0].hooks;
  expect(laptop.read(CREDENTIALS).url).not.toBe(t.url);
  expect(hook.statusMessage).toContain(`asking a person: see ${t.url}/app/holds `);
});

test("a skill is held for as long as its shell lines would run unseen", async () => {
  const useSkill = () => call("Skill", { skill: "tidy" }, { HOLDPOINT_MAX_WAIT: "0" });
  const held = { code: 2, stderr: expect.stringContaining("held") };
  const on = { disableSkillShellExecution: false };
  laptop.write("shop/.claude/settings.json", on);
  expect((await useSkill()).code).toBe(0);

  laptop.write("shop/.claude/settings.local.json", on);
  expect(await useSkill()).toMatchObject(held);
  expect((await laptop.holdpoint(["doctor"])).stdout).toMatch(/problem .*local.json sets disable/);

  laptop.write("shop/.claude/settings.local.json", {});
  laptop.write(USER_SETTINGS, { hooks: laptop.read(USER_SETTINGS).hooks });
  expect(await useSkill()).toMatchObject(held);
});

test("disconnect leaves skills' shell lines off if the user had turned them off", async () => {
  await laptop.holdpoint(["disconnect"]);
  laptop.write(USER_SETTINGS, { disableSkillShellExecution: true });
  await laptop.connect("claude-code", gate, t.admin);
  await laptop.holdpoint(["disconnect"]);
  expect(laptop.read(USER_SETTINGS)).toEqual({ disableSkillShellExecution: true });
});

test("doctor names the upgrade that release 1's settings need, and connect makes it", async () => {
  const kept = new URL("release-1/machine/claude-settings.json", import.meta.url);
  const settings = JSON.parse(readFileSync(kept, "utf8"));
  settings.hooks.PreToolUse[0].hooks[0].command = laptop.hookCommand("claude-code");
  laptop.write(USER_SETTINGS, settings);
  const { code, stdout } = await laptop.holdpoint(["doctor"]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/release 1, which needs an upgrade.*Run connect --agent claude-code/);
  expect(stdout).toMatch(/shell lines that a skill embeds run without the hook/);

  await laptop.holdpoint(["connect", "--agent", "claude-code"]);
  expect((await laptop.holdpoint(["doctor"])).code).toBe(0);
});
