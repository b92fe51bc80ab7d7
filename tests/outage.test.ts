import {
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { deliverJournal, keepForLater } from "@/lib/agent/journal";
import { examineOutage } from "@/lib/agent/journal/examine";
import { journalFolder } from "@/lib/agent/journal/folders";
import { itemsIn } from "@/lib/agent/journal/items";
import { Holdpoint } from "@/lib/agent/sdk";
import { unique } from "./support/callers";
import { connectAgent, envelope } from "./support/envelopes";
import { Laptop } from "./support/laptop";
import { standIn } from "./support/pending";
import { startPortal } from "./support/portal";
import { relayTo } from "./support/relay";

let t, gate, link, access;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
  link = { isDown: false, tries: 0 };
  const before = () => {
    link.tries += 1;
    return link.isDown ? "lose the request" : undefined;
  };
  access = { url: await relayTo(t.url, { before }), token: gate.secrets.gate_token };
});

const bash = (command) => ({ tool: "Bash", input: { command } });
const setMode = (fail_mode) =>
  t.admin.post(`/api/v1/gates/${gate.id}/fail-mode`, { fail_mode, reason: "Upgrades" });
const listed = async (query = "") =>
  (await t.admin.get(`/api/v1/decisions?gate=${gate.id}&verdict=ungoverned${query}`)).body.items;
const checkLog = async () =>
  JSON.parse((await t.admin.get("/api/v1/log/check")).body.trim().split("\n").at(-1));
const record = (record_id, more = {}) => ({
  record_id,
  ran_at: "2026-12-25T06:00:00Z",
  fail_mode: "open",
  envelope: envelope(),
  ...more,
});

async function newCredential() {
  const { headers } = await connectAgent(gate, t.admin);
  return { token: headers.Authorization.replace("Bearer ", "") };
}

function clientOf(options) {
  const agent = { namespace: "claude-code", session: unique("s") };
  const client = new Holdpoint({ ...access, agent, environment: "production", ...options });
  return async (command, isDown = false) => {
    link.isDown = isDown;
    return (await client.govern(bash(command))).status;
  };
}

