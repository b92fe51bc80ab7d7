// What every type of channel must do. Each is set up as the page would, from its own description.
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { channelBodyOf } from "@/app/app/notifications/channel-body";
import { warnOfUnknownTypes } from "@/lib/portal/notify/read-channels";
import { knownTypes } from "@/lib/portal/notify/registry";
import { holdRecord, said, unique, withCommand } from "./support/callers";
import { startMailbox } from "./support/mailbox";
import { addChannel, addHook, NOTIFYING, settled } from "./support/notified";
import { startPortal } from "./support/portal";
import { pushSubscriber, startReceiver } from "./support/receiver";
import { addReporter } from "./support/reporter";
import { connected, SLACK_APP, startSlack } from "./support/slack";
import { addRule } from "./support/team";

const ECHO = "what the other side said";

let t, gate, types, slack;
beforeAll(async () => {
  slack = await startSlack();
  t = await startPortal({ ...NOTIFYING, slack });
  gate = await t.addGate();
  types = (await t.admin.get("/api/v1/channel-types")).body.items;
});
afterAll(() => t.close().then(slack.close));

const listed = async () => (await t.admin.get("/api/v1/channels")).body.items;
const fieldsOf = ({ form }) => form.rows.flatMap(({ fields }) => fields);

/** Fills in a type's form so that it leads to stand-ins, which take or refuse every message. */
async function addByForm(name, { isRefusing = false } = {}) {
  const type = types.find((one) => one.type === name);
  const receiver = await startReceiver(() => (isRefusing ? { status: 400, body: ECHO } : {}));
  onTestFinished(receiver.close);
  const mailbox = await startMailbox({
    allowInsecureAuth: true,
    onAuth: ({ username }, _, done) => done(null, { user: username }),
    onRcptTo: (_address, _session, done) => done(isRefusing ? new Error(ECHO) : null),
  });
  onTestFinished(mailbox.close);

  slack.messages = [];
  slack.interfere = (method) =>
    isRefusing && method === "chat.postMessage" ? { status: 400, reply: { error: ECHO } } : null;

  const typed = {};
  for (const { name, control, options, optional } of fieldsOf(type)) {
    if (optional) continue;
    const sample = control === "url" ? receiver.url : unique(`typed-${name}`);
    typed[name] = String(mailbox.channel[name] ?? SLACK_APP[name] ?? options?.[0].value ?? sample);
  }
  const channel = await addChannel(t, channelBodyOf(type, { ...typed, catch_all: "on" }));
  if (name === "slack_app") await connected(t, channel);
  const device = pushSubscriber(receiver.url);
  if (name === "push") await t.admin.post("/api/v1/me/devices", device.subscription);

  const textOf = (request) =>
    name === "push" ? JSON.stringify(device.decrypt(request)) : request.text;
  const arrived = () => [
    ...receiver.requests.map(textOf),
    ...mailbox.messages.map(({ text }) => text),
    ...slack.messages.map((message) => JSON.stringify(message)),
  ];
  const item = async () => (await listed()).find(({ id }) => id === channel.id);
  return { ...channel, type, typed, arrived, item };
}

// A stream gets no messages. tests/log-stream.test.ts covers it.
const messageTypes = knownTypes.filter((type) => type !== "otlp");

