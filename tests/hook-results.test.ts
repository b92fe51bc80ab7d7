// The installed lines before and after a call, with the real client and portal. The calls are only
// priced: nothing runs them.
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { governsNow } from "@/lib/agent/hook/hook-faults";
import { agentNamed } from "@/lib/core/agents/registry";
import { detailOf, entriesOf, succeeded } from "./support/callers";
import { approveWithGrant } from "./support/grants";
import { Laptop } from "./support/laptop";
import { pendingHolds } from "./support/pending";
import { journalled } from "./support/reported";
import { relayTo } from "./support/relay";
import { decide, startPortal } from "./support/portal";

let t;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());

const CLIENT = ".config/holdpoint/holdpoint.cjs";
const QUIET = { code: 0, stdout: "", stderr: "" };
const RISKY = "rm -r /srv/uploads";

/** What each agent adds to a call for its event before, and after a success. */
const EVENTS = {
  "claude-code": (id) => [
    { hook_event_name: "PreToolUse", tool_use_id: id },
    { hook_event_name: "PostToolUse", tool_response: { stdout: "ok", interrupted: false } },
  ],
  cursor: (id) => [
    { hook_event_name: "preToolUse", tool_use_id: id, cursor_version: "2.4" },
    { hook_event_name: "postToolUse", tool_output: '{"exitCode":0}' },
  ],
  openhands: () => [
    { event_type: "PreToolUse" },
    { event_type: "PostToolUse", tool_response: { exit_code: 0, is_error: false } },
  ],
};

/** `caller` is another agent that runs this one's hook. */
async function connected(name, caller = name) {
  const laptop = new Laptop();
  onTestFinished(() => laptop.close());
  const gate = await t.addGate();
  await laptop.connect(name, gate, t.admin);
  const { settings } = agentNamed(name);
  const path = settings.userFile({ home: laptop.home, variables: {} });
  const text = readFileSync(path, "utf8");
  const [{ command: beforeLine }] = settings.hooksIn({ path, text });
  const afterLine = JSON.parse(/"\/bin\/sh -c .*"/.exec(text)[0]);
  const shell = (line, input) => laptop.run("/bin/sh", ["-c", line], { input });
  const eventsOf = (command, id) => {
    const [before, after] = EVENTS[caller](id);
    const tool_name = agentNamed(caller).tools.shell;
    const call = { session_id: "c41", cwd: laptop.project, tool_name, tool_input: { command } };
    return [
      { ...call, ...before },
      { ...call, ...before, ...after },
    ];
  };
  const before = (command, id = "toolu_a") => shell(beforeLine, eventsOf(command, id)[0]);
  const notesFolder = join(laptop.home, ".config/holdpoint/awaited", name);
  return {
    laptop,
    gate,
    path,
    before,
    eventsOf,
    notesFolder,
    afterLine: (input) => shell(afterLine, input),
    async after(command, id = "toolu_a", more = {}) {
      const event = { ...eventsOf(command, id)[1], ...more };
      expect(await shell(afterLine, event)).toEqual(QUIET);
    },
    async held(command, id, answer) {
      const waiting = before(command, id);
      const [hold] = await pendingHolds(t, gate);
      await succeeded(answer.call ? answer(t.admin, hold) : decide(t.admin, hold, answer));
      expect((await waiting).code).toBe(answer === "deny" ? 2 : 0);
      return hold;
    },
    async reports() {
      // A slow portal's are left to a courier.
      await expect.poll(() => journalled(laptop), { timeout: 30_000 }).toEqual([]);
      return (await entriesOf(t, gate))
        .filter(({ type }) => type === "action.reported")
        .map(({ data }) => `${data.authority} ${data.reported.status}${data.differs ? "!" : ""}`);
    },
  };
}

test.each([
  ["claude-code", "claude-code"],
  ["claude-code", "cursor"],
  ["cursor", "cursor"],
  ["openhands", "openhands"],
])("%s's hook reports once what %s ran, approved, granted or denied", async (name, caller) => {
  const { held, before, after, reports } = await connected(name, caller);
  await held(RISKY, "toolu_a", approveWithGrant);
  await before(RISKY, "toolu_b");
  await before("ls", "toolu_c");
  await held("rm -r /srv/other", "toolu_d", "deny");
  await Promise.all(["toolu_a", "toolu_b"].map((id) => after(RISKY, id)));
  await after(RISKY, "toolu_a");
  await after("ls", "toolu_c");
  await after("rm -r /srv/other", "toolu_d");
  expect((await reports()).sort()).toEqual([
    "approved succeeded",
    "denied succeeded",
    "granted succeeded",
  ]);
});

test("a changed command is reported with what ran, and a changed description is not", async () => {
  const { held, after, reports, notesFolder } = await connected("claude-code");
  await held(RISKY, "toolu_a", "approve");
  const [note] = readdirSync(notesFolder).map((name) => join(notesFolder, name));
  expect(readFileSync(note, "utf8")).not.toContain("uploads");
  expect(statSync(note).mode & 0o777).toBe(0o600);
  const tool_input = { description: "Tidy", command: RISKY, timeout: 2 ** 53 };
  await after(RISKY, "toolu_a", { tool_input });
  const hold = await held(RISKY, "toolu_b", "approve");
  await after("rm -r /srv", "toolu_b", { duration_ms: 12 });

  expect(await reports()).toEqual(["approved succeeded", "approved succeeded!"]);
  expect((await detailOf(t, hold)).result).toMatchObject({
    duration_ms: 12,
    ran: { summary: "rm -r /srv" },
  });
});

