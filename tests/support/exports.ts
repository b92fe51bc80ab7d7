// Builds exports by hand, on a portal that does no timed work, so that a test decides what happens
// between the steps.
import { expect, vi } from "vitest";
import { wordReport } from "@/lib/audit/present/word-report";
import { verify } from "@/lib/audit/verify/verify";
import { formatTime } from "@/lib/core/base/time";
import { buildNextExport } from "@/lib/portal/exports/build-next-export";
import { ALL_TIME, asFile, downloadBundle, unzip } from "./bundles";
import { setDatabaseClock } from "./clock";
import { mark } from "./log";

export const buildNext = ({ portal }, signal = new AbortController().signal) =>
  buildNextExport(portal, signal);

export async function askForExport(t, period = {}) {
  const { status, body } = await t.admin.post("/api/v1/attestations", { ...ALL_TIME, ...period });
  expect(status, body.detail).toBe(202);
  return body;
}

export async function exportItem(t, { id }) {
  return (await t.admin.get(`/api/v1/attestations/${id}`)).body;
}

/** Downloads a finished export, which must verify under the portal's present key. */
export async function readBundle(t, asked) {
  const item = await exportItem(t, asked);
  expect(item).toMatchObject({ status: "ready", error: null });
  const zip = await downloadBundle(t.admin, item.id);
  expect(await verifyUnder((await t.admin.get("/api/v1/log/key")).body, zip)).toMatchObject({
    status: "verified",
  });
  const files = await unzip(zip);
  const report = JSON.parse(files["report.json"]);
  const findings = wordReport(report).findings.flatMap(({ first }) => first);
  return { item, zip, files, report, findings };
}

export async function exportNow(t, period) {
  const asked = await askForExport(t, period);
  await buildNext(t);
  return readBundle(t, asked);
}

export function verifyUnder(key, zip) {
  return verify({ input: asFile(zip), keys: [key] });
}

/**
 * Appends an entry at `time`, or else as early as it can, and returns the entry's time. The log's
 * time never runs back.
 */
export function markAt({ portal }, time = 0n) {
  return portal.log.commit(async (commit) => {
    if (time > commit.tip.lastTime) commit.tip.lastTime = time - 1n;
    return formatTime(mark(commit).time);
  });
}

/** Stops the server's clock and the database's at `time`. The test must restore its mocks. */
export async function travelTo(t, time) {
  vi.spyOn(Date, "now").mockReturnValue(Number(time / 1000n));
  setDatabaseClock(`${time}::bigint`);
  await markAt(t, time);
}
