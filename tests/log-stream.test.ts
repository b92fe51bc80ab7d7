import { createHash } from "node:crypto";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { channelBodyOf } from "@/app/app/notifications/channel-body";
import { withoutKey } from "@/lib/core/agents/shared/json-settings";
import { appendLeaf, rootOf } from "@/lib/core/crypto/merkle-tree";
import { withoutQuotedCommands } from "@/lib/portal/stream/withhold";
import { evidenceRecord, holdRecord, said, succeeded, withCommand } from "./support/callers";
import { backUp, dump, tamper } from "./support/database-owner";
import { held } from "./support/engine";
import { risky } from "./support/envelopes";
import { postgresUrl } from "./support/installation";
import { mark } from "./support/log";
import { METRICS, scrape } from "./support/metrics";
import { addChannel, addHook, NOTIFYING } from "./support/notified";
import { decide, startPortal } from "./support/portal";
import { startReceiver } from "./support/receiver";

const OPTIONS = {
  settings: { ...NOTIFYING.settings, ...METRICS },
  notifyTimes: { ...NOTIFYING.notifyTimes, retryUnitMs: 5 },
};

let t, gate;
beforeAll(async () => {
  t = await startPortal(OPTIONS);
  gate = await t.addGate();
});
afterAll(() => t.close());

const logRecordsOf = ({ json }) => json.resourceLogs[0].scopeLogs[0].logRecords;
const valueOf = ({ stringValue, intValue, arrayValue }) =>
  stringValue ?? arrayValue?.values.map(valueOf) ?? Number(intValue);
const recordsOf = (request) =>
  logRecordsOf(request).map(({ attributes, body, eventName, severityText }) => ({
    ...Object.fromEntries(
      attributes.map(({ key, value }) => [key.replace("holdpoint.", ""), valueOf(value)]),
    ),
    ...{ sentence: body.stringValue, type: eventName, severity: severityText },
  }));
const indexesOf = (records) => records.map(({ index }) => index);
const everyIndex = async () => indexesOf(await t.entries());
const append = (...names) =>
  t.portal.log.commit(async (commit) => names.map((name) => mark(commit, name)));

/** `stream.answer` may refuse a request. `stream.taken` has the records of all the others. */
async function addStream(fields = {}, answer = () => undefined) {
  const stream = { taken: [], answer };
  const receiver = await startReceiver(async (request) => {
    const refusal = await stream.answer(request);
    if (refusal === undefined) stream.taken.push(...recordsOf(request));
    return refusal ?? { body: "{}" };
  });
  onTestFinished(receiver.close);
  const url = new URL(receiver.url).origin;
  const channel = await addChannel(t, { type: "otlp", url, ...fields });
  const item = async () =>
    (await t.admin.get("/api/v1/channels")).body.items.find(({ id }) => id === channel.id);
  const progress = async () => (await item()).stream;
  const caughtUp = () => expect.poll(progress).toMatchObject({ lag_entries: 0, error: null });
  return Object.assign(stream, receiver, channel, { url, item, progress, caughtUp });
}

