// Reads, exports and bytes, as the log grows.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { measureExport } from "./exports";
import { measureReads } from "./reads";
import { History } from "./support/history";
import { round } from "./support/load";
import { query } from "./support/postgres";
import { signIn, startServer } from "./support/server";

export async function install(size, DATABASE_URL) {
  const server = await startServer(DATABASE_URL ? { DATABASE_URL } : {});
  const history = Object.assign(new History(await signIn(server), server.url), {
    server,
    DATABASE_URL,
  });
  await history.growTo(size);
  return history;
}

/** A restart has the embedded database vacuumed, as autovacuum would have Postgres in time. */
export async function restart(history) {
  const { server } = history;
  await server.stop();
  history.server = await startServer({ ...server.settings, PORT: new URL(server.url).port });
  return history.server;
}

/**
 * The history came as fast as it could be written, so the search index is behind. Returns the
 * seconds that it took to catch up.
 */
export async function catchUp({ admin, DATABASE_URL }) {
  const began = performance.now();
  while ((await admin.get("/api/v1/log")).body.unindexed_entries > 1000) await pause(250);
  const seconds = round((performance.now() - began) / 1000);
  if (DATABASE_URL) await query(DATABASE_URL, "VACUUM ANALYZE");
  return seconds;
}

export async function bytesAnEntry({ DATABASE_URL, size, server }) {
  if (!DATABASE_URL) {
    return {
      all: round(
        (parseInt(
          execFileSync("du", ["-sk", join(server.settings.HOLDPOINT_DATA_DIR, "database/base")]),
        ) *
          1024) /
          size,
        0,
      ),
    };
  }
  const tables = await query(
    DATABASE_URL,
    "SELECT relname, pg_total_relation_size(relid)::float8 AS bytes FROM pg_stat_user_tables ORDER BY 2 DESC",
  );
  return {
    all: round(tables.reduce((sum, { bytes }) => sum + bytes, 0) / size, 0),
    ...Object.fromEntries(
      tables.slice(0, 5).map(({ relname, bytes }) => [relname, round(bytes / size, 0)]),
    ),
  };
}

/** With no `postgres`, on the embedded database. */
export async function measureScale(postgres, sizes) {
  const small = await install(10_000, await postgres?.createDatabase("small"));
  const large = await install(sizes[0], await postgres?.createDatabase("large"));
  const results = { exports: {} };
  for (const size of sizes) {
    await large.growTo(size);
    results.index_catch_up_seconds = await catchUp(large);
    if (size === sizes.at(-1)) {
      await catchUp(small);
      for (const history of [small, large]) await restart(history);
      results.bytes_an_entry = await bytesAnEntry(large);
      results.reads = await measureReads(small, large);
    }
    results.exports[size] = await measureExport(await restart(large), large);
  }
  await Promise.all([small.server.stop(), large.server.stop()]);
  return results;
}
