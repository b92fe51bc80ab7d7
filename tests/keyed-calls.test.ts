import { createHash } from "node:crypto";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { Holdpoint } from "@/lib/agent/sdk/holdpoint";
import { eraseOldEnvelopes } from "@/lib/portal/operations/retention/retention-time";
import { detailOf, succeeded, typesOf } from "./support/callers";
import { shiftClocks } from "./support/clock";
import { dumpWithKey, tamper } from "./support/database-owner";
import { ask, publish } from "./support/engine";
import { connectAgent, risky } from "./support/envelopes";
import { checkEvents } from "./support/log";
import { ADMIN, decide, startPortal } from "./support/portal";

const DAY = 86_400;
const REFUND = { tool: "refund", input: { order: "A-17", amount: 40 }, session: "s", key: "k" };

let t, gate;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
});
beforeEach(async () => {
  gate = await t.addGate();
});
afterAll(() => t.close());

const call = (fields = {}, caller = gate) =>
  succeeded(caller.post("/v1/calls", { ...REFUND, ...fields }));
const stateOf = ({ decision, hold_status }) => `${decision} ${hold_status}`;
const itemOf = async ({ hold_id }) =>
  (await t.admin.get(`/api/v1/inbox?q=${hold_id}`)).body.items[0];
const settle = async (reply, decision = "approve", reason = "Checked") =>
  succeeded(decide(t.admin, await itemOf(reply), decision, reason));

test.each([
  ["a call", (spend) => call({ spend })],
  ["an envelope", (spend) => ask(gate, risky({ session: "s", meta: { key: "k", spend } }))],
])("%s with a key has one hold, is allowed once, and is then refused", async (_name, send) => {
  const first = await send();
  expect(stateOf(first)).toBe("require_approval pending");
  const opened = await typesOf(t, gate);
  expect(await send()).toEqual(first);
  await settle(first);
  const decided = { decided_by: `human:${ADMIN.email}`, decided_reason: "Checked" };
  expect(await send(false)).toEqual({ ...first, ...decided, hold_status: "approved" });
  expect(await typesOf(t, gate)).toEqual([...opened, "hold.decided"]);

  const about = { ...decided, hold_id: first.hold_id, hold_status: "consumed" };
  expect(await send()).toMatchObject({ ...about, decision: "allow" });
  const used = { ...about, decision: "deny", reason: expect.stringContaining("already used") };
  expect([await send(), await send(false)]).toMatchObject([used, used]);
});

test("the same call at once opens one hold, and is allowed once", async () => {
  const race = () => Promise.all(Array.from({ length: 8 }, () => call()));
  const asked = await race();
  expect(new Set(asked.map(({ hold_id }) => hold_id)).size).toBe(1);
  await settle(asked[0]);
  expect((await race()).map(stateOf).sort()).toEqual([
    "allow consumed",
    ...Array(7).fill("deny consumed"),
  ]);
});

test("a call is its tool, input, session and agent, and its key belongs to its credential", async () => {
  const send = (input, more = "") =>
    gate.request("POST", "/v1/calls", {
      body: `{"tool": "refund", "session": "s", "key": "k", "input": ${input}${more}}`,
    });
  const { body: first } = await send('{"a": 1, "account": 12345678901234567890}');
  const reordered = '{"account": 12345678901234567890, "a": 1}';
  const hinted = ', "wait": 5, "annotations": {"destructiveHint": true}';
  expect((await send(reordered, hinted)).body).toEqual(first);
  const others = [
    send('{"a": 1, "account": 12345678901234567891}'),
    send('{"a": 1, "account": 12345678901234567890, "__proto__": 1}'),
    ...['"tool": "pay"', '"session": "t"', '"agent": "bot"'].map((one) =>
      send(reordered, `, ${one}`),
    ),
    gate.post("/v1/decide", risky({ meta: { key: "k" } })),
  ];
  for (const reply of await Promise.all(others)) {
    expect(reply).toMatchObject({ status: 409, body: { error: "key_reused", decision: "deny" } });
  }
  const theirs = await call({}, await connectAgent(gate, t.admin));
  expect(theirs.hold_id).not.toBe(first.hold_id);
  expect((await itemOf(theirs)).asker).toBe("Admin's agent");

  // These hints change its price, and the log must still show the approved action as the one run.
  await settle(first);
  expect(stateOf((await send(reordered, ', "annotations": {}')).body)).toBe("allow consumed");
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" });
});