test("sends the whole log as OTLP, from which the receiver can rebuild the signed root", async () => {
  await decide(t.admin, await t.openHold(gate, holdRecord()), "deny");
  const stream = await addStream({ headers: "\uFEFFAuthorization: Bearer s3cret\r\n\r\n" });
  await stream.caughtUp();

  const entries = await t.entries();
  expect(indexesOf(stream.taken)).toEqual(indexesOf(entries));
  const [request] = stream.requests;
  expect(request).toMatchObject({
    path: "/v1/logs",
    headers: { authorization: "Bearer s3cret", "content-type": "application/json" },
  });
  expect(logRecordsOf(request)[0]).toMatchObject({
    timeUnixNano: `${Date.parse(entries[0].time)}${entries[0].time.slice(23, 26)}000`,
    severityNumber: 9,
    eventName: "log.created",
    attributes: expect.arrayContaining([{ key: "holdpoint.index", value: { intValue: "0" } }]),
  });
  expect(stream.taken.find(({ type }) => type === "hold.decided")).toMatchObject({
    severity: "WARN",
    verdict: "deny",
    sentence: expect.stringMatching(/^admin@example.test denied hold .*withheld/),
    withheld: ["data.reason"],
  });

  const tree = { size: 0, hashes: [] };
  for (const { index, hash, prev, entry, withheld } of stream.taken) {
    expect(prev).toBe(stream.taken[index - 1]?.hash ?? "0".repeat(64));
    if (!withheld) expect(createHash("sha256").update(`\0${entry}`).digest("hex")).toBe(hash);
    appendLeaf(tree, Buffer.from(hash, "hex"));
  }
  const [, size, root] = stream.taken.at(-1).checkpoint.split("\n");
  expect([Number(size), root]).toEqual([
    tree.size,
    Buffer.from(rootOf(tree.hashes)).toString("base64"),
  ]);

  const { records } = (await t.admin.get("/api/v1/log/records")).body;
  expect(stream.taken).toMatchObject(records.map((record) => withoutKey(record, "time")));
  expect(await stream.history()).toEqual([]);
  expect(JSON.stringify(await stream.item()) + (await dump(t))).not.toContain("s3cret");
});

test("quotes no command or task unless it opts in, and then masks secrets and keeps erasures", async () => {
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  const command = `GITHUB_TOKEN=${token} dropdb zebra`;
  const pushed = await t.openHold(gate, holdRecord({ ...withCommand(command), reason: "zebra" }));
  await t.openHold(gate, holdRecord({ verb: "dropdb zebra", rule: "never dropdb zebra" }));
  await succeeded(t.admin.post(`/api/v1/inbox/${pushed.id}/comments`, { comment: "Why zebra?" }));
  await decide(t.admin, pushed, "deny", "Not zebra");
  await held(t, gate, risky({ params: { command: "rm -r /srv/zebra" } }));
  const erased = await held(t, gate, risky({ params: { command: "rm -r /srv/okapi" } }));
  await succeeded(t.admin.post("/api/v1/erasures", { entry: erased.opened_index, reason: "Gone" }));
  const phrases = { blocked: [], needs_review: ["zebra"] };
  await succeeded(t.admin.post("/api/v1/task-settings/phrases", phrases));
  await succeeded(gate.post("/api/v1/tasks", { task: "Feed the zebra" }));

  const [plain, full] = [await addStream(), await addStream({ include_command: true })];
  await Promise.all([plain.caughtUp(), full.caughtUp()]);
  const quoting = plain.taken.filter((record) => /zebra|okapi/.test(JSON.stringify(record)));
  expect(quoting.map(({ type }) => type)).toEqual(["task_phrases.set"]);

  expect(full.taken.flatMap((record) => record.command ?? [])).toEqual([
    expect.stringMatching(/^GITHUB_TOKEN=\S+ dropdb zebra$/),
    "rm -r /srv/zebra",
    "Feed the zebra",
  ]);
  expect(full.taken[erased.opened_index].command_state).toBe("erased");
  expect(full.taken.filter(({ withheld }) => withheld)).toEqual([]);
  expect(JSON.stringify(full.taken)).not.toMatch(new RegExp(`${token}|okapi`));

  const later = { id: "a_1", why: "reboot", steps: [{ said: "rm -r x" }] };
  expect(withoutQuotedCommands("later.type", later)).toEqual({
    data: { id: "a_1", why: "[withheld]", steps: [{ said: "[withheld]" }] },
    withheld: ["data.why", "data.steps.said"],
  });
});

