// What the SDK, `exec` and a gate report of the actions that they run.
import { once } from "node:events";
import { join } from "node:path";
import { Readable } from "node:stream";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { deliverJournal } from "@/lib/agent/journal";
import { decidedAction, GateClient, Holdpoint, holdRecordOf } from "@/lib/agent/sdk";
import { projectRoot } from "@/lib/portal/config/project-root";
import { detailOf } from "./support/callers";
import { CLIENT, Laptop } from "./support/laptop";
import { pendingHolds, standIn } from "./support/pending";
import { decide, startPortal } from "./support/portal";
import { relayTo } from "./support/relay";
import { journalled, resultOf, sha256 } from "./support/reported";

const AGENT = { namespace: "ops", session: "s" };
const PURGE = { tool: "purge_bucket", input: { bucket: "logs" } };

let t, gate, laptop;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
  laptop = new Laptop();
  vi.stubEnv("XDG_CONFIG_HOME", join(laptop.home, ".config"));
});
afterEach(() => laptop.close());

const client = (options) =>
  new Holdpoint({
    url: t.url,
    token: gate.secrets.gate_token,
    agent: AGENT,
    cwd: laptop.project,
    ...options,
  });

async function answer(decision = "approve") {
  const [hold] = await pendingHolds(t, gate);
  await decide(t.admin, hold, decision, "As it must be");
  return hold;
}

test("a wrapped tool's value or error reaches its caller as it is, and its end is reported", async () => {
  const cycle = {};
  cycle.self = cycle;
  const hostile = new Proxy({}, { get: (_, key) => (key === "then" ? undefined : key.no.such) });
  const stream = Readable.from(["a"]);
  const generator = ["a"].values();
  const cases = [
    ["return", "Purged ✓", "succeeded", sha256("Purged ✓")],
    ["return", Buffer.from([255]), "succeeded", sha256(Buffer.from([255]))],
    ["return", { b: 1n, a: [null] }, "succeeded", sha256('{"a":[null],"b":1}')],
    ["return", undefined, "succeeded", null],
    ["return", cycle, "succeeded", null],
    ["return", hostile, "succeeded", null],
    ["return", stream, "unknown", null],
    ["return", generator, "unknown", null],
    ["throw", new Error("No such bucket"), "failed", null],
    ["throw", null, "failed", null],
    ["abort", new Error("Cut off"), "interrupted", null],
  ];
  for (const [how, given, status, output_sha256] of cases) {
    const controller = new AbortController();
    const purge = client().wrap(PURGE.tool, () => {
      if (how === "abort") controller.abort();
      if (how === "return") return given;
      throw given;
    });
    const ending = purge(PURGE.input, controller).then(
      (value) => how === "return" && value === given,
      (error) => how !== "return" && error === given,
    );
    const hold = await answer();
    expect(await ending).toBe(true);
    expect(await resultOf(t, hold)).toMatchObject({
      status,
      output_sha256,
      duration_ms: status === "unknown" ? null : expect.any(Number),
      authority: "approved",
    });
  }
  expect([await stream.toArray(), [...generator]]).toEqual([["a"], ["a"]]);
  await expect.poll(() => journalled(laptop)).toEqual([]);
});

test("a grant's use is reported, and an allowed call makes no request and hashes nothing", async () => {
  const paths = [];
  const holdpoint = client({ url: await relayTo(t.url, { before: (path) => paths.push(path) }) });
  const toJSON = vi.fn();
  await holdpoint.wrap("Bash", () => ({ toJSON }))({ command: "ls" });
  const allowed = await holdpoint.govern({ tool: "Bash", input: { command: "ls" } });
  const delivery = await holdpoint.report(allowed, { status: "succeeded", output: { toJSON } });
  expect([delivery, toJSON.mock.calls]).toEqual([{ state: "unneeded" }, []]);
  expect(paths).not.toContain("/v1/results");

  const approving = holdpoint.govern(PURGE);
  const [{ id, digest }] = await pendingHolds(t, gate);
  const approval = { decision: "approve", reason: "Old logs", digest, grant: { minutes: 15 } };
  await t.admin.post(`/api/v1/inbox/${id}/decision`, approval);
  await approving;
  await holdpoint.wrap(PURGE.tool, () => "Again")(PURGE.input);
  const newest = async () => (await t.admin.get(`/api/v1/decisions?gate=${gate.id}`)).body.items[0];
  await expect
    .poll(async () => (await newest()).result)
    .toMatchObject({ status: "succeeded", authority: "granted", output_sha256: sha256("Again") });
});

