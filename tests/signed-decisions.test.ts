import { createHash } from "node:crypto";
import canonicalize from "canonicalize";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { VoteAudit } from "@/lib/core/approval-rules/vote-audit";
import { enrolPasskey } from "./support/authenticator";
import { entriesOf, holdRecord, said } from "./support/callers";
import { exportNow, verifyUnder } from "./support/exports";
import { decide, startPortal } from "./support/portal";
import { addRule, approveSigned, signDecision } from "./support/team";

let t, gate, ana, bo, anasKey, bosKey;

beforeAll(async () => {
  t = await startPortal({ timedWork: false });
  ana = await t.addMember("reviewer");
  bo = await t.addMember("reviewer");
  anasKey = await enrolPasskey(ana);
  bosKey = await enrolPasskey(bo, { algorithm: "RS256" });
});
beforeEach(async () => {
  gate = await t.addGate();
});
afterEach(() => vi.restoreAllMocks());
afterAll(() => t.close());

const open = () => t.openHold(gate, holdRecord());
const send = (person, hold, passkey, fields) =>
  person.post(`/api/v1/inbox/${hold.id}/decision`, {
    decision: "approve",
    reason: "Checked",
    digest: hold.digest,
    passkey,
    ...fields,
  });
const decideSet = (person, holds, fields) =>
  person.post("/api/v1/inbox-decisions", {
    decision: "approve",
    reason: "Checked",
    holds: holds.map(({ id, digest }) => ({ id, digest })),
    ...fields,
  });

test("where a rule needs a passkey, a session alone may deny but not approve", async () => {
  await addRule(t, gate, { require_passkey: true });
  const hold = await open();
  expect(said(await decide(ana, hold, "approve"))).toMatch(/^403 passkey_required/);
  expect((await t.admin.get(`/api/v1/inbox/${hold.id}`)).body.approval).toMatchObject({
    cannot_approve: expect.stringContaining("passkey"),
    cannot_deny: null,
  });
  expect((await approveSigned(ana, anasKey, hold)).body.status).toBe("approved");
  expect((await decide(ana, await open(), "deny")).status).toBe(200);
});

test("the challenge is the hash of the decision, as the format says", async () => {
  await approveSigned(ana, anasKey, await open());
  const { digest, passkey, authentication } = (await entriesOf(t, gate)).at(-1).data;
  const signed = {
    v: 1,
    origin: t.portal.log.keyring.origin,
    person: ana.id,
    decision: "approve",
    reason: "Checked",
    digests: [digest],
    nonce: passkey.signed.nonce,
  };
  expect([authentication, passkey.signed]).toEqual(["passkey", signed]);
  expect(JSON.parse(Buffer.from(passkey.client_data_json, "base64url")).challenge).toBe(
    createHash("sha256").update(canonicalize(signed)).digest("base64url"),
  );
});

test.each([
  ["another hold", async () => signDecision(ana, anasKey, [await open()])],
  ["a larger set", async (hold) => signDecision(ana, anasKey, [hold, await open()])],
  ["another reason", (hold) => signDecision(ana, anasKey, [hold], { reason: "Other" })],
  ["a denial", (hold) => signDecision(ana, anasKey, [hold], { decision: "deny" })],
  ["someone else's key", (hold) => signDecision(ana, bosKey, [hold])],
  ["someone else's decision", (hold) => signDecision(bo, bosKey, [hold])],
  ["another session", async (hold) => signDecision(await t.signIn(ana.email), anasKey, [hold])],
  [
    "another site",
    (hold) => signDecision(ana, anasKey, [hold], {}, { origin: "https://elsewhere.example.test" }),
  ],
  ["an enrolment", (hold) => signDecision(ana, anasKey, [hold], {}, { type: "webauthn.create" })],
  ["an unverified user", (hold) => signDecision(ana, anasKey, [hold], {}, { userVerified: false })],
  [
    "a made-up nonce",
    async (hold) => ({ ...(await signDecision(ana, anasKey, [hold])), nonce: "x" }),
  ],
  [
    "a challenge that has expired",
    async (hold) => {
      const signed = await signDecision(ana, anasKey, [hold]);
      vi.spyOn(Date, "now").mockReturnValue(Date.now() + 11 * 60_000);
      return signed;
    },
  ],
  [
    "a passkey that has been removed",
    async (hold) => {
      const lost = await enrolPasskey(ana);
      const signed = await signDecision(ana, lost, [hold]);
      expect((await ana.post(`/api/v1/me/passkeys/${lost.id}/remove`)).status).toBe(200);
      return signed;
    },
  ],
])("a signature for %s decides nothing", async (_, sign) => {
  const hold = await open();
  expect(said(await send(ana, hold, await sign(hold)))).toMatch(/^403 invalid_passkey/);
  expect(await gate.feed()).toEqual([]);
});

