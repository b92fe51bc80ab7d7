import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import {
  evidenceOf,
  evidenceRecord,
  holdRecord,
  inSeconds,
  said,
  withCommand,
} from "./support/callers";
import { ADMIN, decide, startPortal } from "./support/portal";

let t, gate;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
});

const list = (name, query = {}) =>
  t.admin.get(`/api/v1/${name}?${new URLSearchParams({ gate: gate.id, ...query })}`);
const holdIds = async (query) =>
  (await list("inbox", query)).body.items.map((item) => item.hold_id);
const decisionIds = async (query) =>
  (await list("decisions", query)).body.items.map((item) => item.decision_id);

async function readAll(name, query, betweenPages = async () => {}) {
  const items = [];
  for (let cursor = ""; cursor !== null;) {
    const [{ body }] = await Promise.all([
      list(name, { ...query, cursor }),
      cursor && betweenPages(),
    ]);
    items.push(...body.items);
    cursor = body.next_cursor;
  }
  return items;
}

describe("the inbox", () => {
  test("lists pending holds by soonest deadline and closed ones by latest outcome, across pages", async () => {
    const soon = inSeconds(600);
    const deadlines = {
      never: null,
      later: inSeconds(900),
      soon,
      "also soon": soon,
      "also never": null,
    };
    await gate.holds(
      ...Object.entries(deadlines).map(([hold_id, expires_ts]) =>
        holdRecord({ hold_id, expires_ts }),
      ),
    );
    const pending = await readAll("inbox", { status: "pending", limit: 1 });
    expect(pending.map((hold) => hold.hold_id)).toEqual([
      "soon",
      "also soon",
      "later",
      "never",
      "also never",
    ]);
    await decide(t.admin, pending[0], "deny", "Wrong bucket");
    await decide(t.admin, pending[3], "approve", "Backed up");
    expect(await readAll("inbox", { status: "closed", limit: 1 })).toMatchObject([
      {
        hold_id: "never",
        status: "approved",
        decided_by: ADMIN.email,
        reason: "Backed up",
        closed_at: expect.any(String),
      },
      { hold_id: "soon", status: "denied", reason: "Wrong bucket" },
    ]);
    expect((await list("inbox", { status: "", q: "", limit: 5 })).body).toMatchObject({
      items: { length: 5 },
      next_cursor: null,
    });
  });

  test("is searched by every word, in any letter case, in ids, agent, system, rule, command and reason", async () => {
    const wanted = {
      hold_id: "wanted",
      decision_id: "d-4711",
      agent_id: "agent:builder",
      target_system: "Kubernetes",
      rule: "custom/night",
    };
    await gate.holds(
      holdRecord({ hold_id: "other" }),
      holdRecord({ hold_id: "command", ...withCommand("dropdb Kunden") }),
    );
    await decide(t.admin, await t.openHold(gate, holdRecord(wanted)), "deny", "Quarter close");
    for (const q of [
      "WANTED",
      "d-4711",
      "builder",
      "kubernetes",
      "night",
      "quarter",
      ADMIN.email,
      " night  builder ",
    ]) {
      expect(await holdIds({ q }), q).toEqual(["wanted"]);
    }
    expect(await holdIds({ q: "kunden dropdb" })).toEqual(["command"]);
    expect(await holdIds({ q: "builder dropdb" })).toEqual([]);
  });

  test("no spelling keeps a hold out of the production filter, and an unknown environment counts as the worst", async () => {
    const production = ["production", " PROD\t", "pro\u200bd", "ｌｉｖｅ", "eu-west"];
    await gate.holds(
      ...[...production, "Stage", "test"].map((name) =>
        holdRecord({ hold_id: name, target_environment: name }),
      ),
    );
    expect((await holdIds({ environment: "production" })).reverse()).toEqual(production);
    expect([
      await holdIds({ environment: "staging" }),
      await holdIds({ environment: "dev" }),
    ]).toEqual([["Stage"], ["test"]]);
  });

  test("offers a person their own latest reasons", async () => {
    const reviewer = await t.addMember("reviewer");
    const given = [
      [reviewer, "approve", "First"],
      [reviewer, "deny", "No"],
      [t.admin, "approve", "Not theirs"],
      [reviewer, "approve", "Second"],
      [reviewer, "approve", "First"],
    ];
    for (const [who, decision, reason] of given) {
      await decide(who, await t.openHold(gate, holdRecord()), decision, reason);
    }
    expect((await reviewer.get("/api/v1/me/reasons")).body).toEqual({
      approve: ["First", "Second"],
      deny: ["No"],
    });
  });
});