test("an envelope's key ignores its price, but its approval does not", async () => {
  const context = { priced_because: "It deletes a folder." };
  const sent = risky({ session: "s", context, meta: { key: "k", heartbeat: true } });
  const first = await ask(gate, sent);
  expect(await t.portal.db.waiter.count()).toBe(0);
  const meta = { key: "k", details_on_request: true };
  const repriced = { ...sent, meta, target: { ...sent.target, ref: "/elsewhere" } };
  expect(await ask(gate, repriced)).toEqual(first);
  await settle(first);
  const refused = await ask(gate, repriced);
  expect([stateOf(refused), refused.reason]).toEqual([
    "deny approved",
    expect.stringContaining("has changed since"),
  ]);
  expect(stateOf(await ask(gate, sent))).toBe("allow consumed");

  // Without a price, the target may be all that tells two actions apart.
  const plain = risky({ session: "s", meta: { key: "plain" } });
  await ask(gate, plain);
  const other = { ...plain, target: { ...plain.target, ref: "/elsewhere" } };
  expect((await gate.post("/v1/decide", other)).status).toBe(409);
});

test("a client that priced its hold as a built-in tool is asked to do so again", async () => {
  const plain = risky({ session: "s", meta: { key: "k", details_on_request: true } });
  const priced = { ...plain, context: { priced_as: "Bash" }, meta: { key: "k" } };
  await settle(await ask(gate, priced));
  expect(await gate.post("/v1/decide", plain)).toMatchObject({
    status: 428,
    body: { price_as: "Bash" },
  });
  expect(stateOf(await ask(gate, priced))).toBe("allow consumed");
});