test("twenty-five holds are decided with one reason and one signature, each in its own entry, and a latecomer is left alone", async () => {
  await addRule(t, gate, { require_passkey: true });
  await gate.holds(...Array.from({ length: 25 }, () => holdRecord()));
  const { items: holds } = (await ana.get(`/api/v1/inbox?gate=${gate.id}`)).body;
  const passkey = await signDecision(ana, anasKey, holds);
  const late = await open();
  expect(said(await decideSet(ana, [...holds, late], { passkey }))).toMatch(/^403 invalid_passkey/);
  expect(
    (await decideSet(ana, holds, { passkey })).body.items.map(({ hold }) => hold.status),
  ).toEqual(Array(25).fill("approved"));
  const decided = (await entriesOf(t, gate)).filter(({ type }) => type === "hold.decided");
  expect([
    decided.map(({ data }) => data.digest),
    new Set(decided.map(({ data }) => data.passkey.signature)).size,
  ]).toEqual([holds.map(({ digest }) => digest), 1]);
  expect((await gate.feed()).map(({ hold_id }) => hold_id)).not.toContain(late.hold_id);
});

test("each hold of a set stands or falls alone", async () => {
  const good = await open();
  const denied = await open();
  const swapped = await open();
  await decide(bo, denied, "deny");
  const { items } = (
    await decideSet(ana, [
      denied,
      good,
      { ...swapped, digest: good.digest },
      { id: "hold_0", digest: "" },
    ])
  ).body;
  expect(items.map(({ hold, refusal }) => hold?.status ?? refusal.code)).toEqual([
    "hold_closed",
    "approved",
    "digest_mismatch",
    "not_found",
  ]);
  expect(said(await decideSet(ana, [swapped, swapped]))).toMatch(/^422.*twice/);
});

test("a bundle proves its signatures offline, also those by keys that were enrolled before its period", async () => {
  await addRule(t, gate, { require_passkey: true, approvals: 2 });
  const hold = await open();
  await approveSigned(ana, anasKey, hold);
  await approveSigned(bo, bosKey, hold);
  const { zip, report } = await exportNow(t, { from: hold.opened_at });
  expect(report.holds).toMatchObject({
    approved: 1,
    by_authentication: { passkey: 2, password: 0 },
  });
  expect(
    (await verifyUnder((await t.admin.get("/api/v1/log/key")).body, zip)).checked,
  ).toContainEqual(expect.stringContaining("Each passkey signature (2)"));
});

const lastVote = (change) => (entries) =>
  void change(entries.findLast(({ type }) => type === "hold.decided").data);
const without = (type) => (entries) =>
  void entries.splice(
    entries.findLastIndex(
      (entry) =>
        entry.type === type &&
        JSON.stringify(entry).includes(type === "hold.voted" ? ana.id : bo.id),
    ),
    1,
  );

test.each([
  [null, () => {}],
  [
    "is not the decision that its passkey signed",
    lastVote((data) => {
      data.reason = "Other";
    }),
  ],
  [
    "is not the decision that its passkey signed",
    lastVote((data) => {
      data.digest = "00";
    }),
  ],
  [
    "is not the decision that its passkey signed",
    lastVote((data) => {
      data.passkey.signed.origin = "other/log";
    }),
  ],
  [
    "has a passkey signature that does not verify",
    lastVote((data) => {
      data.reason = "Other";
      data.passkey.signed.reason = "Other";
    }),
  ],
  [
    "has a passkey signature that does not verify",
    lastVote((data) => {
      data.passkey.signature = bosKey.sign("other").signature;
    }),
  ],
  [
    "does not show as that person's",
    lastVote((data) => {
      data.passkey.credential = anasKey.credential;
    }),
  ],
  [
    "has no signature",
    lastVote((data) => {
      data.passkey = null;
    }),
  ],
  [
    "not authenticated as its hold's rules demand",
    lastVote((data) => Object.assign(data, { passkey: null, authentication: "password" })),
  ],
  ["names other approvers", lastVote((data) => data.approvers.pop())],
  [
    "lacked the approvals",
    lastVote((data) => Object.assign(data.person, { id: ana.id, email: ana.email })),
  ],
  ["does not show as that person's", without("passkey.enrolled")],
  ["does not show as entitled", without("member.joined")],
  [
    "under other approval rules",
    (entries) =>
      void entries.findLast(({ type }) => type === "hold.opened").data.approval_rules.pop(),
  ],
  ["lacked the approvals", without("hold.voted")],
])("whoever holds the log's key still cannot forge a quorum (%#): %s", async (objection, forge) => {
  await addRule(t, gate, { require_passkey: true, approvals: 2 });
  const earlier = (await t.entries()).filter(({ type }) => !type.startsWith("hold."));
  const hold = await open();
  await approveSigned(ana, anasKey, hold);
  await approveSigned(bo, bosKey, hold);
  const entries = [...earlier, ...(await entriesOf(t, gate))];
  forge(entries);
  const audit = new VoteAudit(t.portal.log.keyring.origin);
  let found = null;
  for (const entry of entries) found ??= await audit.take(entry);
  expect(found).toEqual(objection && expect.stringContaining(objection));
});
