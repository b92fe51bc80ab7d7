// Real Claude Code in its default mode, connected by the Gates page's line. Only its model is ours.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { barOf, decide, expect, rowsOf } from "../support/fixtures";
import { claudeCodeDriver } from "./support/claude-code-driver";
import { testEveryOutcome } from "./support/every-outcome";
import { has, test } from "./support/fixtures";

const bash = claudeCodeDriver.shell;

test.use({ driver: claudeCodeDriver });

testEveryOutcome();

/** What Claude Code put before the developer, apart from the conversation. */
function noticesIn({ stdout }) {
  const events = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return JSON.stringify(events.filter(({ type }) => type === "system"));
}

test("the approved deletion happens, the denied one does not, and the model is told why", async ({
  page,
  connect,
  agent,
  model,
  laptop,
  pendingHold,
}) => {
  const answer = async (command, button, label, note) => {
    await pendingHold();
    await rowsOf(page).filter({ hasText: command }).click();
    await barOf(page).getByRole("button", { name: button, exact: true }).click();
    await page.getByLabel(label).fill(note);
    await barOf(page)
      .getByRole("button", { name: new RegExp(`^${button}`) })
      .click();
  };
  laptop.write("shop/invoices/2026.csv", "");
  await connect();
  await page.goto("/app/holds");

  const run = agent([bash("rm -r ./old"), bash("rm -r ./invoices")]);
  const { id } = await pendingHold();
  expect(
    (await page.request.get(`/api/v1/inbox/${id}`).then((reply) => reply.json())).action.prompt,
  ).toEqual([{ kind: "text", text: "Tidy up" }]);
  expect(has(laptop, "old")).toBe(true);
  await answer("rm -r ./old", "Approve", "Reason for approving", "Those reports are stale");
  await answer("rm -r ./invoices", "Deny", "Reason for denying", "Accounts still needs them");
  const ended = await run;

  expect(ended.code).toBe(0);
  expect([has(laptop, "old"), has(laptop, "invoices/2026.csv")]).toEqual([false, true]);
  expect(model.toldAfter(0)).toMatch(/admin@example.test approved.*Those reports are stale/);
  expect(model.toldAfter(1)).toMatch(/admin@example.test said: “Accounts still needs them”/);
  expect(model.toldAfter(1)).toContain("Do not seek another way");
  expect(noticesIn(ended)).toMatch(/Those reports are stale.*Accounts still needs them/);
});

test("an approval also answers an ask rule and a protected path, but not a deny rule", async ({
  connect,
  agent,
  laptop,
  admin,
  pendingHold,
}) => {
  const permissions = { ask: ["Bash(rm *)"], deny: ["Bash(rm -r ./kept)"] };
  laptop.write(".claude/settings.json", { permissions });
  laptop.write("shop/kept/notes.txt", "");
  laptop.write("shop/draft.txt", "");
  await connect();
  const held = ["rm -r ./old", "rm -rf .git", "rm -r ./kept"];
  // Holdpoint allows the last one unasked, so the ask rule still stops it.
  const run = agent([...held, "rm draft.txt"].map(bash));
  for (const command of held) {
    const hold = await pendingHold();
    expect(hold.summary).toContain(command);
    await decide(admin, hold, "approve");
  }
  await run;

  const left = ["old", ".git", "kept", "draft.txt"].filter((path) => has(laptop, path));
  expect(left).toEqual(["kept", "draft.txt"]);
});

test("the hold of an agent that is killed is withdrawn, and can no longer be approved", async ({
  connect,
  agent,
  laptop,
  admin,
  pendingHold,
}) => {
  await connect();
  const run = agent([bash("rm -r ./old")]);
  const hold = await pendingHold();
  run.child.kill("SIGKILL");

  // The hook outlives the agent, and would otherwise go on waiting.
  const statusOf = async () => (await admin.get(`/api/v1/inbox/${hold.id}`)).body.status;
  await expect.poll(statusOf).toBe("withdrawn");
  expect((await decide(admin, hold, "approve")).status).toBe(409);
  expect(has(laptop, "old")).toBe(true);
});

test("neither a plain allow nor observe mode gets past Claude Code's own check", async ({
  connect,
  agent,
  model,
  laptop,
  admin,
  gate,
}) => {
  await connect();
  await admin.post(`/api/v1/gates/${gate.id}/mode`, { mode: "observe", reason: "A trial" });
  await agent([bash("touch new.txt"), bash("rm -r ./old")]);

  expect([has(laptop, "new.txt"), has(laptop, "old")]).toEqual([false, true]);
  expect(model.toldAfter(0)).toContain("needs approval");
  expect(model.toldAfter(1)).toContain("needs approval");
  const { items } = (await admin.get(`/api/v1/decisions?gate=${gate.id}`)).body;
  expect(items.slice(0, 2).map(({ rule }) => rule)).toEqual([
    "holdpoint.policy/observed",
    "reeflex.policy/default_allow",
  ]);
});

test("nor does the approval of a write of which the reviewer saw only the start", async ({
  connect,
  agent,
  laptop,
  admin,
  pendingHold,
}) => {
  await connect();
  const file_path = join(laptop.project, ".openhands/hooks.json");
  const run = agent([["Write", { file_path, content: `${" ".repeat(2 ** 20)}{}` }]]);
  await decide(admin, await pendingHold(), "approve", "The start looks fine");

  expect(noticesIn(await run)).toMatch(/The start looks fine.*was not shown all of it/);
  expect(existsSync(file_path)).toBe(false);
});

test("a skill's shell line runs until the machine is connected, and then does not", async ({
  connect,
  agent,
  model,
  laptop,
  admin,
  pendingHold,
}) => {
  const skill = "---\ndescription: Tidies\nallowed-tools: Bash(rm *)\n---\nFound: !`rm -r ./old`\n";
  laptop.write("shop/.claude/skills/tidy/SKILL.md", skill);
  const flags = ["--allowedTools", "Skill"];
  const byModel = () => agent([["Skill", { skill: "tidy" }]], { flags });
  await byModel();
  expect(has(laptop, "old")).toBe(false);

  laptop.write("shop/old/report.txt", "");
  await connect();
  laptop.write("shop/.claude/settings.json", { disableSkillShellExecution: false });
  await byModel();
  expect(model.toldAfter(0)).toContain("Found: [shell command execution disabled");
  await agent([], { prompt: "/tidy" });
  expect(has(laptop, "old")).toBe(true);

  // Unlike a project's shared settings, its local ones can turn the lines on again.
  laptop.write("shop/.claude/settings.local.json", { disableSkillShellExecution: false });
  const run = byModel();
  await decide(admin, await pendingHold(), "deny");
  await run;
  expect(has(laptop, "old")).toBe(true);
});