test.each(["claude-code", "openhands"])("in %s, no twin takes a refusal's note", async (name) => {
  const { gate, held, before, after, reports } = await connected(name);
  const setMode = (mode) =>
    succeeded(t.admin.post(`/api/v1/gates/${gate.id}/mode`, { mode, reason: "A trial" }));
  // One that is still running when its twin is denied.
  await setMode("observe");
  expect((await before(RISKY, "toolu_a")).code).toBe(0);
  await setMode("enforce");
  await held(RISKY, "toolu_b", "deny");
  await after(RISKY, "toolu_a");
  // And a later one, even under the same id, of a call that the agent's own check had stopped.
  await held("rm -r /srv/other", "toolu_c", "approve");
  await setMode("observe");
  expect((await before("rm -r /srv/other", "toolu_c")).code).toBe(0);
  await after("rm -r /srv/other", "toolu_c");
  expect(await reports()).toEqual([]);
});

test("Cursor's failure after a refusal is no run", async () => {
  const { held, after, reports } = await connected("cursor");
  await held(RISKY, "toolu_a", "deny");
  await after(RISKY, "toolu_a", { hook_event_name: "postToolUseFailure", failure_type: "error" });
  expect(await reports()).toEqual([]);
});

test("only a call with a note starts the client, and a stale note goes at the next call", async () => {
  const { laptop, held, before, after, notesFolder } = await connected("claude-code");
  await held(RISKY, "toolu_a", "deny");
  const whole = readFileSync(join(laptop.home, CLIENT), "utf8");
  laptop.write(CLIENT, 'require("fs").writeFileSync("started", ""); throw new Error("Damaged");');
  const isStarted = () => existsSync(join(laptop.project, "started"));
  await after("ls *", "toolu_b");
  expect(isStarted()).toBe(false);
  await after(RISKY, "toolu_a");
  expect(isStarted()).toBe(true);

  laptop.write(CLIENT, whole);
  const [name] = readdirSync(notesFolder);
  renameSync(join(notesFolder, name), join(notesFolder, name.replace(/\d{13}/, "1")));
  await before("ls", "toolu_c");
  expect(readdirSync(notesFolder)).toEqual([]);
});

test("the agent goes on while a slow portal takes its result", async () => {
  const { laptop, held, after, reports } = await connected("claude-code");
  let release;
  const isReleased = new Promise((resolve) => {
    release = resolve;
  });
  const core_url = await relayTo(t.url, { before: (path) => path === "/v1/results" && isReleased });
  const file = ".config/holdpoint/claude-code.json";
  laptop.write(file, { ...laptop.read(file), core_url });
  await held(RISKY, "toolu_a", "approve");
  await after(RISKY, "toolu_a");
  expect(journalled(laptop)).toHaveLength(1);
  release();
  expect(await reports()).toEqual(["approved succeeded"]);
});

test("after a call it is silent and exits 0, whatever is wrong", async () => {
  const { laptop, held, after, afterLine, eventsOf, reports } = await connected("claude-code");
  for (const id of ["toolu_a", "toolu_b", "toolu_c"]) await held(`${RISKY}/${id}`, id, "approve");
  const eventOf = (id) => eventsOf(`${RISKY}/${id}`, id)[1];
  const direct = (input, ...flags) =>
    laptop.holdpoint(["hook", "claude-code", ...flags], { input });
  const [early] = eventsOf("rm -r /srv/early", "toolu_a");
  for (const input of ["", '{"toolu_a', early, "a".repeat(65 * 2 ** 20)]) {
    expect(await direct(input, "--after")).toEqual(QUIET);
  }

  const hanging = createServer(() => {});
  onTestFinished(() => hanging.close().closeAllConnections());
  await once(hanging.listen(0, "127.0.0.1"), "listening");
  const file = ".config/holdpoint/claude-code.json";
  const core_url = `http://127.0.0.1:${hanging.address().port}`;
  laptop.write(file, { ...laptop.read(file), core_url });
  expect(await direct(eventOf("toolu_a"))).toEqual(QUIET);
  expect(journalled(laptop)).toHaveLength(1);
  rmSync(journalled(laptop)[0]);
  rmSync(join(laptop.home, file));
  expect(await direct(eventOf("toolu_b"))).toEqual(QUIET);
  rmSync(join(laptop.home, CLIENT));
  await after(RISKY, "toolu_c");
  expect(await afterLine("toolu_c ".repeat(2 ** 19))).toEqual(QUIET);
  expect(await reports()).toEqual([]);
});

test.each(["claude-code", "openhands"])("doctor tells %s's older lines apart", async (name) => {
  const { laptop, path, gate } = await connected(name);
  const text = readFileSync(path, "utf8");
  const doctorWith = (changed) => {
    laptop.write(path.slice(laptop.home.length), changed);
    return laptop.holdpoint(["doctor"]);
  };
  const silent = JSON.stringify(JSON.parse(text), (key, one) => (/^post/i.test(key) ? [] : one));
  expect((await doctorWith(text)).stdout).not.toContain("no results");
  expect(await doctorWith(silent)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/note +The hook reports no results.* Run connect/),
  });
  expect(await doctorWith(text.replace(/ && test -s .*? \|\| exit 2/, " || exit 2"))).toMatchObject(
    {
      code: 1,
      stdout: expect.stringContaining("would run if the client were empty"),
    },
  );
  const { settings } = agentNamed(name);
  const [older] = settings.hooksIn({ path, text: readFileSync(path, "utf8") });
  expect(governsNow(agentNamed(name), older)).toBe(true);
  const lost = (await entriesOf(t, gate)).filter(({ type }) => type === "agent.hook_lost");
  expect(lost).toEqual([]);
  laptop.write(CLIENT, "");
  expect(governsNow(agentNamed(name), older)).toBe(false);
});
