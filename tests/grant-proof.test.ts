// Grants as an auditor gets them: real bundles, and logs that the key's holder has rewritten.
import { createHash } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { verify } from "@/lib/audit/verify/verify";
import { appendLeaf, leafHash } from "@/lib/core/crypto/merkle-tree";
import { RULES } from "@/lib/core/protocol/base-pack";
import { PORTAL } from "@/lib/core/protocol/entries";
import { enrolPasskey } from "./support/authenticator";
import { asFile, joinLines, linesOf, resign, signerOf, zip } from "./support/bundles";
import { answer, held, policyFileOf } from "./support/engine";
import { BROAD, connectAgent, envelope } from "./support/envelopes";
import { exportNow, markAt } from "./support/exports";
import { forgeLog, parsedLines } from "./support/forged-log";
import { readCsv } from "./support/history";
import { checkEvents } from "./support/log";
import { startPortal } from "./support/portal";
import { addTeam } from "./support/team";

const OTHER_HASH = "cd".repeat(32);
const SECRET = `ghp_${"aB3dE5gH7j".repeat(3)}K9mN1p`;

let t, key, ana, bo, whole, later, grants;

const close = (params, ability = "crm/close_ticket") =>
  envelope({ ...BROAD, ability, session: "tickets", params });
const refund = (amount) =>
  envelope({
    ...BROAD,
    verb: "transact",
    ability: "shop/refund",
    session: "refunds",
    params: { amount, currency: "EUR" },
  });

async function approve(person, hold, grant, passkey) {
  const decision = { decision: "approve", reason: "Checked", grant };
  if (passkey) {
    const asked = { ...decision, digests: [hold.digest] };
    const { body } = await person.post("/api/v1/inbox-decisions/challenge", asked);
    decision.passkey = { nonce: body.nonce, ...passkey.sign(body.challenge) };
  }
  const path = `/api/v1/inbox/${hold.id}/decision`;
  const { status, body } = await person.post(path, { ...decision, digest: hold.digest });
  expect(status, body.detail).toBe(200);
  return body.grant;
}

async function use(caller, ...calls) {
  for (const call of calls) expect(await answer(caller, call)).toBe("allow granted");
}

/** Each `markAt` leaves an entry that a forger may replace. */
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
  key = (await t.admin.get("/api/v1/log/key")).body;
  ana = await t.addMember("reviewer");
  bo = await t.addMember("reviewer");
  const passkey = await enrolPasskey(ana);
  const teams = [await addTeam(t, ana, bo)];
  const gate = await t.addGate({ name: "support" });
  const agent = await connectAgent(gate, t.admin);
  const rule = { name: "Refunds", match: { verb: "transact" }, approvals: 2, teams };
  expect((await t.admin.post("/api/v1/approval-rules", rule)).status).toBe(201);

  const rules = [{ id: "ours", effect: "hold", description: "Ours", when: "true" }];
  const policy = { ...(await policyFileOf(t)), rules };
  expect((await t.admin.post("/api/v1/policy", { policy })).status).toBe(200);

  const payment = await held(t, agent, refund(10));
  await approve(ana, payment, { minutes: 60, uses: 5 }, passkey);
  await markAt(t);
  const refunds = await approve(bo, payment, { minutes: 30, uses: 9 });
  await markAt(t);
  await use(agent, refund(10), refund(2.5));
  const ticket = await held(t, agent, close({ id: 1 }));
  const tickets = await approve(ana, ticket, { minutes: 15, uses: 4 });
  await markAt(t);
  await use(agent, close({ id: 2 }), close({ id: 3, note: SECRET }));
  const merge = await held(t, agent, close({ id: 1 }, "crm/merge_tickets"));
  const merges = await approve(bo, merge, { minutes: 480 });
  await t.admin.post(`/api/v1/gates/${(await t.addGate()).id}/revoke`);
  whole = await exportNow(t);

  await markAt(t);
  const from = await markAt(t);
  await use(agent, refund(1), close({ id: 4 }), close({ id: 5 }));
  await bo.post(`/api/v1/grants/${merges.id}/revoke`, { reason: "=Not needed" });
  await t.admin.post("/api/v1/erasures", { entry: payment.opened_index, reason: "A name" });
  later = await exportNow(t, { from });
  grants = { refunds: refunds.id, tickets: tickets.id, merges: merges.id };
});
afterAll(() => t.close());