test("the hook goes on inside the project, and its next call delivers what ran, even with a new credential", async () => {
  const laptop = new Laptop();
  onTestFinished(() => laptop.close());
  const connect = async () => {
    await laptop.connect("claude-code", gate, t.admin);
    const file = ".config/holdpoint/claude-code.json";
    laptop.write(file, { ...laptop.read(file), core_url: access.url });
  };
  const call = async (tool, input) => (await laptop.call("claude-code", tool, input)).code;
  await connect();
  await setMode("confined");
  expect(await call("Bash", { command: "ls" })).toBe(0);

  link.isDown = true;
  const token = `ghp_${"a1B2".repeat(9)}`;
  expect(await call("Write", { file_path: "cart.ts", content: "the whole file" })).toBe(0);
  expect(await call("Bash", { command: `git commit -m "Drop ${token}"` })).toBe(0);
  expect(await call("Bash", { command: "git push" })).toBe(2);
  const journals = join(laptop.home, ".config/holdpoint/journal");
  const journal = join(journals, readdirSync(journals)[0]);
  const kept = itemsIn(journal, "waiting");
  expect(kept.map(({ path }) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);
  const text = kept.map(({ path }) => readFileSync(path, "utf8")).join();
  expect(text).not.toMatch(new RegExp(`${token}|the whole file|rfx_`));

  link.isDown = false;
  await connect();
  expect(await call("Bash", { command: "ls" })).toBe(0);
  const late = { fail_mode: "confined", inherited: true, would: { verdict: "allow" } };
  await expect.poll(listed, { timeout: 30_000 }).toHaveLength(2);
  const rows = await listed();
  expect(rows).toMatchObject([
    { summary: expect.stringContaining("git commit"), ungoverned: late },
    { summary: expect.stringContaining("cart.ts"), ungoverned: late },
  ]);
  const session = `/api/v1/gates/${gate.id}/agent-session/steps?session=claude-code:c41`;
  const steps = (await t.admin.get(session)).body.items.map(({ decision }) => decision.verdict);
  expect(steps).toEqual(["allow", "ungoverned", "ungoverned", "allow"]);
  expect((await laptop.holdpoint(["doctor"])).stdout).toMatch(
    /"confined", set for the gate in the portal[^]*Nothing waits/,
  );

  expect(await listed("&q=cart.ts")).toHaveLength(1);
  await t.admin.post("/api/v1/erasures", { entry: rows[1].log_index, reason: "Asked for" });
  expect(await listed("&q=cart.ts")).toEqual([]);
  expect((await listed())[1].command_erased).toBe(true);
  expect(await checkLog()).toMatchObject({ status: "intact" });
}, 120_000);

test("the gate's mode outranks the client's both ways, until it is handed back", async () => {
  const [lax, strict] = [clientOf({ fail: "open" }), clientOf()];
  const underMode = async (mode) => {
    await setMode(mode);
    await strict("ls");
    return Promise.all([lax("ls", true), strict("ls", true)]);
  };
  expect(await underMode("closed")).toEqual(["unreachable", "unreachable"]);
  expect(await underMode("reads")).toEqual(["failed_open", "failed_open"]);
  // In a known outage, a call that may go on is tried once.
  link.tries = 0;
  expect([await strict("ls", true), link.tries]).toEqual(["failed_open", 1]);
  expect(await underMode(null)).toEqual(["failed_open", "unreachable"]);
}, 60_000);

test("a new token of the same owner delivers what the old one left, and no decision waits for that", async () => {
  const [old, next] = [await newCredential(), await newCredential()];
  let release;
  const isReleased = new Promise((resolve) => {
    release = resolve;
  });
  let isDown = false;
  const url = await relayTo(t.url, {
    before: (path) => (isDown ? "lose the request" : path === "/v1/ungoverned" && isReleased),
  });
  const before = clientOf({ url, token: old.token, fail: "open" });
  await before("ls");
  isDown = true;
  expect(await before("touch a")).toBe("failed_open");
  isDown = false;
  const waiting = (token) => itemsIn(journalFolder({ url, token }), "waiting");
  await clientOf({ url })("ls");
  expect(waiting(old.token), "the gate's token is another owner's").toHaveLength(1);

  expect(await clientOf({ url, token: next.token })("ls")).toBe("allowed");
  expect([waiting(old.token).length, waiting(next.token).length]).toEqual([0, 1]);
  expect(existsSync(join(journalFolder({ url, token: next.token }), "failed"))).toBe(false);
  release();
  await expect.poll(listed).toMatchObject([{ ungoverned: { inherited: true } }]);

  const left = { url, token: "rfx_gate_gone" };
  await keepForLater(left, { kind: "ungoverned", record: record("a") });
  const [{ path }] = waiting(left.token);
  renameSync(path, path.replace(/\d{13}(?=-\w+\.\w+\.\d+\.ungoverned)/, "1"));
  expect((await examineOutage(access)).at(-1).detail).toMatch(/Another credential left 1 ungov/);
  rmSync(journalFolder(left), { recursive: true });
}, 60_000);

test("an outage lifts no hold, denial or pause", async () => {
  const [held, denied, paused] = [1, 2, 3].map(() => clientOf({ fail: "open", maxWaitSeconds: 0 }));
  expect([await held("rm -r /srv/a"), await denied("rm -rf /")]).toEqual(["unanswered", "denied"]);
  expect(
    await Promise.all([held("rm -r /srv/a", true), denied("touch a", true), held("ls", true)]),
  ).toEqual(["unreachable", "unreachable", "failed_open"]);
  await t.admin.post("/api/v1/pause", { gate: gate.id, reason: "It loops" });
  expect([await paused("ls"), await paused("touch a", true)]).toEqual(["allowed", "unreachable"]);
  await t.admin.post("/api/v1/resume", { gate: gate.id, reason: "Mended" });
  expect([await paused("ls"), await paused("touch a", true)]).toEqual(["allowed", "failed_open"]);
}, 60_000);

test("nothing fails open without its record, and no record stays of a batch that was refused", async () => {
  const agent = { namespace: "claude-code", session: "s" };
  const client = new Holdpoint({ ...access, agent, environment: "dev", fail: "reads" });
  link.isDown = true;
  await client.governAll([bash("ls"), bash("touch a")]);
  expect(itemsIn(journalFolder(access), "waiting")).toEqual([]);
  expect((await client.govern(bash("ls"))).status).toBe("failed_open");
  const waiting = join(journalFolder(access), "waiting");
  writeFileSync(join(waiting, `1-a.b.${256 * 1024 * 1024}.ungoverned.json`), "");
  expect((await client.govern(bash("ls"))).message).toMatch(/is full.*did not run/);
  rmSync(waiting, { recursive: true });
  writeFileSync(waiting, "");
  expect((await client.govern(bash("ls"))).message).toMatch(/cannot be written to.*did not run/);
}, 60_000);

test("a record that is refused for good blocks no other, and a repeat makes no second entry", async () => {
  const records = [record("a"), record("b", { ran_at: "never" }), record("c"), record("a")];
  for (const one of records) await keepForLater(access, { kind: "ungoverned", record: one });
  expect(await deliverJournal(access, { seconds: 30 })).toBeNull();
  const rows = await listed();
  expect(rows).toHaveLength(2);
  expect((await examineOutage(access)).at(-1)).toMatchObject({
    status: "problem",
    detail: expect.stringMatching(/refused 1 ungoverned action for good.*ran_at/),
  });

  const where = { entryIndex: rows[0].log_index };
  await t.portal.db.decision.updateMany({ where, data: { verdict: "allow" } });
  expect(JSON.stringify(await checkLog())).toContain("was changed (verdict)");
  await t.portal.db.decision.updateMany({ where, data: { verdict: "ungoverned" } });
});

test("a stray 404 loses nothing, and another engine's piles up nothing", async () => {
  const url = await standIn((request, response) =>
    request.url === "/v1/decide"
      ? response.end('{"decision":"allow","decision_id":"d","rule":"r"}')
      : response.writeHead(404).end(),
  );
  const other = { ...access, url };
  await keepForLater(other, { kind: "ungoverned", record: record("a") });
  expect(await deliverJournal(other)).toContain("404");
  expect(itemsIn(journalFolder(other), "waiting")).toHaveLength(1);
  expect(await clientOf({ url })("ls")).toBe("allowed");
  expect(existsSync(join(journalFolder(other), "waiting"))).toBe(false);
});
