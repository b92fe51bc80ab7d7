// A held call ends a headless run of real Claude Code, which is resumed later. Claude Code is told
// to allow every command, so only the hook stands in the way.
import { quoteWord } from "../../lib/core/base/shell-words";
import { programOf } from "../../scripts/real-agents.mjs";
import { decide, expect } from "../support/fixtures";
import { claudeCodeDriver } from "./support/claude-code-driver";
import { has, expectResults, test } from "./support/fixtures";

const { shell, variables } = claudeCodeDriver;
const DEFER = { HOLDPOINT_DEFER: "1" };
const FLAGS = ["--allowedTools", "Bash", "Agent"];

test.use({
  driver: {
    ...claudeCodeDriver,
    args: (prompt) => ["-p", ...(prompt ? [prompt] : []), "--output-format", "json"],
  },
});

/** Starts a job, or resumes an `earlier` one. Gives Claude Code's result. */
async function job(agent, calls, earlier) {
  const resuming = earlier ? ["--resume", earlier.session_id] : [];
  const options = { prompt: earlier ? "" : "Tidy up", flags: [...resuming, ...FLAGS] };
  const { code, stdout, stderr } = await agent(calls, { ...options, variables: DEFER });
  expect(code, stdout + stderr).toBe(0);
  return JSON.parse(stdout);
}

const holdsOf = async (admin, gate) =>
  (await admin.get(`/api/v1/inbox?gate=${gate.id}`)).body.items;

test("a deferred call waits, runs once when approved, and is refused when denied", async ({
  connect,
  agent,
  model,
  laptop,
  admin,
  gate,
  pendingHold,
}) => {
  await connect();
  // The second call is a new one, which the first one's approval does not cover.
  const calls = [shell("rm -r ./old"), shell("rm -r ./old")];
  const first = await job(agent, calls);
  expect(first.stop_reason).toBe("tool_deferred");
  const hold = await pendingHold();
  expect((await job(agent, calls, first)).stop_reason).toBe("tool_deferred");
  expect([has(laptop, "old"), (await pendingHold()).id]).toEqual([true, hold.id]);

  await decide(admin, hold, "approve", "Those reports are stale");
  expect((await job(agent, calls, first)).stop_reason).toBe("tool_deferred");
  expect(has(laptop, "old")).toBe(false);

  laptop.write("shop/old/report.txt", "");
  await decide(admin, await pendingHold(), "deny", "Accounts still needs them");
  expect((await job(agent, calls, first)).stop_reason).toBe("end_turn");
  expect(model.toldAfter(1)).toContain("said: “Accounts still needs them”");
  expect(has(laptop, "old")).toBe(true);
  const holds = await holdsOf(admin, gate);
  expect(holds).toHaveLength(2);
  const once = [expect.objectContaining({ status: "succeeded", authority: "approved" })];
  await expectResults(admin, holds).toEqual(expect.arrayContaining([once, []]));
});

test("of several calls in one reply, no held one runs unapproved, or is held twice", async ({
  connect,
  agent,
  laptop,
  admin,
  gate,
}) => {
  laptop.write("shop/drafts/one.txt", "");
  await connect();
  const together = ["rm -r ./old", "touch new.txt", "rm -r ./drafts"].map(shell);
  const calls = [together, shell("rm -r ./drafts")];
  const left = () => ["old", "new.txt", "drafts"].filter((path) => has(laptop, path));
  const first = await job(agent, calls);
  expect([first.stop_reason, left()]).toEqual(["tool_deferred", ["old", "new.txt", "drafts"]]);

  for (const hold of await holdsOf(admin, gate)) await decide(admin, hold, "approve");
  expect((await job(agent, calls, first)).stop_reason).toBe("end_turn");
  expect(left()).toEqual(["new.txt"]);
  const once = [{ status: "succeeded", authority: "approved", differs: false }];
  await expectResults(admin, await holdsOf(admin, gate)).toMatchObject([once, once]);
});

test("an interactive session, which would run a deferred call, waits instead", async ({
  connect,
  model,
  laptop,
  admin,
  pendingHold,
}) => {
  laptop.write(".claude.json", {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: ["not-a-key"] },
    projects: { [laptop.project]: { hasTrustDialogAccepted: true } },
  });
  await connect();
  model.calls = [shell("rm -r ./old")];
  // It is started as if by a headless job, whose variables it inherits.
  const inherited = { CLAUDE_CODE_ENTRYPOINT: "sdk-cli", CLAUDE_CODE_SESSION_ATTENDED: "0" };
  const env = { ...variables(laptop, model.url), ...DEFER, ...inherited, TERM: "xterm" };
  const line = [programOf("claude-code"), "Tidy up", ...FLAGS].map(quoteWord).join(" ");
  const run = laptop.run("script", ["-qc", `exec ${line}`, "/dev/null"], { env, input: null });
  try {
    await decide(admin, await pendingHold(), "deny", "Accounts still needs them");
    await expect.poll(() => model.toldAfter(0), { timeout: 60_000 }).toContain("still needs them");
    expect(has(laptop, "old")).toBe(true);
  } finally {
    run.child.kill();
    await run;
  }
});