const check = (bundle, more) => verify({ input: asFile(bundle), keys: [key], ...more });

test("the report counts actions under a grant apart, and says how each was checked", async () => {
  const { report, files, findings } = whole;
  expect(report.holds).toMatchObject({ opened: 3, approved: 3 });
  expect(report.grants).toMatchObject({
    count: 3,
    given: 3,
    uses: { total: 4, recomputed: 3, as_logged: 1 },
  });
  const uses = readCsv(files["decisions.csv"]).filter(({ grant }) => grant);
  expect(uses.map(({ grant, grant_use, hold_id }) => [grant, grant_use, hold_id])).toEqual([
    [grants.refunds, "1", ""],
    [grants.refunds, "2", ""],
    [grants.tickets, "1", ""],
    [grants.tickets, "2", ""],
  ]);
  const flagged = findings.flatMap(({ entries }) => entries);
  expect(uses.filter(({ entry }) => flagged.includes(Number(entry)))).toEqual([]);
  expect(readCsv(files["grants.csv"])[0]).toMatchObject({
    givers: `${ana.email} ${bo.email}`,
    signed_by: ana.email,
    reach: "tool",
    uses_allowed: "5",
    money_moved: "12.5",
    end: "live",
  });
  expect(String(files["envelopes.jsonl"])).not.toContain(SECRET);

  const verdict = await check(whole.zip, { withReport: true });
  expect(verdict.detail).toContain("Grants allowed 4 actions that no person saw.");
  expect(verdict.checked.join()).toContain("(3 worked out again from the call, 1 compared as");
  expect(verdict.not_proved.join()).toContain("That 1 action under a grant had the scope");
  const text = verdict.report.join("\n");
  expect(text).toMatch(/Allowed\b\W+0\b[^]*Allowed under a grant, in place of a hold\W+4\b/);
  expect(text).toContain(`Given by ${ana.email} and ${bo.email}`);
});

test("a later period brings its grants, their earlier uses and their ends", async () => {
  expect(later.report.state_at_start.live_grants).toEqual(Object.values(grants));
  expect(later.report.state_at_end.live_grants).toEqual([]);
  expect(later.report.holds).toMatchObject({ opened: 0, approved: 0, reviewers: [] });
  expect(later.report.grants).toMatchObject({
    given: 0,
    uses: { total: 3, recomputed: 2, as_logged: 1 },
    first: [
      { uses: { before: 2, in_period: 1, recomputed: 0 }, end: { cause: "erasure" } },
      { uses: { before: 2, in_period: 2, recomputed: 2 }, end: { cause: "used_up" } },
      { uses: { in_period: 0 }, end: { cause: "revoked", by: bo.email, reason: "=Not needed" } },
    ],
  });
  expect(await check(later.zip, { after: asFile(whole.zip) })).toMatchObject({
    status: "verified",
  });
  const { commands } = (await t.admin.get(`/api/v1/attestations/${later.item.id}/report`)).body;
  expect(commands[grants.refunds].status).toBe("erased");
  expect(commands[grants.tickets].text).toContain("may call close_ticket with any arguments");

  const next = await exportNow(t, { from: later.item.to });
  expect(next.report.grants.count).toBe(0);
  expect((await check(next.zip, { after: asFile(later.zip) })).checked.at(-1)).toMatch(
    /^Its state/,
  );
});

const failure = (words) => ({ status: "failed", detail: expect.stringContaining(words) });
const checkChanged = async (changed) =>
  check(await zip(resign({ ...later.files, ...changed }, signerOf(t))));