describe.each(messageTypes)("a channel of the type %s", (name) => {
  test("tells of a hold, without its command, and sends a checkpoint when asked", async () => {
    const channel = await addByForm(name);
    const hold = await t.openHold(gate, holdRecord(withCommand("dropdb payroll")));
    await settled(t);
    expect(channel.arrived()).toEqual([expect.stringContaining(hold.id)]);
    expect(channel.arrived()[0]).not.toContain("payroll");

    await channel.change({ daily_checkpoint: true });
    await expect.poll(channel.history).toMatchObject([
      { kind: "checkpoint", status: "sent" },
      { kind: "opened", status: "sent" },
    ]);
    expect(channel.arrived()).toHaveLength(2);
  });

  test("sends an alert, with its link", async () => {
    const channel = await addByForm(name);
    const { token, survey } = await addReporter(t, gate, "ana-laptop");
    await t.bearer(token).post("/api/v1/agent/survey", survey("removed"));
    await expect.poll(channel.history).toMatchObject([{ kind: "alert", status: "sent" }]);
    expect(channel.arrived()).toEqual([expect.stringMatching(/ana-laptop.*\/app\/agents\?q=/s)]);
  });

  test("shows no secret, and keeps each when its form is saved as it opened", async () => {
    const channel = await addByForm(name);
    const before = await channel.item();
    const seen = JSON.stringify([
      before,
      await t.entries(),
      await t.portal.db.$queryRaw`SELECT channel::text FROM channel`,
    ]);
    const opened = { name: before.name, catch_all: "on" };
    for (const field of fieldsOf(channel.type)) {
      if (field.secret && field.name in channel.typed) {
        expect(seen).not.toContain(channel.typed[field.name]);
      }
      opened[field.name] = String(before[name]?.[field.name] ?? "");
    }
    if (channel.secret) expect(seen).not.toContain(channel.secret);

    const saved = await channel.change({
      ...channelBodyOf(channel.type, opened),
      based_on: before,
    });
    expect(saved.body).toEqual({ id: channel.id, secret: null });
    expect(await channel.item()).toEqual(before);
    expect(await channel.test()).toEqual({ delivered: true, error: null });
    expect(channel.arrived()).toHaveLength(1);
  });

  test("names the status of a refusal, and quotes no reply", async () => {
    const channel = await addByForm(name, { isRefusing: true });
    const { delivered, error } = await channel.test();
    expect(delivered).toBe(false);
    expect(error).toMatch(/\b(400|550)\b/);
    expect(error).not.toContain(ECHO);
  });

  test("has a field in its form for each in the API, and words that the page can fill", async () => {
    const { type, item, secret } = await addByForm(name);
    const { paths } = (await t.admin.get("/api/v1/openapi.json")).body;
    const { oneOf } =
      paths["/api/v1/channels/{id}"].post.requestBody.content["application/json"].schema;
    const { properties } = oneOf.find((variant) => variant.properties.type.const === name);
    const ticked = Object.fromEntries(
      (type.form.change_options ?? []).map(({ name }) => [name, "on"]),
    );
    const sent = Object.keys(channelBodyOf(type, ticked));
    expect([...sent, "based_on"]).toEqual(expect.arrayContaining(Object.keys(properties)));

    const settings = ["destination", ...Object.keys((await item())[name] ?? {})];
    const blanksOf = (words = "") => [...words.matchAll(/\{(\w+)\}/g)].map(([, blank]) => blank);
    expect(settings).toEqual(expect.arrayContaining(blanksOf(type.words.address)));
    expect(["email"]).toEqual(expect.arrayContaining(blanksOf(type.words.tested)));
    expect(secret !== null).toBe("issued_secret" in type.words);
  });
});

test("a channel that only a later release knows is left alone, and silences no other", async () => {
  const later = await addHook(t, { catch_all: false });
  const catchAll = await addHook(t);
  await addRule(t, gate, { channels: [later.id] });
  const { db, orgId } = t.portal;
  const where = { id: later.id };
  const stored = await db.channel.update({ where, data: { type: "pigeon", checkpointAt: 1n } });
  onTestFinished(() => db.channel.delete({ where }));
  const waiting = await db.delivery.create({
    data: {
      id: unique("message"),
      orgId,
      channelId: later.id,
      channelName: "Loft",
      recipient: "",
      kind: "checkpoint",
      holds: [],
      status: "waiting",
      createdAt: 1n,
      dueAt: 1n,
    },
  });

  await gate.holds(holdRecord());
  await expect.poll(catchAll.history).toMatchObject([{ kind: "opened", status: "sent" }]);
  expect((await listed()).map(({ id }) => id)).toEqual([catchAll.id]);
  expect(said(await later.change({}))).toMatch(/^404/);
  expect(await db.channel.findUnique({ where })).toEqual(stored);
  expect(await db.delivery.findMany({ where: { channelId: later.id } })).toEqual([waiting]);

  const warn = vi.fn();
  await warnOfUnknownTypes({ ...t.portal, logger: { warn } });
  expect(warn.mock.calls).toEqual([
    [{ channel: later.id, type: "pigeon" }, expect.stringContaining("needs a newer release")],
  ]);
});
