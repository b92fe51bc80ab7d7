import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { createHash } from "node:crypto";
import canonicalize from "canonicalize";
import { segmentsToText } from "@/lib/core/wording/segments";
import {
  detailOf,
  entriesOf,
  evidenceOf,
  evidenceRecord,
  holdRecord,
  inSeconds,
  said,
  typesOf,
  unique,
  withCommand,
} from "./support/callers";
import { storedEnvelopes } from "./support/database-owner";
import { ask, held } from "./support/engine";
import { BROAD, envelope, SYSTEMIC } from "./support/envelopes";
import { decide, startPortal } from "./support/portal";

let t, gate;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
});

const text = (value) => [{ kind: "text", text: value }];
const show = async (fields) => detailOf(t, await t.openHold(gate, holdRecord(fields)));

test("it says what will happen, where, why and for whom", async () => {
  const action = withCommand("rm -rf ./build", {
    agent: { id: "agent:test", session_id: "test:1", on_behalf_of: "dana" },
    target: { environment: "production", ref: "./build" },
    context: { command_preview: "rm -rf ./build", cwd: "/srv/app", explanation: "Cleaning up" },
  });
  expect(await show({ ...action, reason: "Broad delete" })).toMatchObject({
    sentence: "Delete ./build",
    undo: { kind: "irreversible" },
    reach: ["Broad reach"],
    agent_id: "agent:test",
    gate: { id: gate.id },
    gate_reason: "Broad delete",
    rule_words: expect.any(String),
    altered: null,
    action: {
      command: text("rm -rf ./build"),
      place: [{ name: "Folder", value: text("/srv/app") }],
      explanation: text("Cleaning up"),
      on_behalf_of: text("dana"),
    },
  });
});

test("a count that the gate wrote as a float still reaches the sentence", async () => {
  const hashed =
    '{"action":{"verb":"delete"},"magnitude":{"count":5000.0},"target":{"environment":"production"}}';
  const record = holdRecord({
    envelope: "ENVELOPE",
    envelope_hash: createHash("sha256").update(hashed).digest("hex"),
  });
  await gate.push(
    "/api/v1/holds",
    JSON.stringify([record]).replace(
      '"ENVELOPE"',
      hashed.replace("{", '{"agent":{"session_id":"s"},'),
    ),
  );
  const [hold] = (await t.admin.get(`/api/v1/inbox?gate=${gate.id}`)).body.items;
  expect((await detailOf(t, hold)).sentence).toBe("Delete 5,000 items in production");
});

test("with no envelope it claims neither a command nor that the action can be undone", async () => {
  const hold = await show({ rule: "custom/night" });
  expect(hold).toMatchObject({
    action: null,
    summary: null,
    undo: { kind: "unknown" },
    precedents: [],
    just_before: [],
  });
  expect(said(await t.admin.post(`/api/v1/inbox/${hold.id}/reveal`))).toMatch(/^404/);
});

test.each([
  ["reeflex.policy/irreversible_broad_prod", null, "irreversible"],
  ["reeflex.policy/irreversible_protected_asset_prod", "reversible", "irreversible"],
  ["custom/night", " Irreversible", "irreversible"],
  ["custom/night", "reversible", "reversible"],
  ["reeflex.policy/irreversible_unheard_of", null, "unknown"],
])(
  "the rule %s with the axis %j is %s, in the list and in the detail",
  async (rule, reversibility, kind) => {
    const item = await t.openHold(
      gate,
      holdRecord({ rule, ...(reversibility && withCommand("ls", { axes: { reversibility } })) }),
    );
    expect(item.irreversible).toBe(kind === "irreversible");
    expect(await detailOf(t, item)).toMatchObject({
      irreversible: item.irreversible,
      undo: { kind },
    });
  },
);

test("a long command and a long script arrive to their last character", async () => {
  for (const command of [
    `echo ${"word ".repeat(1000)}end`,
    Array.from({ length: 200 }, (_, n) => `echo ${n}`).join("\n"),
  ]) {
    expect((await show(withCommand(command))).action.command).toEqual(text(command));
  }
});

