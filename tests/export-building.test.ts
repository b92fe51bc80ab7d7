import { mkdirSync, readdirSync } from "node:fs";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { knownTime } from "@/lib/core/base/time";
import { requestDueExports } from "@/lib/portal/exports/schedule";
import { ALL_TIME, downloadBundle, whenBuilt } from "./support/bundles";
import { said } from "./support/callers";
import { askForExport, buildNext, exportItem, readBundle, travelTo } from "./support/exports";
import { openSecondLog } from "./support/log";
import { ADMIN, startPortal } from "./support/portal";

afterEach(() => vi.restoreAllMocks());

async function start(options) {
  const t = await startPortal({ timedWork: false, ...options });
  onTestFinished(t.close);
  return t;
}

async function secondServer(t) {
  const portal = await openSecondLog(t);
  onTestFinished(() => portal.log.close());
  return { portal };
}

const entriesOf = async (t, wanted) => (await t.entries()).filter(({ type }) => type === wanted);
const leftovers = ({ portal }) =>
  readdirSync(portal.settings.dataDir).filter((name) => name.startsWith("spool"));

test("an export that was waiting, or half built when the server stopped or crashed, is finished after a restart", async () => {
  const before = await start();
  const crashed = await askForExport(before);
  const stopped = await askForExport(before);
  const waiting = await askForExport(before);
  const { db, orgId } = before.portal;
  await db.attestation.update({
    where: { id: crashed.id },
    data: { build: "build_lost", attempts: 1, leaseUntil: knownTime(ALL_TIME.to) },
  });
  await db.bundleChunk.create({
    data: {
      orgId,
      attestationId: crashed.id,
      build: "build_lost",
      position: 0,
      encrypted: Buffer.from("half"),
    },
  });
  await buildNext(before, AbortSignal.abort());
  expect(await db.attestation.findUnique({ where: { id: stopped.id } })).toMatchObject({
    status: "building",
    build: expect.any(String),
    attempts: 0,
  });
  await db.attestation.update({ where: { id: crashed.id }, data: { leaseUntil: 1n } });
  mkdirSync(`${before.portal.settings.dataDir}/spool-att_finished_elsewhere`);
  await before.close();

  const t = await start({ variables: before.variables, timedWork: true });
  for (const asked of [crashed, stopped, waiting]) {
    await readBundle(t, await whenBuilt(t.admin, asked.id));
  }
  expect(await entriesOf(t, "attestation.exported")).toHaveLength(3);
  expect(await t.portal.db.bundleChunk.count({ where: { build: "build_lost" } })).toBe(0);
  await expect.poll(() => leftovers(t)).toEqual([]);
});

test("two servers build an export once, and either can serve it", async () => {
  const t = await start();
  const asked = await askForExport(t);
  const second = await secondServer(t);
  await Promise.all([buildNext(second), buildNext(t), buildNext(second)]);
  expect(await t.portal.db.attestation.findMany()).toMatchObject([
    { status: "ready", attempts: 1 },
  ]);
  const next = await askForExport(t);
  await buildNext(second);
  for (const each of [asked, next]) await readBundle(t, each);
  expect(await entriesOf(t, "attestation.exported")).toHaveLength(2);
});

test("a server that stalled until another took its export over leaves the other's bundle alone", async () => {
  const t = await start();
  const asked = await askForExport(t);
  const second = await secondServer(t);
  const { log, db } = t.portal;
  const commit = log.commit.bind(log);
  let taken;
  vi.spyOn(log, "commit").mockImplementationOnce(async (work) => {
    // The lease is renewed while it runs, so it is ended by changing its holder.
    await db.attestation.updateMany({ data: { build: "build_stalled", leaseUntil: 0n } });
    await buildNext(second);
    taken = await downloadBundle(t.admin, asked.id);
    return commit(work);
  });
  await buildNext(t);
  expect((await readBundle(t, asked)).zip).toEqual(taken);
  expect(await entriesOf(t, "attestation.exported")).toHaveLength(1);
});

test("an export that keeps failing is given up after five attempts, and leaves nothing behind", async () => {
  const t = await start();
  const asked = await askForExport(t);
  vi.spyOn(t.portal.log, "commit").mockRejectedValue(
    Object.assign(new Error("No space left"), { code: "ENOSPC" }),
  );
  const statuses = [];
  for (let round = 0; round < 6; round += 1) {
    await t.portal.db.attestation.updateMany({ data: { leaseUntil: 0n } });
    await buildNext(t);
    statuses.push((await exportItem(t, asked)).status);
  }
  expect(statuses).toEqual([...Array(5).fill("building"), "failed"]);
  expect((await exportItem(t, asked)).error).toMatch(/5 times.*ENOSPC/);
  expect([await t.portal.db.bundleChunk.count(), leftovers(t)]).toEqual([0, []]);
});

test("no more than twenty exports wait at once", async () => {
  const t = await start();
  const replies = await Promise.all(
    Array.from({ length: 21 }, () => t.admin.post("/api/v1/attestations", ALL_TIME)),
  );
  expect(replies.map(said).filter((answer) => answer !== "202")).toEqual([
    expect.stringMatching(/^429 .*already waiting/),
  ]);
});

test("the schedule exports each month of its zone once, with two servers and after an outage too, until it is stopped", async () => {
  const t = await start();
  const second = await secondServer(t);
  const schedule = async (time_zone) => {
    t.admin = await t.signIn(ADMIN.email);
    expect((await t.admin.post("/api/v1/attestation-schedule", { time_zone })).status).toBe(200);
    expect((await t.admin.get("/api/v1/attestation-schedule")).body).toEqual({ time_zone });
  };
  const year = new Date().getUTCFullYear() + 1;
  const monthsAt = async (time) => {
    await travelTo(t, knownTime(`${year}-${time}`));
    await Promise.all([t, second, t].map(({ portal }) => requestDueExports(portal)));
    return (await entriesOf(t, "attestation.requested")).map(
      ({ data }) => `${data.from.slice(5, 13)} ${data.to.slice(5, 13)}`,
    );
  };
  const months = [
    expect.stringMatching(/^02-2[89]T23 03-31T22$/),
    "03-31T22 04-30T22",
    "04-30T22 05-31T22",
  ];

  expect(await monthsAt("03-10T00:00:00Z")).toEqual([]);
  await schedule("Europe/Berlin");
  expect(await monthsAt("03-31T21:59:59Z")).toEqual([]);
  expect(await monthsAt("03-31T22:00:00Z")).toEqual(months.slice(0, 1));
  expect(await monthsAt("04-20T00:00:00Z")).toEqual(months.slice(0, 1));
  expect(await monthsAt("06-02T00:00:00Z")).toEqual(months);
  await schedule(null);
  expect(await monthsAt("08-02T00:00:00Z")).toEqual(months);
  await schedule("UTC");
  expect(await monthsAt("08-03T00:00:00Z")).toEqual(months);

  await buildNext(second);
  const { item } = await readBundle(
    t,
    (await t.admin.get("/api/v1/attestations")).body.items.at(-1),
  );
  expect(item).toMatchObject({
    requested_by: null,
    time_zone: "Europe/Berlin",
    include_secrets: false,
  });
});
