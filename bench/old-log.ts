// The same export from a young log and from an old one.
import { setTimeout as pause } from "node:timers/promises";
import { percentile, randomId, round } from "./support/load";
import { catchUp, install } from "./scale";

const PERIOD = 10_000;
const YOUNG = 20_000;

/** A log whose last 10,000 entries are the period, checked in full as its schedule would have. */
async function prepare(postgres, size) {
  const history = await install(size - PERIOD, await postgres.createDatabase(`log_${randomId()}`));
  const from = new Date().toISOString();
  await history.growTo(size);
  const period = { from, to: new Date().toISOString() };
  await catchUp(history);
  const began = performance.now();
  const { body } = await history.admin.get("/api/v1/log/check");
  if (!body.includes('"intact"')) throw new Error(`The check failed: ${body.slice(-300)}`);
  return { history, period, checkSeconds: round((performance.now() - began) / 1000) };
}

/** From the request until the bundle is ready. */
async function secondsToExport({ history: { admin }, period }) {
  const began = performance.now();
  let { body: item } = await admin.post("/api/v1/attestations", period);
  while (item.status === "building") {
    await pause(50);
    item = (await admin.get(`/api/v1/attestations/${item.id}`)).body;
  }
  if (item.status !== "ready") throw new Error(`The export failed: ${item.error ?? item.detail}`);
  return (performance.now() - began) / 1000;
}

export async function measureOldLog(postgres, { size, rounds }) {
  const [young, old] = await Promise.all([prepare(postgres, YOUNG), prepare(postgres, size)]);
  const turns = [];
  for (let turn = 0; turn < rounds; turn += 1) {
    turns.push([await secondsToExport(young), await secondsToExport(old)]);
  }
  await Promise.all([young, old].map(({ history }) => history.server.stop()));
  const median = (of) => round(percentile(turns.map(of), 0.5), 2);
  return {
    entries: size,
    ratio: median(([first, second]) => first / second),
    young_seconds: median(([first]) => first),
    old_seconds: median(([, second]) => second),
    full_check_seconds: old.checkSeconds,
  };
}