describe("hidden characters", () => {
  test("show as marks, and the stored bytes stay as sent", async () => {
    const action = withCommand(`ls \u202Egpj.sh\u200B \x1b[2K e\u0301${" ".repeat(200)}; rm -rf /`);
    const hold = await show(action);
    expect(hold.action.command.filter((segment) => segment.kind === "hidden")).toHaveLength(4);
    expect(hold.action.command.at(-1).text).toContain("; rm -rf /");
    expect(JSON.stringify([hold.action, hold.summary])).not.toMatch(/[\u202E\u200B]|\\u001b/);
    expect((await storedEnvelopes(t)).get(hold.opened_index).body).toBe(
      canonicalize(action.envelope),
    );
  });

  test("are marked in every sentence too, and stay as sent in the log", async () => {
    const { id, digest } = await show({ target_system: "db\u202Eved", verb: "zap\x1b[2K" });
    await decide(t.admin, { id, digest }, "deny", "No\u202E");
    const hold = await detailOf(t, { id });
    for (const { sentence } of [hold, ...hold.history]) expect(sentence).toContain("⟦U+202E⟧");
    expect(await entriesOf(t, gate)).toMatchObject([
      { data: { reported: { system: "db\u202Eved", verb: "zap\x1b[2K" } } },
      { data: { reason: "No\u202E" } },
    ]);
  });

  test("are not found in Arabic, Hebrew, Japanese or emoji", async () => {
    const command = "echo 'مرحبا שלום こんにちは 👩‍👩‍👧'";
    expect((await show(withCommand(command))).action.command).toEqual(text(command));
  });
});

describe("a likely secret", () => {
  const SECRET = ["hunter2", "Zq81"].join("");
  const leaky = () =>
    withCommand(`PGPASSWORD=${SECRET} dropdb app`, { params: { api_key: SECRET } });

  test("is in no reply, search result or entry until someone reveals it, which is logged", async () => {
    const record = holdRecord(leaky());
    const hold = await show(record);
    await gate.evidence(evidenceOf(record, {}, leaky()));
    const lists = async (q) =>
      Promise.all(
        ["inbox", "decisions"].map(
          async (name) => (await t.admin.get(`/api/v1/${name}?gate=${gate.id}&q=${q}`)).body.items,
        ),
      );
    expect(hold.action.masked).toBe(2);
    expect(await lists("dropdb")).toMatchObject([{ length: 1 }, { length: 1 }]);
    expect(await lists(SECRET)).toEqual([[], []]);

    const reviewer = await t.addMember("reviewer");
    expect((await reviewer.post(`/api/v1/inbox/${hold.id}/reveal`)).body).toMatchObject({
      masked: 0,
      command: text(`PGPASSWORD=${SECRET} dropdb app`),
    });
    const entries = await entriesOf(t, gate);
    expect(entries.at(-1)).toMatchObject({
      type: "hold.secrets_revealed",
      actor: { name: reviewer.email },
      data: { hold: hold.id },
    });
    expect(JSON.stringify([await detailOf(t, hold), await lists(""), entries])).not.toContain(
      SECRET,
    );
    expect(said(await decide(reviewer, hold, "approve"))).toBe("200");
  });

  test("is not revealed to an API token, which an agent could read", async () => {
    const hold = await show(leaky());
    const script = t.bearer(
      (await t.admin.post("/api/v1/me/tokens", { name: "script", scopes: ["read", "deny"] })).body
        .token,
    );
    expect(said(await script.post(`/api/v1/inbox/${hold.id}/reveal`))).toMatch(/^403/);
    expect(await typesOf(t, gate)).toEqual(["hold.opened"]);
  });

  test("never hides what the command would run", async () => {
    expect((await show(withCommand("PASSWORD=$(rm -rf /) ls"))).action.command).toEqual(
      text("PASSWORD=$(rm -rf /) ls"),
    );
  });
});

test.each([
  ["the record", { agent_id: "agent:test" }],
  ["only the envelope", withCommand("ls")],
])(
  "just before lists what the same agent did at the same gate, when %s names the agent",
  async (_where, fields) => {
    const hold = await show({ ...fields, decision_id: "itself" });
    const did = (decision_id, seconds, agent_id = "agent:test") =>
      evidenceRecord({ decision_id, agent_id, occurred_ts: inSeconds(seconds) });
    await gate.evidence(
      ...[3, 1, 6, 2, 5, 4].map((n) => did(`${n} back`, -600 * n)),
      did("itself", -300),
      did("after", 300),
      did("someone else", -300, "agent:other"),
    );
    await (await t.addGate()).evidence(did("elsewhere", -300));
    expect((await detailOf(t, hold)).just_before.map((item) => item.decision_id)).toEqual([
      "1 back",
      "2 back",
      "3 back",
      "4 back",
      "5 back",
    ]);
  },
);

