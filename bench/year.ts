// As long a history as the machine can write in half an hour, from which to reckon a year's cost.
import { statSync } from "node:fs";
import { join } from "node:path";
import { inSeconds } from "../tests/support/callers";
import { measureExport, peakMemory, runMeasured } from "./exports";
import { measureReads } from "./reads";
import { bytesAnEntry, catchUp, install, restart } from "./scale";
import { drive, randomId, round } from "./support/load";
import { scratchFolder, signIn, startServer } from "./support/server";
import { addGate, decideRequest, requireIntact, requireOk } from "./support/work";

/** A day of a fleet that writes 50 million entries a year. */
const A_DAY = 137_000;
const STEP = 20_000;

export async function measureYear(postgres, isQuick) {
  const results = {};
  /** The whole takes an hour, so each figure is shown as it comes. */
  const note = (name, value) => {
    results[name] = value;
    console.error(name, JSON.stringify(value));
  };
  const small = await install(10_000, await postgres.createDatabase("young"));
  const large = await install(STEP, await postgres.createDatabase("year"));
  const end = performance.now() + (isQuick ? 0.2 : 30) * 60_000;
  while (performance.now() < end) await large.growTo(large.size + STEP);
  const from = new Date().toISOString();
  await large.growTo(large.size + (isQuick ? STEP : A_DAY));
  const day = { from, to: inSeconds(1) };
  note("entries", large.size);
  note("index_catch_up_seconds", await catchUp(large));
  note("bytes_an_entry", await bytesAnEntry(large));
  await catchUp(small);
  for (const history of [small, large]) await restart(history);
  note("reads", await measureReads(small, large));
  await small.server.stop();
  note("backup", await measureBackup(large.server));
  note("full_check", await measureCheck(await restart(large), large));
  note("export_of_a_day", await measureExport(await restart(large), large, day));
  await large.server.stop();
  note("bytes_an_engine_decision", await measureEngineBytes(postgres));
  return results;
}

/** The history is mostly pushed evidence. The engine keeps more, and a command every time. */
async function measureEngineBytes(postgres) {
  const DATABASE_URL = await postgres.createDatabase("engine");
  const server = await startServer({ DATABASE_URL, HOLDPOINT_GATE_RATE_LIMIT: "1000000" });
  const admin = await signIn(server);
  const token = (await addGate(admin, server.url)).secrets.gate_token;
  let size = 0;
  await drive(server.url, {
    connections: 32,
    seconds: 600,
    // A session's budget allows 200.
    next: () => size < 12_000 && decideRequest(token, `s${Math.floor(size++ / 100)}`),
    onReply: requireOk,
  });
  await catchUp({ admin, DATABASE_URL });
  await server.stop();
  return bytesAnEntry({ DATABASE_URL, size });
}

async function measureBackup({ settings }) {
  const file = join(scratchFolder(), "backup.gz.age");
  const { seconds, mb } = await runMeasured(["backup", file], {
    ...settings,
    HOLDPOINT_BACKUP_PASSPHRASE: randomId(),
  });
  return { seconds, memory_mb: mb, file_mb: round(statSync(file).size / 1e6, 0) };
}

/** `server` is newly started, so that its peak memory is the check's. */
async function measureCheck(server, { admin }) {
  const began = performance.now();
  await requireIntact(admin);
  return { seconds: round((performance.now() - began) / 1000, 0), server_mb: peakMemory(server) };
}
