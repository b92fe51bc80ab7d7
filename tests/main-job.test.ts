import { afterAll, beforeAll, expect, test } from "vitest";
import { evidenceRecord, holdRecord, withCommand } from "./support/callers";
import { ADMIN, decide, startPortal } from "./support/portal";

let t;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());

test("a gate's hold reaches a person, and the signed decision reaches the gate", async () => {
  const gate = await t.addGate();
  const record = holdRecord(withCommand("rm -rf /srv/uploads"));
  const hold = await t.openHold(gate, record);
  expect((await t.admin.get("/api/v1/inbox?status=pending")).body.items).toEqual([hold]);
  expect((await t.admin.get(`/api/v1/inbox/${hold.id}`)).body.action.command).toEqual([
    { kind: "text", text: "rm -rf /srv/uploads" },
  ]);

  const waiting = gate.feed({ hold_id: record.hold_id, wait: 30 });
  expect(await decide(t.admin, hold, "approve", "Backed up")).toMatchObject({
    status: 200,
    body: { status: "approved" },
  });
  const [outcome] = await waiting;
  expect(outcome).toMatchObject({
    decision: "approve",
    reason: "Backed up",
    decided_by: { type: "human", id: ADMIN.email },
  });

  const receipt = (await t.admin.get(`/api/v1/log/entries/${outcome.log_index}/receipt`)).body;
  const entry = JSON.parse(Buffer.from(/^extra (.+)$/m.exec(receipt)[1], "base64"));
  expect(entry).toMatchObject({
    type: "hold.decided",
    time: outcome.resolved_ts,
    data: { digest: hold.digest, authentication: "password" },
  });

  const { decision_id, envelope_hash, hold_id } = record;
  await gate.push("/api/v1/evidence", [
    evidenceRecord({
      decision_id,
      envelope_hash,
      verdict: "require_approval",
      hold: { hold_id, resolution: "approved" },
    }),
  ]);
  expect((await t.admin.get("/api/v1/decisions?rows=actions&q=uploads")).body.items).toMatchObject([
    { decision_id, hold: { id: hold.id, status: "approved" } },
  ]);
  expect(
    JSON.parse((await t.admin.get("/api/v1/log/check")).body.trim().split("\n").at(-1)),
  ).toMatchObject({ status: "intact" });
});