test("just before finds a session's steps that arrived on either side, however long it went on", async () => {
  const did = (decision_id, seconds) =>
    evidenceRecord({ ...withCommand("ls"), decision_id, occurred_ts: inSeconds(seconds) });
  await gate.evidence(did("early", -600));
  const hold = await show(withCommand("ls"));
  await gate.evidence(did("late", -300));
  // Copied rows stand in for a long session, which would be slow to send.
  const { db } = t.portal;
  const step = await db.decision.findFirst({ where: { gateId: gate.id, decisionId: "late" } });
  await db.decision.createMany({
    data: Array.from({ length: 2100 }, (_, number) => ({
      ...step,
      decisionId: `copy ${number}`,
      entryIndex: 1_000_000n + BigInt(number),
      occurredAt: step.occurredAt + 600_000_000n,
    })),
  });
  const { just_before } = await detailOf(t, hold);
  await db.decision.deleteMany({ where: { entryIndex: { gte: 1_000_000 } } });
  expect(just_before.map((item) => item.decision_id)).toEqual(["late", "early"]);
});

test("just before gives a held action's command, and how its hold ended", async () => {
  const earlier = await t.openHold(gate, holdRecord(withCommand("dropdb app")));
  await decide(t.admin, earlier, "deny");
  await gate.evidence(
    evidenceOf(earlier, {}, { agent_id: "agent:test", occurred_ts: inSeconds(-60) }),
  );
  expect((await show(withCommand("ls"))).just_before).toMatchObject([
    { summary: "dropdb app", hold: { id: earlier.id, status: "denied" } },
  ]);
});

test("a transaction's sentence gives its amount, and the ends of even a very long target", async () => {
  const parts = {
    action: { verb: "transact" },
    target: { environment: "production", ref: `acct/${"x/".repeat(2000)}end` },
    params: { amount: 6400, currency: "EUR" },
  };
  expect((await show({ verb: "transact", ...withCommand("pay", parts) })).sentence).toMatch(
    /^Make a transaction of 6,400 EUR to “acct[x/]+…[x/]+end” in production$/,
  );
});

test("precedents are earlier decisions on the same command in the same place, which an equal envelope_hash is not", async () => {
  const action = (command = "make clean", cwd = "/srv/a", params = {}) =>
    withCommand(command, {
      params,
      context: { command_preview: command, cwd, ci_run: unique("run") },
    });
  const close = async (fields, decision, reason, at = gate) =>
    (await decide(t.admin, await t.openHold(at, holdRecord(fields)), decision, reason)).body;
  const first = await close(action(), "deny", "Not today");
  await close(action(), "approve", "Backed up");
  for (const other of [
    action("make destroy"),
    action("make clean", "/srv/b"),
    action("make clean", "/srv/a", { force: true }),
  ]) {
    await close(other, "approve", "Another action");
  }
  await close(action(), "approve", "Another gate", await t.addGate());
  await gate.holds(holdRecord(action()), holdRecord({ ...action(), expires_ts: inSeconds(-1) }));
  expect((await show(action())).precedents).toMatchObject([
    { status: "approved", reason: "Backed up" },
    { status: "denied", reason: "Not today" },
  ]);
  expect((await detailOf(t, first)).precedents).toEqual([]);
});

test("its history tells the portal's record from the gate's word, and each line has a receipt", async () => {
  const hold = await t.openHold(gate, holdRecord());
  await decide(t.admin, hold, "approve", "Backed up");
  await gate.evidence(evidenceOf(hold, { resolution: "approved" }));
  const { history } = await detailOf(t, hold);
  expect(history).toMatchObject([
    { type: "hold.opened", source: "gate", hash: hold.digest },
    { type: "hold.decided", source: "portal", sentence: expect.stringContaining("Backed up") },
    { type: "hold.spent", source: "gate" },
  ]);
  for (const { index, line } of history) {
    expect((await t.admin.get(`/api/v1/log/entries/${index}/receipt`)).body).toContain(
      Buffer.from(line).toString("base64"),
    );
  }
});