test.each([
  ["the grant", ({ type }) => type === "grant.given", "no earlier entry gave"],
  ["its approval", ({ type }) => type === "hold.decided", "does not follow the approval"],
  ["its first use", ({ data }) => data.grant?.use === 1, "use 2 of a grant, but 0 come before"],
  ["its latest use", ({ data }) => data.grant?.use === 2, "leaves out entry"],
  ["what might have ended it", ({ type }) => type === "gate.rotated", "leaves out entry"],
])("a context without %s fails", async (_, isLeftOut, words) => {
  const context = parsedLines(later.files["context.jsonl"]);
  const entries = context.map(({ entry }) => JSON.parse(entry));
  const { index } = entries.find(isLeftOut);
  const others = (name, indexAt) =>
    joinLines(linesOf(later.files[name]).filter((line, at) => indexAt(line, at) !== index));
  const changed = {
    "context.jsonl": others("context.jsonl", (_line, at) => entries[at].index),
    "envelopes.jsonl": others("envelopes.jsonl", (line) => JSON.parse(line).index),
  };
  expect(await checkChanged(changed)).toMatchObject(failure(words));
});

test("entries that start after a grant which the period uses fail", async () => {
  const lines = linesOf(later.files["entries.jsonl"]);
  const { first_index, frontier } = JSON.parse(later.files["proof.json"]);
  const tree = { size: first_index, hashes: frontier.map((hash) => Buffer.from(hash, "base64")) };
  const start = later.report.scope.entries.first_index - first_index;
  for (const line of lines.splice(0, start - 1)) appendLeaf(tree, leafHash(line));
  const hashes = tree.hashes.map((hash) => Buffer.from(hash).toString("base64"));
  const changed = {
    "entries.jsonl": joinLines(lines),
    "proof.json": JSON.stringify({ first_index: tree.size, frontier: hashes }),
  };
  expect(await checkChanged(changed)).toMatchObject(failure("entries.jsonl starts after"));
});

/** The parts of the refunds' and the tickets' grants, for a forger to change. */
function partsOf(entries, envelopes) {
  const [refunds, tickets] = entries.filter(({ type }) => type === "grant.given");
  const parts = ({ index, data }) => ({
    given: data,
    decided: entries[index - 1].data,
    use: entries[index + 2].data,
    useTime: entries[index + 2].time,
    nextUse: entries[index + 3].data,
    /** Puts another entry between the grant and its first use. */
    before: (type, fields) => Object.assign(entries[index + 1], { type, data: fields }),
    /** Has its first use judged by a policy whose own rule differs so. */
    republish(change) {
      const { version, policy } = entries.findLast(({ type }) => type === "policy.published").data;
      const rules = [{ ...policy.rules[0], ...change }];
      this.before("policy.published", {
        version: version + 1,
        policy: { ...policy, rules },
        note: null,
      });
      this.use.policy = version + 1;
    },
    /** Seals another call for its first use, or for its hold. */
    reseal(change, at = index + 2) {
      const line = envelopes.find((one) => one.index === at);
      line.envelope = change(line.envelope);
      entries[at].data.envelope.commitment = createHash("sha256")
        .update(Buffer.from(line.salt, "base64"))
        .update(line.envelope)
        .digest("hex");
    },
    withhold(at) {
      envelopes[envelopes.findIndex((one) => one.index === at)] = { index: at, status: "withheld" };
    },
  });
  const first = (type) => entries.find((entry) => entry.type === type).data;
  return {
    ...parts(tickets),
    refunds: {
      ...parts(refunds),
      voted: first("hold.voted"),
      beforeApproval: (type, data) => Object.assign(entries[refunds.index - 2], { type, data }),
    },
    rule: first("approval_rule.saved").rule,
    passkey: { ...first("passkey.enrolled"), cause: "requested" },
    member: { id: ana.id, email: ana.email },
  };
}