describe("the decisions", () => {
  test("are searched by id, agent, system, rule, verdict and command, and filtered by verdict", async () => {
    const action = { verb: "emit", target_environment: "dev", target_system: "Mailer" };
    await gate.evidence(
      evidenceRecord({
        decision_id: "wanted",
        verdict: "deny",
        rule: "custom/night",
        agent_id: "agent:builder",
        action,
      }),
      evidenceRecord({ decision_id: "command", ...withCommand("dropdb kunden") }),
    );
    for (const q of ["WANTED", "builder", "mailer", "night", "deny"]) {
      expect(await decisionIds({ q }), q).toEqual(["wanted"]);
    }
    expect(await decisionIds({ q: "dropdb" })).toEqual(["command"]);
    expect([
      await decisionIds({ verdict: "allow" }),
      await decisionIds({ verdict: "require_approval" }),
    ]).toEqual([["command"], []]);
  });

  test("are found by the command that their row shows, and by no other", async () => {
    const [named, unnamed, different] = ["named", "unnamed", "different"].map((decision_id) =>
      holdRecord({ decision_id, ...withCommand("dropdb kunden") }),
    );
    await gate.holds(named, unnamed, different);
    await gate.evidence(
      evidenceOf(named),
      evidenceOf(unnamed, {}, { hold: null }),
      evidenceOf(different, {}, { envelope_hash: "cd".repeat(32) }),
    );
    expect((await list("decisions")).body.items.map((item) => item.summary)).toEqual([
      null,
      "dropdb kunden",
      "dropdb kunden",
    ]);
    expect(await decisionIds({ q: "dropdb" })).toEqual(["unnamed", "named"]);
  });

  test("show a held action and its resubmission as one action, unless only the resubmission matches", async () => {
    const held = holdRecord({ decision_id: "first" });
    await gate.evidence(
      evidenceOf(held),
      evidenceRecord({
        decision_id: "again",
        hold: { hold_id: held.hold_id, parent_decision_id: "first", resolution: "approved" },
      }),
    );
    expect(await decisionIds()).toEqual(["again", "first"]);
    const { items } = (await list("decisions", { rows: "actions" })).body;
    expect(items).toMatchObject([
      {
        decision_id: "first",
        resubmissions: [{ decision_id: "again" }],
        claim: { resolution: "approved" },
      },
    ]);
    expect(await decisionIds({ rows: "actions", q: "again" })).toEqual(["again"]);
  });
});

describe.each([
  [
    "inbox",
    { status: "pending" },
    (...records) => gate.holds(...records.map((fields) => holdRecord(fields))),
  ],
  [
    "decisions",
    {},
    (...records) => gate.evidence(...records.map((fields) => evidenceRecord(fields))),
  ],
])("%s", (name, filter, push) => {
  test("%, _ and \\ in a search mean themselves", async () => {
    await push(
      ...["50%", "500", "a_z", "a-z", "c\\d", "it's"].map((decision_id) => ({ decision_id })),
    );
    for (const [q, id] of [
      ["%", "50%"],
      ["a_z", "a_z"],
      ["\\", "c\\d"],
      ["'", "it's"],
    ]) {
      expect((await list(name, { q })).body.items.map((item) => item.decision_id)).toEqual([id]);
    }
  });

  test("a bad query is 422 and names its parameter, and an unknown gate matches nothing", async () => {
    await push({ decision_id: "d" });
    for (const query of [
      { limit: 0 },
      { limit: "ten" },
      { cursor: "x" },
      { cursor: "9".repeat(30) },
      { q: "\0" },
      name === "inbox" ? { status: "open" } : { verdict: "held" },
    ]) {
      expect(said(await list(name, query))).toMatch(
        `422 invalid_request: ${Object.keys(query)[0]}`,
      );
    }
    expect((await list(name, { gate: "gate_unknown" })).body).toEqual({
      items: [],
      next_cursor: null,
    });
  });

  test("a thousand records with one timestamp, paged seven at a time during writes, each appear once", async () => {
    const time = inSeconds(3600);
    const record = (decision_id) =>
      name === "inbox"
        ? { decision_id, created_ts: time, expires_ts: time }
        : { decision_id, occurred_ts: time };
    const ids = Array.from({ length: 1000 }, (_, n) => `d-${n}`);
    await push(...ids.map(record));
    let page = 0;
    const write = async () => {
      page += 1;
      if (page % 10 === 0) await push(record(`new-${page}`));
    };
    const seen = (await readAll(name, { ...filter, limit: 7 }, write)).map(
      (item) => item.decision_id,
    );
    expect(seen.filter((id) => id.startsWith("d-")).sort()).toEqual(ids.sort());
    expect(new Set(seen).size).toBe(seen.length);
  });
});