describe("a session", () => {
  const inSession = (command, session_id) =>
    withCommand(command, { agent: { id: "agent:test", session_id } });
  const did = (decision_id, seconds, session) =>
    evidenceRecord({
      ...(session && inSession(decision_id, session)),
      decision_id,
      agent_id: "agent:test",
      occurred_ts: inSeconds(seconds),
    });

  test("keeps other sessions' steps out of just before", async () => {
    const hold = await show(inSession("dropdb app", "ours"));
    await gate.evidence(
      did("backup", -900, "ours"),
      did("unknown", -600),
      ...[1, 2, 3, 4].map((n) => did(`other ${n}`, -100 * n, "theirs")),
    );
    expect((await detailOf(t, hold)).just_before).toMatchObject([
      { decision_id: "unknown", session: null },
      { decision_id: "backup", session: "ours" },
    ]);
  });

  test("lists its steps as they happened, and not as they arrived", async () => {
    await show({
      ...inSession("dropdb app", "ours"),
      decision_id: "drop",
      created_ts: inSeconds(-60),
    });
    await gate.evidence(did("restore", -30, "ours"), did("backup", -90, "ours"));
    const path = `/api/v1/gates/${gate.id}/agent-session/steps?session=ours&limit=2`;
    const first = (await t.admin.get(path)).body;
    const second = (await t.admin.get(`${path}&cursor=${first.next_cursor}`)).body;
    expect(
      [...first.items, ...second.items].map(({ decision, hold }) => (decision ?? hold).decision_id),
    ).toEqual(["backup", "drop", "restore"]);
  });

  test("is known to a decision from its pushed hold, as is the command", async () => {
    await gate.evidence(evidenceOf(await t.openHold(gate, holdRecord(inSession("ls", "ours")))));
    const [row] = (await t.admin.get(`/api/v1/decisions?gate=${gate.id}`)).body.items;
    expect(row.session).toBe("ours");
    const { body } = await t.admin.get(`/api/v1/decisions/${row.log_index}/command`);
    expect(body.command).toEqual(text("ls"));
  });
});

describe("a decision's row", () => {
  const find = async (q) =>
    (await t.admin.get(`/api/v1/decisions?${new URLSearchParams({ gate: gate.id, q })}`)).body
      .items;

  test("is found by a path past its summary's end, and opens to the whole masked command", async () => {
    const padding = "echo checking the service\n".repeat(100);
    const command = `${padding}PGPASSWORD=Zk82hQ0vLm4x psql -l\nrm -rf /var/lib/postgresql`;
    await ask(gate, envelope({ verb: "delete", ...SYSTEMIC, params: { command } }));
    const [row] = await find("/var/lib/postgresql");
    expect(row).toMatchObject({ verdict: "deny", summary: expect.stringMatching(/…$/) });
    const { body } = await t.admin.get(`/api/v1/decisions/${row.log_index}/command`);
    expect(segmentsToText(body.command)).toMatch(
      /masked.* psql -l\nrm -rf \/var\/lib\/postgresql$/,
    );
  });

  test.each([
    [
      "dana@example.test",
      { verb: "emit", ability: "mail/send_email", params: { to: "dana@example.test" } },
    ],
    [
      "A-88213",
      {
        ability: "shop/cancel_order",
        context: { tool: "mcp__shop__cancel_order" },
        params: { order_id: "A-88213" },
      },
    ],
  ])("is found by %s, which its headline names", async (word, fields) => {
    await ask(gate, envelope(fields));
    expect(await find(word)).toMatchObject([{ sentence: expect.stringContaining(word) }]);
  });

  test.each([
    [{ amount: -25, currency: "EUR" }, /(?<![-−])25 EUR/],
    [{ amount: 5, quantity: 1000, currency: "USD" }, /of 5 USD/],
  ])("heads %j as its hold does", async (params, misleading) => {
    const hold = await held(t, gate, envelope({ verb: "transact", ...BROAD, params }));
    const [row] = await find("");
    expect(row.sentence).toBe((await detailOf(t, hold)).sentence);
    expect(row.sentence).not.toMatch(misleading);
  });
});