const set = Object.assign;
const hoursOn = (time, hours) =>
  new Date(Date.parse(time) + hours * 3_600_000).toISOString().replace("Z", "000Z");
const ANY = { gate: [], environment: [], verb: [], system: [], rule: [], min_count: null };
const ENDED = "had ended";

const FORGERIES = {
  "a grant from another hold": [
    (f) => set(f.given, { hold: f.refunds.given.hold }),
    "does not follow the approval",
  ],
  "a grant from a denial": [
    (f) => set(f.decided, { decision: "deny", approvers: [] }),
    "does not follow the approval",
  ],
  "a grant given twice": [(f) => f.before("grant.given", f.given), "a second time"],
  "a grant that nobody gave": [(f) => delete f.decided.grant, "not every approver gave"],
  "a grant that one of two gave": [(f) => delete f.refunds.voted.grant, "not every approver gave"],
  "a wider reach than was given": [
    (f) => set(f.decided.grant, { reach: "command" }),
    "not every approver gave",
  ],
  "a giver left out": [(f) => f.refunds.given.givers.shift(), "other givers"],
  "a giver's passkey left out": [
    (f) => set(f.refunds.given.givers[0], { passkey: null }),
    "other givers",
  ],
  "a passkey removed before the grant": [
    (f) => f.refunds.beforeApproval("passkey.removed", f.passkey),
    "had been withdrawn",
  ],
  "terms that the passkey did not sign": [
    (f) => set(f.refunds.voted.grant, { uses: 9 }),
    "not the decision that its passkey signed",
  ],
  "terms changed in the signed statement": [
    (f) =>
      [f.refunds.voted, f.refunds.voted.passkey.signed].map(({ grant }) => set(grant, { uses: 9 })),
    "signature that does not verify",
  ],
  "the laxer approver's uses": [(f) => set(f.refunds.given, { uses: 9 }), "for more uses"],
  "the laxer approver's time": [
    (f) => set(f.refunds.given, { expires_at: hoursOn(f.refunds.given.expires_at, 0.4) }),
    "for longer than",
  ],
  "more money than was given": [
    (f) => set(f.refunds.given.money, { each: 11 }),
    "more money than an",
  ],
  "nine hours, which were given": [
    (f) => {
      f.decided.grant.minutes = 600;
      f.given.expires_at = hoursOn(f.useTime, 9);
    },
    "over 8 hours",
  ],
  "a grant for another session": [(f) => set(f.given, { session: "other" }), "than its hold's"],
  "a grant for a worse price": [(f) => set(f.given.action, { count: 2 }), "than its hold's"],
  "a grant of more rules": [(f) => f.given.rules.push(RULES.authority), "than its hold's"],
  "a grant of a budget": [(f) => f.given.budgets.push("objects"), "had not passed"],
  "a grant that a rule forbids": [
    (f) =>
      f.refunds.beforeApproval("approval_rule.saved", { rule: { ...f.rule, forbid_grants: true } }),
    "an approval rule forbids",
  ],
  "a grant for another call than was held": [
    (f) => f.reseal((text) => text.replace("close_ticket", "read_ticket"), f.given.opened),
    "another scope than its hold's call",
  ],
  "a use of no grant": [(f) => delete f.use.grant, "no earlier entry gave"],
  "a use under another rule": [(f) => set(f.use, { rule: RULES.otherwise }), "is no use of one"],
  "a use at its deadline": [(f) => set(f.given, { expires_at: f.useTime }), "after its time"],
  "one use too many": [(f) => set(f.given, { uses: 1 }), "more often than"],
  "a use counted twice": [(f) => set(f.nextUse.grant, { use: 1 }), "but 1 come before"],
  "another gate's use": [(f) => set(f.use, { gate: "gate_other" }), "of another gate"],
  "another credential's use": [(f) => set(f.use, { agent: null }), "of another gate"],
  "another session's use": [(f) => set(f.use, { session: "other" }), "of another gate"],
  "a withheld use with another hash": [
    (f) => set(f.nextUse.grant, { scope_hash: OTHER_HASH }),
    "for another scope",
  ],
  "another tool under the grant's hash": [
    (f) => f.reseal((text) => text.replace("close_ticket", "delete_customer")),
    "outside its scope",
  ],
  "a command under a tool's grant, whose hold is withheld": [
    (f) => {
      f.reseal((text) => text.replace('"id":2', '"command":"ls"'));
      f.withhold(f.given.opened);
    },
    "outside its scope",
  ],
  "a worse use": [(f) => set(f.use.action, { externality: "outbound" }), "a worse action"],
  "a use with a second verb": [(f) => set(f.use.matched_on, { other_verb: "emit" }), "for a verb"],
  "a use that another rule holds": [(f) => f.use.matched.push(RULES.requested), "did not lift"],
  "a use after its holding rule changed": [(f) => f.republish({ when: "1 < 2" }), "did not lift"],
  "a use that its rule now denies": [(f) => f.republish({ effect: "deny" }), "did not lift"],
  "a use past a budget": [(f) => set(f.use.used, { objects: 200 }), "past a budget"],
  "a use that a new approval rule covers": [
    (f) => f.before("approval_rule.saved", { rule: { ...f.rule, id: "rule_new", match: ANY } }),
    "an approval rule that it did not meet",
  ],
  "a use after its rule got stricter": [
    (f) => f.refunds.before("approval_rule.saved", { rule: { ...f.rule, require_passkey: true } }),
    "an approval rule that it did not meet",
  ],
  "money under a grant of none": [
    (f) => set(f.use, { charged: { amount: 1, currency: "EUR" } }),
    "moves more money",
  ],
  "too much money at once": [
    (f) => [set(f.refunds.use.charged, { amount: 11 }), set(f.refunds.use.grant, { moved: 11 })],
    "moves more money",
  ],
  "too much money in all": [(f) => set(f.refunds.given.money, { amount: 12 }), "moves more money"],
  "another currency": [(f) => set(f.refunds.use.charged, { currency: "USD" }), "moves more money"],
  "money not counted": [(f) => set(f.refunds.nextUse.grant, { moved: 10 }), "counts less"],
  "a use after a revocation": [
    (f) => f.before("grant.ended", { ...f.given, cause: "revoked", reason: null }),
    ENDED,
  ],
  "a use in a pause": [
    (f) => f.before("agents.paused", { gate: null, session: null, reason: "Drill" }),
    "during a pause",
  ],
  "a use after a restore": [
    (f) => f.before("log.restore_acknowledged", { abandoned_checkpoint: null, reason: "Disk" }),
    ENDED,
  ],
  "a use after its giver's demotion": [
    (f) => f.before("member.role_changed", { member: f.member, from: "reviewer", to: "auditor" }),
    ENDED,
  ],
  "a use after its giver left the team": [
    (f) => f.refunds.before("member.teams_changed", { member: f.member, from: ana.teams, to: [] }),
    ENDED,
  ],
  "a use after its passkey went": [(f) => f.refunds.before("passkey.removed", f.passkey), ENDED],
};

const checkForged = async (edit) =>
  check(await forgeLog(whole.files, signerOf(t), (...lines) => edit(partsOf(...lines))));

test("a log that is signed again unchanged verifies", async () => {
  expect(await checkForged(() => {})).toMatchObject({ status: "verified" });
});

test.each(Object.keys(FORGERIES))("a validly signed log fails for %s", async (name) => {
  const [edit, words] = FORGERIES[name];
  expect(await checkForged(edit)).toMatchObject(failure(words));
});

test("the portal's own check finds such a use too", async () => {
  const { data } = (await t.entries()).findLast((entry) => entry.data.grant?.use);
  const { index } = await t.portal.log.commit(async (commit) =>
    commit.append("decision.made", PORTAL, data),
  );
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({
    status: "broken",
    detail: `Entry ${index} uses a grant more often than it allows.`,
  });
});
