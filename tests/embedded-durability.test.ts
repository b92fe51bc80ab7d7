import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { projectRoot } from "@/lib/portal/config/project-root";
import { startEmbeddedDatabase } from "@/lib/portal/db/embedded-database";
import { evidenceRecord, said } from "./support/callers";
import { migratedInstallation, postgresUrl, scratchFolder } from "./support/installation";
import { startPortal } from "./support/portal";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** Databases that start after this run on a disk that the test can watch and break. */
function watchDisk() {
  const folder = scratchFolder();
  const events = join(folder, "events");
  vi.stubEnv("WATCHED_DISK", folder);
  vi.stubEnv("NODE_OPTIONS", `--import ${new URL("support/watched-disk.mjs", import.meta.url)}`);
  return {
    become: (condition) => writeFileSync(join(folder, condition), ""),
    takeEvents() {
      const taken = readFileSync(events, "utf8").trim().replaceAll("\n", " ");
      writeFileSync(events, "");
      return taken;
    },
  };
}

async function connect(config) {
  const client = new pg.Client(config).on("error", () => {});
  await client.connect();
  return client;
}

describe.skipIf(postgresUrl)("the embedded database", () => {
  test("syncs each write before it is acknowledged, and acknowledges none that it cannot sync", async () => {
    const disk = watchDisk();
    const output = vi.spyOn(console, "error").mockImplementation(() => {});
    const t = await startPortal({ timedWork: false });
    onTestFinished(t.close);
    const gate = await t.addGate();
    for (let count = 0; count < 5; count += 1) {
      disk.takeEvents();
      expect(said(await gate.evidence(evidenceRecord()))).toBe("200");
      const events = disk.takeEvents();
      expect(events).toContain("write sync committed");
      expect(events).not.toContain("write committed");
    }

    disk.become("broken");
    expect(said(await gate.evidence(evidenceRecord()))).toMatch(/^503 unavailable/);
    expect((await t.anyone.get("/readyz")).status).toBe(503);
    await expect.poll(() => output.mock.calls.join()).toContain("cannot go on: could not fsync");
  });

  test("ends, and says why, when a full disk stops a new WAL file; the next start has every commit", async () => {
    const { HOLDPOINT_DATA_DIR: folder } = await migratedInstallation();
    const output = vi.spyOn(console, "error").mockImplementation(() => {});
    watchDisk().become("full");
    const lost = vi.fn();
    const first = await startEmbeddedDatabase(folder, lost);
    onTestFinished(first.stop);
    const client = await connect(first.pool);
    await client.query("CREATE TABLE kept AS SELECT 'acknowledged' AS word");
    await client.query("SELECT pg_switch_wal()");
    await expect(client.query("INSERT INTO kept VALUES ('refused')")).rejects.toThrow();
    await expect.poll(() => lost).toHaveBeenCalledOnce();
    expect(output.mock.calls.join()).toMatch(/cannot go on: .*No space left on device/);

    vi.unstubAllEnvs();
    const second = await startEmbeddedDatabase(folder, lost);
    onTestFinished(second.stop);
    const again = await connect(second.pool);
    await again.query("INSERT INTO kept VALUES ('later')");
    const { rows } = await again.query("SELECT word FROM kept ORDER BY word");
    expect(rows).toEqual([{ word: "acknowledged" }, { word: "later" }]);
  });

  test("gives up the data folder when its server has gone, even in the middle of an endless query", async () => {
    const { HOLDPOINT_DATA_DIR: folder } = await migratedInstallation();
    const script = `
      const child = require("node:child_process").fork(process.argv[1], { execArgv: [] });
      child.on("message", (report) => console.log(JSON.stringify({ ...report, pid: child.pid })));`;
    const program = join(projectRoot(), "dist/embedded-child.js");
    const server = spawn(process.execPath, ["-e", script, program], { cwd: folder });
    const { socketFolder, pid } = JSON.parse((await once(server.stdout, "data"))[0]);
    let hasEnded = false;
    onTestFinished(() => {
      if (!hasEnded) process.kill(pid, "SIGKILL");
      rmSync(socketFolder, { recursive: true, force: true });
    });
    const client = await connect({ host: socketFolder, port: 5432, user: "postgres", ssl: false });
    const endless = client.query("DO $$ BEGIN RAISE NOTICE 'begun'; LOOP END LOOP; END $$");
    await once(client, "notice");
    server.kill("SIGTERM");
    await expect(endless).rejects.toThrow("Connection terminated");
    hasEnded = true;
    await (await startEmbeddedDatabase(folder, () => {})).stop();
  });
});