test("report serves resume, a denial and a gate's own hold, and says why it was refused", async () => {
  await client().ask(PURGE, { key: "k" });
  const approved = await answer();
  const outcome = JSON.parse(JSON.stringify(await client().resume(PURGE, { key: "k" })));
  expect(await client().report(outcome, { status: "done" })).toMatchObject({
    state: "dropped",
    why: expect.stringContaining("status"),
  });
  const result = { status: "failed", exitCode: 3, durationMs: 1.6 };
  expect(await client().report(outcome, result)).toEqual({ state: "delivered" });
  expect(await resultOf(t, approved)).toMatchObject({ exit_code: 3, duration_ms: 2 });

  const governing = client().govern({ ...PURGE, input: { bucket: "cache" } });
  const denied = await answer("deny");
  await client().report(await governing, { status: "succeeded" });
  expect(await resultOf(t, denied)).toMatchObject({ authority: "denied" });

  const { gate_token: gateToken, evidence_signing_key: signingKey } = gate.secrets;
  const own = new GateClient({ url: t.url, gateToken, signingKey });
  const record = holdRecordOf(
    decidedAction(await client().envelopeOf(PURGE), "own/rule"),
    null,
    600,
  );
  await own.pushHolds([record]);
  const pushed = await answer();
  expect(await own.report(record, { status: "succeeded" })).toEqual({ state: "delivered" });
  expect(await resultOf(t, pushed)).toMatchObject({ authority: "approved" });
  expect(journalled(laptop)).toEqual([]);
});

test("another engine's 404 leaves nothing behind", async () => {
  const url = await standIn((_request, response) => response.writeHead(404).end());
  const outcome = { status: "approved", holdId: "h", decisionId: "d" };
  expect((await client({ url }).report(outcome, { status: "failed" })).state).toBe("dropped");
  expect(journalled(laptop)).toEqual([]);
});

test("a program that ends delivers its result, and one that exits or gets no answer journals it", async () => {
  let isSilent = false;
  const url = await relayTo(t.url, {
    before: (path) => isSilent && path === "/v1/results" && new Promise(() => {}),
  });
  const program = (call) => `
    const { Holdpoint } = await import(${JSON.stringify(join(projectRoot(), "dist/client/index.js"))});
    const holdpoint = new Holdpoint({ url: "${url}", token: process.env.TOKEN, agent: ${JSON.stringify(AGENT)} });
    ${call}`;
  const start = (call) =>
    laptop.run(process.execPath, ["--input-type=module", "-e", program(call)], {
      env: { TOKEN: gate.secrets.gate_token },
    });
  const purge = `console.log(await holdpoint.wrap("purge_bucket", () => "Purged.")({ bucket: "logs" }));`;
  const run = async (call) => {
    const running = start(call);
    const hold = await answer();
    expect(await running).toEqual({ code: 0, stdout: "Purged.\n", stderr: "" });
    return [hold, (await detailOf(t, hold)).result?.status, journalled(laptop).length];
  };

  expect((await run(purge)).slice(1)).toEqual(["succeeded", 0]);
  isSilent = true;
  const [unanswered, ...afterSilence] = await run(purge);
  expect(afterSilence).toEqual([undefined, 1]);
  const [exited, ...afterExit] = await run(`${purge} process.exit(0);`);
  expect(afterExit).toEqual([undefined, 2]);

  isSilent = false;
  expect(await deliverJournal({ url, token: gate.secrets.gate_token })).toBeNull();
  for (const hold of [unanswered, exited]) {
    expect((await detailOf(t, hold)).result).toMatchObject({ output_sha256: sha256("Purged.") });
  }
  expect(journalled(laptop)).toEqual([]);
});

test("exec reports how its command ended, and hashes only output that went to a file", async () => {
  const env = { HOLDPOINT_URL: t.url, HOLDPOINT_TOKEN: gate.secrets.gate_token };
  const exec = async (words, redirect = "", meanwhile = async () => {}) => {
    const line = `exec "$0" "$@" ${redirect}`;
    const args = ["-c", line, process.execPath, CLIENT, "exec", "--hold", "Check", "--", ...words];
    const running = laptop.run("sh", args, { env });
    const hold = await answer();
    await meanwhile(running.child);
    const { code, stdout } = await running;
    const { status, exit_code, output_sha256 } = (await detailOf(t, hold)).result;
    expect(exit_code).toBe(code);
    return [status, code, stdout, output_sha256];
  };
  expect(await exec(["echo", "hi"])).toEqual(["succeeded", 0, "hi\n", null]);
  laptop.write("shop/log", "Earlier\n");
  const hash = process.platform === "linux" ? sha256("hi\n") : null;
  expect(await exec(["echo hi; exit 3"], ">> log")).toEqual(["failed", 3, "", hash]);
  expect(await exec(["no-such-program", "x"])).toEqual(["failed", 127, "", null]);
  expect(await exec(["true &"])).toEqual(["unknown", 0, "", null]);
  const stop = (child) => once(child.stdout, "data").then(() => child.kill("SIGTERM"));
  const waits = [process.execPath, "-e", "console.log(); setInterval(() => {}, 1000)"];
  expect(await exec(waits, "", stop)).toEqual(["interrupted", 143, "\n", null]);
});
