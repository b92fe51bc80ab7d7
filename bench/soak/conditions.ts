// A wrong clock and a full disk, for the soak's own servers and database only.
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { query } from "../support/postgres";
import { scratchFolder } from "../support/server";
import { patiently } from "./waiting";

// A function in a schema that is searched before pg_catalog takes the place of Postgres's own.
const CLOCK = `
  CREATE SCHEMA soak;
  CREATE TABLE soak.conditions AS SELECT 0::float8 AS seconds_behind, 0::float8 AS failing_writes, 0::float8 AS failing_commits;
  CREATE FUNCTION soak.clock_timestamp() RETURNS timestamptz LANGUAGE sql
    AS 'SELECT pg_catalog.clock_timestamp() - make_interval(secs => seconds_behind) FROM soak.conditions';
  ALTER ROLE postgres SET search_path = public, soak, pg_catalog`;

const DISK = `
  CREATE FUNCTION soak.fill() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF random() < (SELECT CASE TG_LEVEL WHEN 'ROW' THEN failing_commits ELSE failing_writes END FROM soak.conditions) THEN
      RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device';
    END IF;
    RETURN NULL;
  END $$;
  CREATE CONSTRAINT TRIGGER soak_commit AFTER UPDATE ON log_head INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION soak.fill();
  DO $$ DECLARE name text; BEGIN
    FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
      EXECUTE format('CREATE TRIGGER soak_write BEFORE INSERT OR UPDATE ON public.%I EXECUTE FUNCTION soak.fill()', name);
    END LOOP;
  END $$`;

export class Conditions {
  file = join(scratchFolder(), "conditions.json");
  #ofServers = { secondsBehind: 0, isDiskFull: false };

  constructor(databaseUrl) {
    this.databaseUrl = databaseUrl;
  }

  /** Before the first server connects. */
  installClock() {
    return query(this.databaseUrl, CLOCK);
  }

  /** Once the tables exist. Timed work may make it the victim of a deadlock. */
  installDisk() {
    return patiently("Adding the disk's triggers", () =>
      query(this.databaseUrl, DISK).then(() => true),
    );
  }

  /** Both are seconds behind the true time. */
  async setClocks({ servers = 0, database = 0 }) {
    this.#tellServers({ secondsBehind: servers });
    await this.#tellDatabase("seconds_behind = $1", [database]);
  }

  /**
   * `writes` and `commits` are the shares of Postgres's that fail: on a nearly full disk, only
   * those that need a new page do.
   */
  async setDisks({ servers = false, writes = 0, commits = 0 }) {
    this.#tellServers({ isDiskFull: servers });
    await this.#tellDatabase("failing_writes = $1, failing_commits = $2", [writes, commits]);
  }

  #tellServers(change) {
    writeFileSync(`${this.file}.next`, JSON.stringify(Object.assign(this.#ofServers, change)));
    renameSync(`${this.file}.next`, this.file);
  }

  #tellDatabase(assignments, values) {
    return patiently("Changing the database's conditions", () =>
      query(this.databaseUrl, `UPDATE soak.conditions SET ${assignments}`, values),
    );
  }
}
