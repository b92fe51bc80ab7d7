// Copies of unsaved work, through the real hook and portal. lib/agent/undo tests what they hold.
import { readdirSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { Holdpoint } from "@/lib/agent/sdk";
import { Laptop } from "./support/laptop";
import { pendingHolds, standIn } from "./support/pending";
import { decide, startPortal } from "./support/portal";

let t, laptop;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  laptop = new Laptop();
  rmSync(join(laptop.project, ".git"), { recursive: true });
  await sh(`
    git init -q; echo saved > a.ts; echo .env > .gitignore; git add .
    git -c user.name=Ana -c user.email=ana@example.test commit -qm Start
    echo changed > a.ts; mkdir notes; echo KEY=1 > notes/.env`);
});
afterEach(() => {
  laptop.close();
  vi.unstubAllEnvs();
});

const NO_WAIT = { env: { HOLDPOINT_MAX_WAIT: "0" } };
const bash = (command, options) => laptop.call("claude-code", "Bash", { command }, options);
const listed = async () => (await laptop.holdpoint(["undo", "--list"])).stdout;

async function sh(command) {
  const { code, stdout, stderr } = await laptop.run("/bin/sh", ["-ec", command]);
  expect(code, stderr).toBe(0);
  return stdout;
}

async function connected(fields = { workstation: true }) {
  const gate = await t.addGate(fields);
  expect(await laptop.connect("claude-code", gate, t.admin)).toMatchObject({ code: 0 });
  return gate;
}

test("a file that an MCP tool deletes is copied first", async () => {
  await connected();
  const path = join(laptop.project, "notes/.env");
  const { stdout } = await laptop.call("claude-code", "mcp__files__delete_file", { path }, NO_WAIT);
  expect(stdout).toContain("kept a copy of unsaved work (1 file)");
  rmSync(path);
  await laptop.holdpoint(["undo"]);
  expect(await sh("cat notes/.env")).toBe("KEY=1\n");
});

test("an allowed call is copied first, and the command in its message puts the work back", async () => {
  await connected();
  expect(await laptop.holdpoint(["undo"])).toMatchObject({
    code: 1,
    stderr: `There is no copy of unsaved work for ${laptop.project}.\n`,
  });
  expect(await bash("rm -rf node_modules")).toMatchObject({ code: 0, stdout: "" });
  const command = "git reset --hard && rm -r notes";
  const { code, stdout } = await bash(command);
  const { systemMessage, hookSpecificOutput } = JSON.parse(stdout);
  expect([code, hookSpecificOutput]).toEqual([
    0,
    { hookEventName: "PreToolUse", additionalContext: systemMessage },
  ]);
  expect(systemMessage).toContain("kept a copy of unsaved work (2 files)");
  await sh(command);
  expect(await listed()).toMatch(/^\w{8} \S+ 2 files, before: git reset --hard && rm -r notes\n$/);

  const [, undo] = /with: (.*) Decision/.exec(systemMessage);
  expect(await sh(`cd .git; ${undo}`)).toContain("Put back 2 files");
  expect(await sh("cat a.ts notes/.env; git status -s")).toBe("changed\nKEY=1\n M a.ts\n");
  expect((await laptop.holdpoint(["undo"])).code).toBe(0);
  expect(await sh("cat a.ts; ls")).toBe("saved\na.ts\n");
  expect(await laptop.holdpoint(["undo", "other"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("has no copy other"),
  });

  for (const own of [undo, "holdpoint undo --list", "cat ~/.config/holdpoint/undo/*/*"]) {
    expect((await bash(own, NO_WAIT)).stderr, own).toContain("Holdpoint held this action");
  }
  expect((await laptop.holdpoint(["disconnect"])).stdout).toContain("Copies of unsaved work stay");
  expect(await listed()).toContain("git reset --hard");
});

test("with no copy the call is held for that reason, and failing open skips neither", async () => {
  const gate = await connected();
  await sh("touch huge");
  truncateSync(join(laptop.project, "huge"), 3 * 1024 ** 3);
  const call = bash("rm huge");
  const [hold] = await pendingHolds(t, gate);
  const reason = "It may destroy unsaved work, and no copy could be kept: it is over 2 GiB.";
  expect((await gate.get(`/v1/holds/${hold.hold_id}`)).body.envelope.context).toMatchObject({
    hold_reason: reason,
  });
  await decide(t.admin, hold, "approve");
  expect(await call).toMatchObject({ code: 0, stderr: expect.stringContaining(reason) });

  const file = ".config/holdpoint/claude-code.json";
  const outage = await standIn((_, response) => response.writeHead(503).end());
  laptop.write(file, { ...laptop.read(file), core_url: outage });
  laptop.write(".config/holdpoint/hook.json", { fail: "open" });
  expect((await bash("rm huge")).code).toBe(2);
  expect(await bash("git restore a.ts")).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/report it later.*kept a copy/),
  });
});

test("a refused call leaves no copy, and an approved one has the work as it was by then", async () => {
  const gate = await connected({});
  const call = bash("rm -r notes");
  const [hold] = await pendingHolds(t, gate);
  await sh("echo meanwhile > notes/later");
  await decide(t.admin, hold, "approve");
  expect((await call).code).toBe(0);
  expect((await bash("git reset --hard", NO_WAIT)).code).toBe(2);
  expect(await listed()).toMatch(/^\w{8} \S+ 2 files, before: rm -r notes\n$/);
});

test("exec and the SDK keep copies too", async () => {
  const gate = await connected();
  const ran = await laptop.holdpoint(["exec", "--", "rm", "-r", "notes"]);
  expect(ran).toMatchObject({ code: 0, stderr: expect.stringContaining("kept a copy") });
  await laptop.holdpoint(["undo"]);
  expect(readdirSync(join(laptop.project, "notes"))).toEqual([".env"]);

  vi.stubEnv("XDG_CONFIG_HOME", join(laptop.home, ".config"));
  const agent = { namespace: "bot", session: "s" };
  const holdpoint = new Holdpoint({
    url: gate.url,
    token: gate.secrets.gate_token,
    agent,
    cwd: laptop.project,
  });
  const outcome = await holdpoint.govern({ tool: "Bash", input: { command: "git checkout ." } });
  expect(outcome).toMatchObject({ status: "allowed", copyNotice: expect.stringMatching(/1 file/) });
  await holdpoint.envelopeOf({ tool: "Bash", input: { command: "rm a.ts" } });
  expect(await listed()).toMatch(/before: rm a.ts\n.*before: git checkout .\n/);
});
