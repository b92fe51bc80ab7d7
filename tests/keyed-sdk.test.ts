// `ask` and `resume`, each on a client of its own, as another process would have.
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { Holdpoint } from "@/lib/agent/sdk";
import { projectRoot } from "@/lib/portal/config/project-root";
import { detailOf, typesOf } from "./support/callers";
import { publish } from "./support/engine";
import { Laptop } from "./support/laptop";
import { brokenLink, pendingHolds, standIn } from "./support/pending";
import { ADMIN, decide, startPortal } from "./support/portal";

const PURGE = { tool: "purge_bucket", input: { bucket: "logs" } };
const KEY = { key: "call-1" };

let t, gate, laptop;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
  laptop = new Laptop();
});
afterEach(() => laptop.close());

const client = (options, Client = Holdpoint) =>
  new Client({
    url: t.url,
    token: gate.secrets.gate_token,
    agent: { namespace: "ops", session: "s" },
    cwd: laptop.project,
    ...options,
  });
const answer = async (...decision) =>
  decide(t.admin, (await pendingHolds(t, gate))[0], ...decision);

test("asking never uses an approval, and resuming uses it once, from any folder", async () => {
  const asked = await client().ask(PURGE, { ...KEY, holdSeconds: 1e9 });
  expect(asked).toMatchObject({ mayRun: false, status: "pending", key: "call-1" });
  expect(asked.shortened).toContain("less than was asked");
  expect(await client().resume(PURGE, KEY)).toEqual(asked);
  const [hold] = await pendingHolds(t, gate);
  expect((await detailOf(t, hold)).action.place_is_bound).toBe(false);
  await decide(t.admin, hold, "approve", "They are stale");
  expect(await client().ask(PURGE, KEY)).toMatchObject({ mayRun: false, status: "ready" });

  const resumed = await Promise.all(
    [1, 2, 3].map(() => client({ cwd: laptop.home }).resume(PURGE, KEY)),
  );
  const [used, ...late] = resumed.toSorted((one, other) => other.mayRun - one.mayRun);
  expect(used).toMatchObject({ status: "approved", approvedBy: ADMIN.email, holdId: asked.holdId });
  expect(used.message).toContain("They are stale");
  const refused = { mayRun: false, message: expect.stringContaining("already used") };
  expect(late).toMatchObject([refused, refused]);
});

test("resume waits if told to, and giving up leaves the hold, until it is withdrawn", async () => {
  const controller = new AbortController();
  const given = client().resume(PURGE, { ...KEY, waitSeconds: 60, signal: controller.signal });
  await pendingHolds(t, gate);
  controller.abort();
  expect(await given).toMatchObject({ mayRun: false, status: "unanswered" });
  const waiting = client().resume(PURGE, { ...KEY, waitSeconds: 60 });
  await answer("deny", "Legal needs those");
  expect((await waiting).message).toContain(`${ADMIN.email} said: “Legal needs those”`);

  expect(await client().ask(PURGE, { key: "again" })).toMatchObject({ status: "denied" });

  const other = { ...PURGE, input: { bucket: "cache" } };
  const { holdId } = await client().ask(other, { key: "call-2" });
  await client().withdraw(holdId, "The order was cancelled.");
  expect((await client().resume(other, { key: "call-2" })).message).toMatch(/withdrawn.*cancelled/);
});

test("a command stays bound to its folder and its files", async () => {
  const call = { tool: "Bash", input: { command: "sh ./tidy.sh" }, holdReason: "A test" };
  laptop.write("shop/tidy.sh", "echo one\n");
  await client().ask(call, KEY);
  await answer("approve");
  const elsewhere = await client({ cwd: laptop.home }).resume(call, KEY);
  expect(elsewhere).toMatchObject({ status: "failed", message: expect.stringContaining("folder") });
  laptop.write("shop/tidy.sh", "echo two\n");
  expect((await client().resume(call, KEY)).message).toMatch(/file behind it has changed/);
  laptop.write("shop/tidy.sh", "echo one\n");
  expect((await client().resume(call, KEY)).status).toBe("approved");

  const waiting = client().resume(call, { key: "call-2", waitSeconds: 60 });
  await pendingHolds(t, gate);
  laptop.write("shop/tidy.sh", "echo two\n");
  await answer("approve");
  expect(await waiting).toMatchObject({
    mayRun: false,
    message: expect.stringContaining("tidy.sh changed"),
  });
  expect((await typesOf(t, gate)).filter((type) => type === "hold.spent")).toHaveLength(1);
});

test("a credential file is the same to another process, until it is changed", async () => {
  const call = {
    tool: "Bash",
    input: { command: "kubectl apply -f a.yaml" },
    holdReason: "A test",
  };
  laptop.write("shop/a.yaml", "kind: Secret\nstringData: { pin: '1234' }\n");
  const keys = [{ key: "same" }, { key: "changed" }];
  for (const key of keys) {
    await client().ask(call, key);
    await answer("approve");
  }
  // Each copy of the SDK has a secret of its own for hashing such files.
  const built = await import(join(projectRoot(), "dist/client/index.js"));
  expect((await client({}, built.Holdpoint).resume(call, keys[0])).status).toBe("approved");
  laptop.write("shop/a.yaml", "kind: Secret\nstringData: { pin: '4321' }\n");
  expect((await client().resume(call, keys[1])).message).toContain("file behind it has changed");
});

test("a tool that the policy likens to a built-in one can be resumed", async () => {
  await publish(t, { tools: [{ name: "runner", is: "like_bash" }] });
  const call = { tool: "runner", input: { command: "rm -r /srv/uploads" } };
  expect((await client().ask(call, KEY)).status).toBe("pending");
  await answer("approve");
  expect((await client().resume(call, KEY)).status).toBe("approved");
});

test("an outage never fails open, and a bad option is named", async () => {
  const cut = client({ url: await brokenLink(), fail: "open", environment: "production" });
  expect(await cut.resume(PURGE, KEY)).toMatchObject({ mayRun: false, status: "unreachable" });
  expect((await client().ask(PURGE)).message).toContain("key must be");
  expect((await client().resume(PURGE, { ...KEY, waitSeconds: -1 })).message).toContain(
    "waitSeconds must be",
  );
});

test.each([
  ["is not asked at all", 404, ["/v1/gate"]],
  ["has its hold withdrawn", 200, ["/v1/gate", "/v1/decide", "/v1/holds/h/withdraw"]],
])("an engine that ignores keys %s", async (_name, gateStatus, expected) => {
  const paths = [];
  const held = { decision: "require_approval", decision_id: "d", rule: "r", hold_id: "h" };
  const url = await standIn((request, response) => {
    paths.push(request.url);
    response.statusCode = request.url === "/v1/gate" ? gateStatus : 200;
    response.end(JSON.stringify({ ...held, gate: { id: "g" }, id: "h", status: "expired" }));
  });
  const { status, message } = await client({ url }).ask(PURGE, KEY);
  expect([status, message]).toEqual(["failed", expect.stringContaining("does not know keys")]);
  expect(paths).toEqual(expected);
});
