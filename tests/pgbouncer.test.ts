import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { holdTopic } from "@/lib/portal/holds/hold-wakeups";
import { inTransaction } from "@/lib/portal/operations/backup/connect";
import { backupOf, settingsOf } from "./support/backups";
import { evidenceRecord, said } from "./support/callers";
import { answer, held } from "./support/engine";
import { newInstallation, onPostgres, postgresUrl } from "./support/installation";
import { checkEvents } from "./support/log";
import { hasPgBouncer, startPgBouncer } from "./support/pgbouncer";
import { decide, startPortal } from "./support/portal";

const SETTINGS = `
  current_setting('synchronous_commit') AS synchronous_commit,
  current_setting('statement_timeout') AS statement_timeout,
  current_setting('idle_in_transaction_session_timeout') AS idle_timeout,
  current_setting('transaction_isolation') AS isolation`;

/** Has every write to any table note the settings that it ran under. */
const NOTE_WRITES = `
  CREATE SCHEMA test;
  CREATE TABLE test.writes AS SELECT ''::text AS target, ${SETTINGS} WITH NO DATA;
  CREATE FUNCTION test.note() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN INSERT INTO test.writes SELECT TG_TABLE_NAME, ${SETTINGS}; RETURN NULL; END $$;
  DO $$ DECLARE name text; BEGIN
    FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
      EXECUTE format('CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON %I EXECUTE FUNCTION test.note()', name);
    END LOOP;
  END $$`;

describe.skipIf(!postgresUrl || !hasPgBouncer)("behind PgBouncer in transaction mode", () => {
  let directUrl, bouncer, variables, t, gate;
  const ask = async (sql) => (await onPostgres(sql, directUrl)).rows;

  beforeAll(async () => {
    const installation = await newInstallation();
    directUrl = installation.DATABASE_URL;
    const alter = `ALTER DATABASE ${new URL(directUrl).pathname.slice(1)} SET`;
    await ask(
      `${alter} synchronous_commit = off; ${alter} default_transaction_isolation = serializable`,
    );
    bouncer = await startPgBouncer(directUrl);
    variables = { ...installation, DATABASE_URL: bouncer.url };
    t = await startPortal({ variables, timedWork: false });
    gate = await t.addGate();
  });
  afterAll(async () => {
    await t?.close();
    await bouncer?.stop();
  });

  /** Holds all of the pooler's sessions at once, and runs `sql` in each. */
  async function inEverySession(sql) {
    const clients = Array.from({ length: 4 }, () => new pg.Client(bouncer.url));
    for (const client of clients) {
      await client.connect();
      await client.query("BEGIN");
    }
    const results = await Promise.all(clients.map((client) => client.query(sql)));
    for (const client of clients) {
      await client.query("COMMIT");
      await client.end();
    }
    return results.flatMap(({ rows }) => rows);
  }

  test("every write waits for the disk and has both time limits, in the log or not", async () => {
    await ask(NOTE_WRITES);
    await inEverySession("RESET ALL");
    const replies = await Promise.all(
      Array.from({ length: 20 }, () => gate.evidence(evidenceRecord())),
    );
    expect(new Set(replies.map(said))).toEqual(new Set(["200"]));
    const reviewer = await t.addMember("reviewer");
    const hold = await held(t, gate);
    expect(said(await decide(reviewer, hold, "approve"))).toBe("200");
    expect(await answer(gate, hold.again)).toBe("allow approved_resubmission");

    const targets = (await ask("SELECT DISTINCT target FROM test.writes")).map(
      ({ target }) => target,
    );
    expect(targets).toEqual(expect.arrayContaining(["log_entry", "hold", "session"]));
    const used =
      "SELECT DISTINCT synchronous_commit, statement_timeout, idle_timeout, isolation FROM test.writes";
    expect(await ask(used)).toEqual([
      {
        synchronous_commit: "on",
        statement_timeout: "1min",
        idle_timeout: "1min",
        isolation: "read committed",
      },
    ]);
    expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" });
  });

  test("a snapshot is still one moment", async () => {
    const rows = await t.portal.log.snapshot(({ db }) => db.$queryRaw`SHOW transaction_isolation`);
    expect(rows).toEqual([{ transaction_isolation: "repeatable read" }]);
  });

  test("a server wakes its waiters for a decision that was made on another", async () => {
    const second = await startPortal({ variables });
    onTestFinished(second.close);
    const wake = vi.spyOn(second.portal.wakeups, "wake");
    const hold = await held(t, gate);
    expect(said(await decide(t.admin, hold, "deny"))).toBe("200");
    await expect.poll(() => wake.mock.calls.flat()).toContain(holdTopic(gate.id, hold.hold_id));
  });

  test("no setting, statement, listener or lock stays in a session, even after a failed backup", async () => {
    await backupOf(variables);
    const failing = inTransaction(settingsOf(variables), "read", (client) =>
      client.query("SELECT 1 / 0"),
    );
    await expect(failing).rejects.toThrow("division by zero");
    const left = await inEverySession(`
      SELECT name FROM pg_settings WHERE source = 'session' AND name <> 'application_name' AND name NOT LIKE 'transaction%'
      UNION ALL SELECT name FROM pg_prepared_statements
      UNION ALL SELECT pg_listening_channels()
      UNION ALL SELECT mode FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()`);
    expect(left).toEqual([]);
    expect(bouncer.output.filter((line) => /WARNING|not linked/.test(line))).toEqual([]);
  });
});