test("a hold that ends says why, for ever, and no key can be read from the database", async () => {
  const open = (key) => call({ key, input: { order: key.slice(-6) } });
  const keys = ["denied", "pulled", "erased", "paused"].map((name) => `secret-${name}`);
  const [denied, withdrawn, erased, paused] = await Promise.all(keys.map(open));
  await ask(gate, risky({ meta: { key: "secret-enveloped" } }));
  await settle(denied, "deny", "Wrong order");
  await succeeded(gate.post(`/v1/holds/${withdrawn.hold_id}/withdraw`));
  await settle(erased);
  await open("secret-erased");
  const entry = (await itemOf(erased)).opened_index;
  await succeeded(t.admin.post("/api/v1/erasures", { entry, reason: "Asked for" }));
  await settle(paused);
  for (const path of ["pause", "resume"]) {
    await succeeded(t.admin.post(`/api/v1/${path}`, { gate: gate.id, reason: "A drill" }));
  }

  const replies = await Promise.all(keys.map(open));
  expect(replies.map((reply) => `${stateOf(reply)}: ${reply.reason}`)).toEqual([
    `deny rejected: ${ADMIN.email} denied this call: Wrong order`,
    expect.stringMatching(/^deny expired: This call's hold was withdrawn/),
    expect.stringMatching(/^deny consumed: .* already used/),
    expect.stringMatching(/^deny expired: .* cancelled\. Agents were paused\./),
  ]);
  const stored = await dumpWithKey(t);
  expect(stored).toContain("Wrong order");
  expect(stored).not.toContain("secret-");
  expect(stored).not.toContain(createHash("sha256").update(keys[0]).digest("hex"));
});

test("a passing refusal uses up neither the key nor its approval, and a revoked credential gets nothing", async () => {
  const agent = await connectAgent(gate, t.admin);
  const pause = { gate: gate.id, reason: "A drill" };
  await succeeded(t.admin.post("/api/v1/pause", pause));
  expect(stateOf(await call({}, agent))).toBe("deny undefined");
  await succeeded(t.admin.post("/api/v1/resume", pause));
  await settle(await call({}, agent));

  const rule = { id: "no_refunds", effect: "deny", when: "true", description: "Not today." };
  await publish(t, { rules: [rule] });
  expect(await call({}, agent)).toMatchObject({
    decision: "deny",
    rule: "custom/no_refunds",
    hold_status: "approved",
  });
  await publish(t, { rules: [] });
  expect(stateOf(await call({}, agent))).toBe("allow consumed");

  await settle(await call({ key: "next" }, agent));
  const { id } = await t.portal.db.agentCredential.findFirst({ where: { gateId: gate.id } });
  await succeeded(t.admin.post(`/api/v1/agents/${id}/revoke`));
  for (const spend of [false, true]) {
    expect((await agent.post("/v1/calls", { ...REFUND, key: "next", spend })).status).toBe(401);
  }
});

test("a key that is moved to an approved hold in the database releases nothing", async () => {
  const [approved, pending] = [await call({ key: "one" }), await call({ key: "two" })];
  await settle(approved);
  const [mine, theirs] = await Promise.all(
    [pending, approved].map(({ hold_id }) =>
      t.portal.db.hold.findFirst({ where: { holdId: hold_id } }),
    ),
  );
  const give = ({ id }, { keyHash, callHash }) =>
    `UPDATE hold SET key_hash = '${keyHash}', call_hash = '${callHash}' WHERE id = '${id}'`;
  await tamper(t, give(mine, { keyHash: "gone" }), give(theirs, mine));
  onTestFinished(() => tamper(t, give(theirs, theirs), give(mine, mine)));
  expect(await gate.post("/v1/calls", { ...REFUND, key: "two" })).toMatchObject({
    status: 500,
    body: { decision: "deny", error: "log_unverified" },
  });
  expect((await checkEvents(t.admin)).at(-1).status).toBe("broken");
});

test("a call is priced as the SDK prices it, but nothing unseen counts in its favour", async () => {
  gate = await t.addGate({ workstation: true });
  await publish(t, { tools: [{ name: "lookup", is: "only_reads" }] });
  const bash = (command) => ({ tool: "Bash", input: { command, cwd: "/home/ana/shop" } });
  const cases = [
    [bash("ls"), "allow"],
    [bash("rm -rf /"), "deny"],
    [bash("rm -rf node_modules"), "require_approval"],
    [bash("claude -p hello"), "require_approval"],
    ...["bash x.sh", "./x", "sh < x", ". x", "python3 x.py", "uv run x.py", "sudo node x"].map(
      (command) => [bash(command), "require_approval"],
    ),
    ...["bash -c ls", "/bin/ls", "node --version", "python3 -m pytest", "npm test"].map(
      (command) => [bash(command), "allow"],
    ),
    [{ ...bash("ls"), hold_reason: "To be sure" }, "require_approval"],
    [{ tool: "Read", agent: "claude-code", input: { file_path: "a.txt" } }, "allow"],
    [{ tool: "lookup" }, "allow"],
    [{ tool: "frobnicate", annotations: { readOnlyHint: true } }, "require_approval"],
    [{ tool: "mcp__crm__get_contact", input: {} }, "allow"],
    [{ tool: "mcp__crm__get_contact", annotations: { destructiveHint: true } }, "require_approval"],
  ];
  for (const [fields, decision] of cases) {
    expect((await call({ ...fields, key: null })).decision, JSON.stringify(fields)).toBe(decision);
  }

  const dropping = { tool: "Bash", input: { command: "psql -c 'drop table orders'" } };
  const held = await call({ ...dropping, key: null });
  expect(await call({ ...dropping, key: held.key })).toEqual(held);
  const agent = { namespace: "agent", session: "s" };
  const sdk = new Holdpoint({ url: t.url, token: "unused", environment: "production", agent });
  const { action, axes, target } = await sdk.envelopeOf(dropping);
  const { envelope } = await succeeded(gate.get(`/v1/holds/${held.hold_id}`));
  expect(envelope).toMatchObject({ action, axes, target, context: { confined: false } });
  expect(envelope.params).toEqual(dropping.input);
});

test("a reason is shown as the portal's own only if the portal priced the call", async () => {
  const claiming = (meta) => ask(gate, risky({ meta: { ...meta, priced_by: "portal" } }));
  const agent = await connectAgent(gate, t.admin);
  const replies = [
    await call({ agent: "python" }, agent),
    await claiming({ key: "other" }),
    await claiming({}),
  ];
  const holds = await Promise.all(replies.map(async (reply) => detailOf(t, await itemOf(reply))));
  expect(holds.map(({ action }) => action.priced_by)).toEqual(["portal", "client", "client"]);
  expect(holds[0].asker).toBe("Admin's Python agent");
});

test("a fault names its field, and an argument that cannot be stored goes as an excerpt", async () => {
  const nested = (levels) => (levels === 0 ? 1 : { a: nested(levels - 1) });
  const faults = [
    [{ tool: undefined }, "tool is required."],
    [{ input: "{}" }, "input must be an object."],
    [{ input: nested(32) }, "input is nested deeper than 31 levels."],
    [{ input: { command: "ls\0" } }, "input.command contains U+0000, which cannot be stored."],
    [{ input: { command: "a".repeat(2 ** 20) } }, /^input is larger than 1 MiB/],
    [{ session: "s".repeat(201) }, "session must be at most 200 characters long."],
    [{ agent: "a/b" }, "agent must not contain a slash."],
    [{ key: "" }, "key must not be empty."],
    [{ wait: -1 }, "wait must be at least 0."],
    [{ spend: "false" }, "spend must be a boolean."],
    [{ holdReason: "Why" }, "holdReason is not a known field."],
  ];
  for (const [fields, detail] of faults) {
    const { status, body } = await gate.post("/v1/calls", { ...REFUND, ...fields });
    expect([status, body.decision]).toEqual([400, "deny"]);
    expect(body.detail).toMatch(detail);
  }
  const { body } = await gate.post("/v1/decide", risky({ meta: { key: 7 } }));
  expect(body.detail).toBe("meta.key must be a string.");

  const input = { ...nested(31), bytes: "a\0b", long: "x".repeat(2 ** 21) };
  const longest = { input, session: "s".repeat(200), agent: "a".repeat(40) };
  await settle(await call(longest));
  expect(stateOf(await call(longest))).toBe("allow consumed");
});

// It comes last, since it leaves the log's time days ahead.
test("a hold lasts for days if the policy lets it, whatever the retention, and says if it is shorter", async () => {
  const short = await call({ key: "short", wait: 3 * DAY });
  expect(short.shortened).toEqual({
    asked_seconds: 3 * DAY,
    seconds: 4 * 3600,
    message: expect.stringContaining("lasts 4 h"),
  });
  expect((await call({ key: "short" })).shortened).toEqual(short.shortened);
  await publish(t, { hold_seconds: 7 * DAY });
  await succeeded(t.admin.post("/api/v1/retention", { days: 1 }));
  const [used, late] = await Promise.all(["k", "late"].map((key) => call({ key, wait: 3 * DAY })));
  expect(used.shortened).toBeUndefined();
  for (const reply of [used, late]) await settle(reply);

  shiftClocks(2.9 * DAY);
  await eraseOldEnvelopes(t.portal, new AbortController().signal);
  t.admin = await t.signIn(ADMIN.email);
  expect((await detailOf(t, await itemOf(short))).command_erased).toBe(true);
  expect(stateOf(await call())).toBe("allow consumed");
  expect((await call({ key: "short" })).reason).toMatch(/^Nobody approved this call before/);
  shiftClocks(3.1 * DAY);
  expect((await call({ key: "late" })).reason).toMatch(/not used before its deadline/);
});
