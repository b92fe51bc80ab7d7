import { afterAll, beforeAll, expect, test } from "vitest";
import { knownTime, SECOND } from "@/lib/core/base/time";
import { audit } from "./support/auditor";
import { holdRecord } from "./support/callers";
import { backUp } from "./support/database-owner";
import { checkEvents, mark, openSecondLog, refusal } from "./support/log";
import { ADMIN, decide, startPortal } from "./support/portal";

let t;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());

const acknowledge = (person = t.admin) =>
  person.post("/api/v1/log/acknowledge-restore", { reason: "Restored last night's backup" });
const write = () => t.admin.post("/api/v1/gates", { name: "a write" });
const markOn = ({ log }) => log.commit(async (commit) => mark(commit));
const BROKEN = refusal(503, "log_unverified", expect.stringContaining("restored from a backup"));

test("there is nothing to acknowledge on a whole log", async () => {
  expect(await acknowledge()).toMatchObject(refusal(409, "nothing_to_acknowledge"));
});

test("a restored database takes no writes, also after a restart, until an admin acknowledges it, which ends every live hold", async () => {
  const reviewerEmail = (await t.addMember("reviewer")).email;
  const gate = await t.addGate();
  const revived = await t.openHold(gate, holdRecord());
  const unspent = await t.openHold(gate, holdRecord());
  const denied = await t.openHold(gate, holdRecord());
  await decide(t.admin, unspent, "approve");
  await decide(t.admin, denied, "deny");
  const restore = await backUp(t);
  await decide(t.admin, revived, "deny");
  const abandoned = (await t.admin.get("/api/v1/log/checkpoint")).body;
  await restore();

  expect(await gate.push("/api/v1/holds", [holdRecord()])).toMatchObject(BROKEN);
  await t.close();
  t = await startPortal({ variables: t.variables });
  expect(await decide(t.admin, revived, "approve")).toMatchObject(BROKEN);
  expect(await t.bearer(gate.secrets.gate_token).get("/api/v1/holds/resolutions")).toMatchObject(
    BROKEN,
  );
  expect((await t.admin.get("/api/v1/status")).body.problem).toMatchObject({
    code: "log_unverified",
    can_acknowledge: true,
  });
  expect(await t.anyone.get("/readyz")).toMatchObject({
    status: 200,
    body: { status: "read_only" },
  });
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "broken" });
  expect(await acknowledge(await t.signIn(reviewerEmail))).toMatchObject(refusal(403, "forbidden"));
  expect(await t.admin.post("/api/v1/log/acknowledge-restore", { reason: " " })).toMatchObject(
    refusal(422, "invalid_request"),
  );

  const replies = await Promise.all([acknowledge(), acknowledge()]);
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect((await audit(t.admin)).slice(-3)).toMatchObject([
    {
      type: "log.restore_acknowledged",
      actor: { name: ADMIN.email },
      data: { abandoned_checkpoint: abandoned },
    },
    { type: "hold.withdrawn", data: { hold: revived.id, cause: "restore" } },
    { type: "hold.voided", data: { hold: unspent.id, cause: "restore" } },
  ]);
  expect(await decide(t.admin, revived, "approve")).toMatchObject(refusal(409, "hold_closed"));
  expect((await write()).status).toBe(201);
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" });
});

test("one acknowledgement frees every server, and does not cover a later restore", async () => {
  const second = await openSecondLog(t);
  for (let round = 0; round < 2; round += 1) {
    const restore = await backUp(t);
    await write();
    await markOn(second);
    await restore();
    await expect(markOn(second)).rejects.toMatchObject({ code: "log_unverified" });
    expect(await write()).toMatchObject(BROKEN);
    expect((await acknowledge()).status).toBe(200);
    await markOn(second);
  }
  await second.log.close();
});

test.each([1, 3])(
  "a restore is noticed after a server with no note has added %i entries to it",
  async (count) => {
    const restore = await backUp(t);
    await write();
    await restore();
    const second = await openSecondLog(t);
    for (let added = 0; added < count; added += 1) await markOn(second);
    await second.log.close();
    expect(await write()).toMatchObject(BROKEN);
    expect((await acknowledge()).status).toBe(200);
  },
);

test("after a restore onto a clock that is behind, an outcome still comes after every cursor that gates hold", async () => {
  const gate = await t.addGate();
  const hold = await t.openHold(gate, holdRecord({ expires_ts: null }));
  const restore = await backUp(t);
  await t.portal.log.commit(async (commit) => {
    commit.tip.lastTime += 3600n * SECOND;
    mark(commit);
  });
  await decide(t.admin, hold, "deny");
  const [{ resolved_ts: cursor }] = await gate.feed();
  await restore();
  await acknowledge();
  expect(await gate.feed({ since: cursor })).toMatchObject([
    { hold_id: hold.hold_id, decision: "expired" },
  ]);
  expect(knownTime((await audit(t.admin)).at(-2).time)).toBe(knownTime(cursor) + 1n);
});