test("keeps its place through any failure and a restart, shows its lag, and holds up no other channel", async () => {
  const stream = await addStream({ start: "now" });
  await stream.caughtUp();
  expect(stream.taken.map(({ type }) => type)).toEqual(["channel.saved"]);
  const first = stream.taken[0].index;

  stream.answer = () => ({ status: 503 });
  const hook = await addHook(t);
  await gate.holds(holdRecord());
  await expect.poll(hook.history).toMatchObject([{ status: "sent" }]);
  for (const [reply, error] of [
    [(response) => response.destroy(), /cut/],
    [{ body: "<html>Sign in</html>" }, /not OTLP's/],
    [{ body: '{"partialSuccess":{"rejectedLogRecords":"1"}}' }, /rejected records/],
    [{ status: 401, body: "echo" }, /^The receiver answered 401 Unauthorized.$/],
    [{ status: 429, headers: { "Retry-After": "600" } }, /429/],
  ]) {
    stream.answer = () => reply;
    await t.portal.db.channel.update({ where: { id: stream.id }, data: { dueAt: 0n } });
    await expect.poll(async () => (await stream.progress()).error).toMatch(error);
  }
  const stuck = await stream.progress();
  expect(stuck).toMatchObject({ next_index: first + 1, lag_entries: 2 });
  expect(Date.parse(stuck.next_attempt_at) - Date.now()).toBeGreaterThan(500_000);
  const metrics = await scrape(t.url);
  expect(metrics[`holdpoint_stream_lag_entries{channel="${stream.id}"}`]).toBe(2);
  expect(metrics[`holdpoint_stream_lag_seconds{channel="${stream.id}"}`]).toBeGreaterThan(0);

  const { port } = new URL(t.url);
  await t.close();
  const settings = { ...OPTIONS.settings, PORT: port };
  t = await startPortal({ ...OPTIONS, settings, variables: t.variables });
  stream.answer = () => undefined;
  expect(await stream.test()).toEqual({ delivered: true, error: null });
  await stream.caughtUp();
  expect(indexesOf(stream.taken.filter(({ type }) => type !== "channel.test"))).toEqual(
    (await everyIndex()).slice(first),
  );
});

test.each([
  ["413", { status: 413 }],
  ["a 400 that says so", { status: 400, body: '{"message":"http: request body too large"}' }],
  ["a partial success", { body: '{"partial_success":{"rejected_log_records":1}}' }],
])(
  "splits a batch on %s, and stands in for the one entry that is never taken",
  async (_, reply) => {
    const stream = await addStream({ start: "now" }, ({ text }) =>
      text.length > 8000 ? reply : undefined,
    );
    const marks = await append(..."abcdefgh", "x".repeat(9000), ..."ijkl");
    await stream.caughtUp();
    expect(indexesOf(stream.taken)).toEqual((await everyIndex()).slice(-14));
    expect(stream.taken.filter(({ withheld }) => withheld)).toMatchObject([
      { index: Number(marks[8].index), hash: marks[8].hash, prev: marks[7].hash },
    ]);
  },
);

test("a new address gets the batch that was under way, and never the former host's token", async () => {
  const old = await addStream({ headers: "X-Key: one" });
  await old.caughtUp();
  const moved = await startReceiver();
  onTestFinished(moved.close);
  expect(said(await old.change({ url: moved.url }))).toMatch(/^422.*headers must be given again/);
  old.answer = async () => void (await old.change({ url: moved.url, headers: null }));
  const [{ index }] = await append("under way");
  await expect.poll(() => moved.requests.length).toBeGreaterThan(0);
  await old.caughtUp();
  const arrived = () => indexesOf(moved.requests.flatMap(recordsOf));
  expect(arrived()).toEqual((await everyIndex()).slice(Number(index)));
  expect(moved.requests[0].headers).not.toHaveProperty("x-key");

  moved.requests.length = 0;
  await old.change({ resend: true });
  await old.caughtUp();
  expect(arrived()).toEqual(await everyIndex());
});

test("its form keeps its secrets, and it takes no rule, nor any setting that is not for it", async () => {
  const stream = await addStream({ start: "now", headers: "X-Key: one" });
  const { items } = (await t.admin.get("/api/v1/channel-types")).body;
  const type = items.find((one) => one.type === "otlp");
  const asOpened = channelBodyOf(type, { name: "SIEM", url: "", headers: "" });
  expect(said(await stream.change({ ...asOpened, based_on: await stream.item() }))).toBe("200");
  await stream.caughtUp();
  expect(stream.requests.at(-1).headers["x-key"]).toBe("one");

  for (const [fields, cause] of [
    [{ catch_all: true }, /catch_all/],
    [{ daily_checkpoint: true }, /daily_checkpoint/],
    [{ start: "now" }, /only for a new channel/],
    [{ headers: "A: b\nBearer s3cret" }, /Name: value.*line 2\.?$/],
    [{ headers: "Content-Length: 1" }, /cannot set content-length/],
  ]) {
    expect(said(await stream.change(fields))).toMatch(cause);
  }
  const rule = { name: "To the stream", match: { gate: gate.id }, channels: [stream.id] };
  expect(said(await t.admin.post("/api/v1/approval-rules", rule))).toMatch(/^422.*a stream/);
});

test.skipIf(!postgresUrl)("of two servers, one sends at a time", async () => {
  const second = await startPortal({ ...OPTIONS, variables: t.variables });
  onTestFinished(second.close);
  // Each answer waits for a commit on the other server, which wakes that one's sender.
  let pushes = 5;
  const stream = await addStream({}, async () => {
    pushes -= 1;
    if (pushes >= 0) await second.portal.log.commit(async (commit) => mark(commit));
    if (pushes >= 0) await gate.evidence(evidenceRecord());
  });
  await expect.poll(() => pushes).toBeLessThan(0);
  await stream.caughtUp();
  expect(indexesOf(stream.taken)).toEqual(await everyIndex());
});

test("stops before an altered entry, and goes on once it is mended", async () => {
  const [, { index }] = await append("before", "honest", "after");
  const swap = (from, to) =>
    tamper(
      t,
      `UPDATE log_entry SET line = replace(line, '${from}', '${to}') WHERE index = ${index}`,
    );
  await swap("honest", "forged");
  const stream = await addStream();
  await expect.poll(stream.progress, { timeout: 20_000 }).toMatchObject({
    next_index: Number(index),
    error: expect.stringContaining(`Entry ${index} does not match`),
  });
  expect(said(await t.admin.get("/api/v1/log/records"))).toMatch(/^503/);
  await swap("forged", "honest");
  await stream.caughtUp();
  expect(indexesOf(stream.taken)).toEqual(await everyIndex());
  expect(stream.about("forged")).toEqual([]);
});

test("after a restore it sends the new history, and all again if its place is not in that", async () => {
  const stream = await addStream({ start: "now" });
  await stream.caughtUp();
  const where = { id: stream.id };
  await expect
    .poll(() => t.portal.db.channel.findUnique({ where }))
    .toMatchObject({ busyUntil: 0n });
  const restore = await backUp(t);
  const [lost] = await append("lost", "lost", "lost");
  await stream.caughtUp();
  const { cursor, lastHash } = await t.portal.db.channel.findUnique({ where });
  await restore();
  await succeeded(t.admin.post("/api/v1/log/acknowledge-restore", { reason: "A drill" }));
  await stream.caughtUp();
  expect(stream.taken.filter(({ index }) => index === Number(lost.index))).toMatchObject([
    { hash: lost.hash },
    { type: "log.restore_acknowledged", severity: "ERROR", prev: stream.taken[0].hash },
  ]);

  stream.taken.length = 0;
  await t.portal.db.channel.update({ where, data: { cursor, lastHash } });
  await append("on");
  await expect.poll(() => indexesOf(stream.taken)).toEqual(await everyIndex());
});
