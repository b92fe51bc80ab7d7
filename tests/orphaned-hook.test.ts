import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { detailOf, typesOf } from "./support/callers";
import { Laptop } from "./support/laptop";
import { pendingHolds } from "./support/pending";
import { decide, startPortal } from "./support/portal";
import { relayTo } from "./support/relay";

let t;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());

const GONE = "The agent that asked is no longer running.";

/** Stands in for an agent: it runs the hook's line through a shell, which notes the exit status. */
const AGENT = `
  const [line, output] = process.argv.slice(1);
  const stdio = ["inherit", output, "ignore"];
  child_process.spawn("/bin/sh", ["-c", "(" + line + "); echo $? >status"], { stdio });
  setInterval(() => {}, 1000);`;

/** A connected laptop, whose requests go through a relay with these `steps`. */
async function connected(steps = {}) {
  const laptop = new Laptop();
  onTestFinished(() => laptop.close());
  const gate = await t.addGate();
  const url = await relayTo(t.url, steps);
  expect(await laptop.connect("claude-code", { ...gate, url }, t.admin)).toMatchObject({ code: 0 });
  const event = laptop.event("claude-code", "Bash", { command: "rm -rf data" });
  return { laptop, gate, event, line: laptop.hookCommand("claude-code") };
}

function startAgent({ laptop, event, line }, output) {
  const env = { PATH: process.env.PATH, HOME: laptop.home };
  const agent = spawn(process.execPath, ["-e", AGENT, line, output], { cwd: laptop.project, env });
  onTestFinished(() => void agent.kill("SIGKILL"));
  agent.stdin.end(JSON.stringify(event));
  return agent;
}

function kill(agent) {
  agent.kill("SIGKILL");
  return once(agent, "exit");
}

async function expectBlocked({ project }) {
  const file = join(project, "status");
  await expect.poll(() => existsSync(file) && readFileSync(file, "utf8")).toBe("2\n");
}

test.each([["reads", "pipe"], ...(process.platform === "linux" ? [["ignores", "ignore"]] : [])])(
  "the hold is withdrawn when an agent that %s the hook's output is killed",
  async (_, output) => {
    const machine = await connected();
    const agent = startAgent(machine, output);
    const [hold] = await pendingHolds(t, machine.gate);
    await kill(agent);
    await expectBlocked(machine.laptop);
    expect(await detailOf(t, hold)).toMatchObject({ status: "withdrawn", reason: GONE });
  },
);

test("an approval that arrives as the agent is killed is made void, and not spent", async () => {
  const after = (_path, reply) => reply.includes('"status":"approved"') && kill(agent);
  const machine = await connected({ after });
  const agent = startAgent(machine, "pipe");
  await decide(t.admin, (await pendingHolds(t, machine.gate))[0], "approve");
  await expectBlocked(machine.laptop);
  const steps = (await typesOf(t, machine.gate)).filter((type) => type.startsWith("hold."));
  expect(steps).toEqual(["hold.opened", "hold.decided", "hold.voided"]);
});

test("a hook whose agent went before it started withdraws its hold", async () => {
  const { laptop, gate, event, line } = await connected();
  const overSocket = laptop.run("/bin/sh", ["-c", line], { input: event });
  overSocket.child.stdout.destroy();
  const overPipe = laptop.run("/bin/sh", ["-c", `(${line}) | true`], { input: event });
  await Promise.all([overSocket, overPipe]);
  const { items } = (await t.admin.get(`/api/v1/inbox?gate=${gate.id}&status=withdrawn`)).body;
  expect(items).toMatchObject(Array(2).fill({ status: "withdrawn", reason: GONE }));
});

test("an agent that reads the hook through a pipe still gets its approval", async () => {
  const { laptop, gate, event, line } = await connected();
  const call = laptop.run("/bin/sh", ["-c", `(${line}) | cat`], { input: event });
  await decide(t.admin, (await pendingHolds(t, gate))[0], "approve");
  expect(JSON.parse((await call).stdout).hookSpecificOutput.permissionDecision).toBe("allow");
});
