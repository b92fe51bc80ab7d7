import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { backupOf, restoreTo } from "./support/backups";
import { Caller, holdRecord, TestGate } from "./support/callers";
import { answer, held } from "./support/engine";
import { connectAgent, envelope } from "./support/envelopes";
import { askForExport, exportItem } from "./support/exports";
import { newInstallation, newPostgresDatabase, postgresUrl } from "./support/installation";
import { checkEvents, refusal } from "./support/log";
import { decide, PASSWORD, startPortal } from "./support/portal";

const CLOSED = refusal(503, "log_unverified", expect.stringContaining("has not yet acknowledged"));
const acknowledge = ({ admin }, body = {}) =>
  admin.post("/api/v1/log/acknowledge-restore", { reason: "The disk failed", ...body });
const callWith = async (caller, key) =>
  (await caller.post("/v1/calls", { tool: "refund", input: {}, session: "s", key })).body;

let old,
  file,
  gate,
  leakedGate,
  laterGate,
  leaver,
  agent,
  apiToken,
  invitation,
  oneTimeToken,
  spent,
  denied,
  building;

/** All that is used up or revoked here is so only after the backup. */
beforeAll(async () => {
  old = await startPortal({ timedWork: false });
  const { admin } = old;
  gate = await old.addGate();
  leakedGate = await old.addGate();
  leaver = await old.addMember("reviewer");
  agent = await connectAgent(gate, admin);
  apiToken = (await admin.post("/api/v1/me/tokens", { name: "Script", scopes: ["read"] })).body;
  invitation = (
    await admin.post("/api/v1/invitations", { email: "new@example.test", role: "admin" })
  ).body;
  oneTimeToken = (await admin.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body;
  spent = await held(old, gate);
  denied = await old.openHold(gate, holdRecord());
  await decide(admin, spent, "approve");
  await callWith(gate, "in the backup");
  building = await askForExport(old);
  file = await backupOf(old.variables);

  expect(await answer(gate, spent.again)).toMatch(/^allow/);
  await callWith(gate, "lost");
  await decide(admin, denied, "deny");
  for (const path of [
    `members/${leaver.id}/remove`,
    `gates/${leakedGate.id}/revoke`,
    `me/tokens/${apiToken.id}/revoke`,
  ]) {
    expect((await admin.post(`/api/v1/${path}`)).status).toBe(200);
  }
  await admin.post("/api/v1/log/rotate-key", { reason: "It leaked" });
  laterGate = await old.addGate();
  await old.close();
});
afterAll(() => old.close());

async function restored(variables, options) {
  await restoreTo(variables, file);
  const t = await startPortal({ variables, ...options });
  onTestFinished(t.close);
  return {
    ...t,
    at: (caller) =>
      caller instanceof TestGate
        ? new TestGate(t.url, caller.secrets)
        : new Caller(t.url, caller.headers),
  };
}

test("until it is acknowledged, no token is answered or turned away for good, and afterwards nothing revived works", async () => {
  const t = await restored(await newInstallation());
  const entries = await t.entries();
  for (const one of [gate, leakedGate, laterGate].map(t.at)) {
    expect(await one.holds(holdRecord())).toMatchObject(CLOSED);
    expect(await one.get("/api/v1/holds/resolutions")).toMatchObject(CLOSED);
    expect(await one.get(`/v1/holds/${spent.hold_id}`)).toMatchObject({
      status: 503,
      body: { error: "log_unverified" },
    });
    // A client that reads only the status could fail open on a 503.
    expect(await one.post("/v1/decide", spent.again)).toMatchObject({
      status: 500,
      body: { decision: "deny", reason: expect.stringContaining("restored") },
    });
  }
  vi.spyOn(t.portal.log, "problem").mockRejectedValueOnce(
    new Error("Connection terminated unexpectedly"),
  );
  expect(await t.at(gate).post("/v1/decide", spent.again)).toMatchObject({
    status: 500,
    body: { decision: "deny" },
  });
  expect(await callWith(t.at(gate), "in the backup")).toMatchObject({ error: "log_unverified" });
  expect(await t.bearer(oneTimeToken.token).post("/api/v1/agent/connect")).toMatchObject(CLOSED);
  expect(await t.anyone.post("/api/v1/agent/introspect", { token: "rfx_ac_newer" })).toMatchObject(
    CLOSED,
  );
  expect(await t.bearer(apiToken.token).get("/api/v1/inbox")).toMatchObject(CLOSED);
  expect((await t.bearer(apiToken.token).get("/api/v1/log/checkpoint")).status).toBe(200);
  expect((await t.at(leaver).get("/api/v1/inbox")).status).toBe(401);
  expect(await decide(t.admin, denied, "approve")).toMatchObject(CLOSED);
  expect((await t.admin.get("/api/v1/status")).body.problem).toMatchObject({
    can_acknowledge: true,
  });
  expect(await t.anyone.get("/readyz")).toMatchObject({
    status: 200,
    body: { status: "read_only" },
  });
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({
    status: "intact",
    size: entries.length,
  });

  const back = await t.signIn(leaver.email);
  expect(await acknowledge({ admin: back })).toMatchObject(refusal(403, "forbidden"));
  expect(await acknowledge(t, { revoke_gates: ["gate_unknown"] })).toMatchObject(
    refusal(404, "not_found"),
  );
  expect(await t.at(gate).holds(holdRecord())).toMatchObject(CLOSED);
  expect(await t.entries()).toEqual(entries);
  expect(await t.portal.db.attestation.findFirst()).toMatchObject({
    status: "building",
    attempts: 0,
  });

  expect(
    (await acknowledge(t, { remove_members: [leaver.id], revoke_gates: [leakedGate.id] })).status,
  ).toBe(200);
  expect((await t.entries())[entries.length]).toMatchObject({
    type: "log.restore_acknowledged",
    data: { abandoned_checkpoint: null },
  });
  expect(await answer(t.at(gate), spent.again)).toMatch(/^deny/);
  expect([
    await callWith(t.at(gate), "in the backup"),
    await callWith(t.at(gate), "lost"),
  ]).toMatchObject([
    { decision: "deny", reason: expect.stringContaining("cannot tell whether this call has run") },
    { decision: "require_approval", reason: expect.stringContaining("may already have been") },
  ]);
  expect(await decide(t.admin, denied, "approve")).toMatchObject(refusal(409, "hold_closed"));
  const revived = [
    back.get("/api/v1/inbox"),
    t.bearer(apiToken.token).get("/api/v1/inbox"),
    t.at(agent).post("/v1/decide", envelope()),
    t.at(leakedGate).holds(holdRecord()),
    t.bearer(oneTimeToken.token).post("/api/v1/agent/connect"),
  ];
  expect((await Promise.all(revived)).map(({ status }) => status)).toEqual([
    401, 401, 401, 401, 401,
  ]);
  expect(
    await t.anyone.post("/api/v1/invitations/accept", {
      token: invitation.token,
      password: PASSWORD,
    }),
  ).toMatchObject(refusal(410, "link_ended"));
  expect((await t.at(gate).holds(holdRecord())).status).toBe(200);
  expect(await acknowledge(t)).toMatchObject(refusal(409, "nothing_to_acknowledge"));
  await expect.poll(async () => (await exportItem(t, building)).status).toBe("ready");
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" });
});

test("in the old data folder, the loss is known and a retired key stays retired; tokens can be kept", async () => {
  const { HOLDPOINT_DATA_DIR } = old.variables;
  rmSync(join(HOLDPOINT_DATA_DIR, "database"), { recursive: true, force: true });
  const t = await restored(
    { HOLDPOINT_DATA_DIR, ...(postgresUrl && { DATABASE_URL: await newPostgresDatabase() }) },
    { timedWork: false },
  );
  const { length } = await t.entries();
  expect((await t.admin.get("/api/v1/status")).body.problem.detail).toMatch(
    new RegExp(`It has ${length} entries, and does not continue the \\d+`),
  );
  expect((await acknowledge(t, { keep_tokens: true })).status).toBe(200);
  expect((await t.entries()).slice(length, length + 2)).toMatchObject([
    { data: { abandoned_checkpoint: expect.any(String) } },
    { type: "log.key_rotated" },
  ]);
  expect((await t.bearer(apiToken.token).get("/api/v1/inbox")).status).toBe(200);
  expect(await answer(t.at(agent), envelope())).toMatch(/^allow/);
});
