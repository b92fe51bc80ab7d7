import { expect, onTestFinished, test } from "vitest";
import { evidenceRecord, said } from "./support/callers";
import { tamper } from "./support/database-owner";
import { held } from "./support/engine";
import { connectAgent } from "./support/envelopes";
import { decide, startPortal } from "./support/portal";

const TABLES = ["gate", "session", "api_token", "agent_credential", "log_entry"];

test("while the database cannot write, every credential still reads, and none lives longer for it", async () => {
  const t = await startPortal({ timedWork: false });
  onTestFinished(t.close);
  const gate = await t.addGate();
  const agent = await connectAgent(gate, t.admin);
  const script = t.bearer(
    (await t.admin.post("/api/v1/me/tokens", { name: "script", scopes: ["read"] })).body.token,
  );
  const hold = await held(t, agent);
  await decide(t.admin, hold, "approve");
  await tamper(
    t,
    ...[
      "UPDATE gate SET last_polled_at = 1, last_heard_at = 1",
      "UPDATE session SET last_seen_at = 1",
      "UPDATE agent_credential SET last_used_at = 1",
    ],
    "CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$",
    ...TABLES.map(
      (table) => `CREATE TRIGGER fill BEFORE INSERT OR UPDATE ON ${table} EXECUTE FUNCTION fill()`,
    ),
  );
  const credentials = await t.portal.db.agentCredential.findMany();

  expect(await gate.feed()).toMatchObject([{ hold_id: hold.hold_id, decision: "approve" }]);
  expect((await agent.get(`/v1/holds/${hold.hold_id}`)).body.status).toBe("approved");
  for (const person of [t.admin, script]) {
    expect(said(await person.get("/api/v1/inbox"))).toBe("200");
  }
  expect(await t.portal.db.agentCredential.findMany()).toEqual(credentials);

  expect(said(await gate.evidence(evidenceRecord()))).toMatch(/^503 unavailable/);
  expect(said(await t.admin.post("/api/v1/gates", { name: "No room" }))).toMatch(
    /^503 unavailable/,
  );
  expect((await agent.post("/v1/decide", hold.again)).body.decision).toBe("deny");

  const readiness = async () => (await t.anyone.get("/readyz")).body.status;
  expect([await readiness(), await readiness()]).toEqual(["read_only", "read_only"]);
  const { problem } = (await t.admin.get("/api/v1/status")).body;
  expect(problem).toMatchObject({ code: "unavailable", can_acknowledge: false });

  const entries = await t.entries();
  await tamper(t, "DROP FUNCTION fill CASCADE");
  expect(await readiness()).toBe("ok");
  expect(await t.entries()).toEqual(entries);
  expect(said(await gate.evidence(evidenceRecord()))).toBe("200");
});
