import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { Refusal } from "@/lib/core/base/errors";
import { knownTime, SECOND } from "@/lib/core/base/time";
import { Prisma } from "@/prisma/generated/client";
import { audit } from "./support/auditor";
import { evidenceRecord, unique } from "./support/callers";
import { newInstallation, postgresUrl } from "./support/installation";
import { mark, openSecondLog, refusal } from "./support/log";
import { startPortal } from "./support/portal";

let t;
beforeAll(async () => {
  t = await startPortal();
});
afterEach(() => void vi.useRealTimers());
afterAll(() => t.close());

/** The database's clock cannot be moved, so the server's is. */
function moveServerClock(seconds) {
  vi.useRealTimers();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + seconds * 1000 });
}

test("fifty writers at once leave one log with no gaps, and each of their records once", async () => {
  const gate = await t.addGate();
  const batches = Array.from({ length: 50 }, () => [evidenceRecord(), evidenceRecord()]);
  const replies = await Promise.all(batches.map((batch) => gate.push("/api/v1/evidence", batch)));
  expect(replies.map(({ body }) => body.stored)).toEqual(batches.map(() => 2));
  const logged = (await audit(t.admin)).filter(
    ({ type, data }) => type === "decision.received" && data.gate === gate.id,
  );
  expect(logged.map(({ data }) => data.decision_id).sort()).toEqual(
    batches
      .flat()
      .map((record) => record.decision_id)
      .sort(),
  );
});

test("two writers that take turns each continue the other's head", async () => {
  const second = await openSecondLog(t);
  const places = [];
  for (const { log } of [second, t.portal, second, second, t.portal]) {
    places.push(await log.commit(async (commit) => mark(commit)));
  }
  await second.log.close();
  expect((await audit(t.admin)).slice(-5).map(({ index }) => BigInt(index))).toEqual(
    places.map(({ index }) => index),
  );
});

test.each([
  ["throws", async () => Promise.reject(new Error("No."))],
  ["refuses", async () => Promise.reject(new Refusal("forbidden", "No."))],
  ["breaks the transaction", (commit) => commit.db.$executeRaw`SELECT 1 / 0`],
  [
    "does not wait for a statement that fails",
    (commit) => commit.direct.send(Prisma.sql`SELECT 1 / 0`),
  ],
])("a member of a group that %s fails alone, and leaves neither entry nor row", async (_, fail) => {
  const { log, db, orgId } = t.portal;
  const names = Array.from({ length: 9 }, () => unique("write"));
  const write = async (commit, name) => {
    const { index } = mark(commit, name);
    await commit.db.signInAttempts.create({
      data: { orgId, key: name, count: 0, resetsAt: commit.time + 600n * SECOND },
    });
    if (name === names[4]) await fail(commit);
    return Number(index);
  };
  const outcomes = await Promise.allSettled(
    names.map((name) => log.commit((commit) => write(commit, name))),
  );
  const entries = await audit(t.admin);
  expect(
    outcomes.map(({ status, value }) =>
      status === "fulfilled" ? entries[value].data.name : "failed",
    ),
  ).toEqual(names.with(4, "failed"));
  expect(entries.filter(({ data }) => names.includes(data.name))).toHaveLength(8);
  expect(
    (await db.signInAttempts.findMany({ where: { key: { in: names } } }))
      .map(({ key }) => key)
      .sort(),
  ).toEqual(names.toSpliced(4, 1).sort());
});

test("a refusal makes nobody in its group run twice", async () => {
  const ran = [];
  const outcomes = await Promise.allSettled(
    ["first", "refused", "last"].map((name) =>
      t.portal.log.commit(async (commit) => {
        ran.push(name);
        mark(commit, name);
        if (name === "refused") throw new Refusal("forbidden", "No.");
      }),
    ),
  );
  expect(ran).toEqual(["first", "refused", "last"]);
  expect(outcomes.map(({ reason }) => reason?.code)).toEqual([undefined, "forbidden", undefined]);
  expect((await audit(t.admin)).slice(-2).map(({ data }) => data.name)).toEqual(["first", "last"]);
});

test("a part's refusal is its result, unless the part has already appended", async () => {
  const { log } = t.portal;
  const no = new Refusal("forbidden", "No.");
  const before = await t.entries();
  const refuseEarly = async (commit) => [await commit.attempt(() => Promise.reject(no))];
  const refuseLate = async (commit) => [
    await commit.attempt(async () => {
      mark(commit);
      throw no;
    }),
  ];
  expect(await log.commit(refuseEarly)).toEqual([no]);
  await expect(log.commit(refuseLate)).rejects.toBe(no);
  expect(await t.entries()).toEqual(before);
});

test("a commit with no entries fails with a statement that it did not wait for", async () => {
  await expect(
    t.portal.log.commit((commit) => commit.direct.send(Prisma.sql`SELECT 1 / 0`)),
  ).rejects.toThrow("division by zero");
});

test("a commit that stalls for ten minutes keeps its entry and its row together, and takes no statement afterwards", async () => {
  const { portal, close } = await startPortal({ timedWork: false });
  const key = unique("stalled");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const ended = await portal.log.commit(async (commit) => {
    await commit.db.signInAttempts.create({
      data: { orgId: portal.orgId, key, count: 0, resetsAt: commit.time + 600n * SECOND },
    });
    await vi.advanceTimersByTimeAsync(600_000);
    vi.useRealTimers();
    mark(commit, key);
    return commit;
  });
  await expect(ended.direct.query(Prisma.sql`DELETE FROM sign_in_attempts`)).rejects.toThrow(
    "after its transaction had ended",
  );
  expect([
    await portal.db.signInAttempts.count({ where: { key } }),
    await portal.db.logEntry.count({ where: { line: { contains: key } } }),
  ]).toEqual([1, 1]);
  await close();
});

test.skipIf(!postgresUrl)(
  "a commit waits for the disk, even in a database that is set not to",
  async () => {
    const variables = await newInstallation();
    await t.portal.db.$executeRawUnsafe(
      `ALTER DATABASE ${new URL(variables.DATABASE_URL).pathname.slice(1)} SET synchronous_commit = off`,
    );
    const { portal, close } = await startPortal({ variables });
    expect(
      await portal.log.commit(({ db }) => db.$queryRaw`SHOW synchronous_commit`).finally(close),
    ).toEqual([{ synchronous_commit: "on" }]);
  },
);

test.skipIf(!postgresUrl)(
  "the write path's statements are prepared, and planned again as the tables grow",
  async () => {
    const { portal, addGate, close } = await startPortal({ timedWork: false });
    const gate = await addGate();
    const scans = async () =>
      (
        await portal.log.commit(
          ({ db }) =>
            db.$queryRaw`SELECT pg_stat_get_numscans(oid) + pg_stat_get_xact_numscans(oid) AS scans
              FROM pg_class WHERE relname = 'decision'`,
        )
      )[0].scans;
    vi.useFakeTimers({ toFake: ["performance"] });
    await gate.evidence(evidenceRecord());
    await portal.db.$executeRaw`VACUUM ANALYZE decision`;
    for (let count = 0; count < 8; count += 1) await gate.evidence(evidenceRecord());
    expect(
      await portal.log.commit(
        ({ db }) =>
          db.$queryRaw`SELECT name FROM pg_prepared_statements WHERE generic_plans > 0 AND statement LIKE '%AS wanted%'`,
      ),
    ).toHaveLength(1);
    await gate.evidence(...Array.from({ length: 1000 }, () => evidenceRecord()));
    vi.advanceTimersByTime(3_600_000);
    const before = await scans();
    await gate.evidence(...Array.from({ length: 100 }, () => evidenceRecord()));
    expect((await scans()) - before).toBeLessThan(100);
    await close();
  },
);

test("nothing is appended while the database's clock is over 300 seconds ahead, and the portal says why", async () => {
  const before = await t.entries();
  moveServerClock(-310);
  expect(await t.admin.post("/api/v1/gates", { name: "too early" })).toMatchObject(
    refusal(503, "clock_skew", expect.stringContaining("clock")),
  );
  expect((await t.admin.get("/api/v1/status")).body.problem).toMatchObject({
    code: "clock_skew",
    can_acknowledge: false,
  });
  expect(await t.anyone.get("/readyz")).toMatchObject({
    status: 200,
    body: { status: "read_only" },
  });
  expect(await t.entries()).toEqual(before);

  moveServerClock(-200);
  expect((await t.admin.post("/api/v1/gates", { name: "within the limit" })).status).toBe(201);
  expect((await t.admin.get("/api/v1/status")).body.problem).toBeNull();
});

test("a server whose clock is a day ahead stamps no entry with it, not even a new log's first", async () => {
  moveServerClock(86_400);
  const early = await startPortal();
  const entries = await early.entries().finally(early.close);
  vi.useRealTimers();
  expect(entries.map(({ time }) => Date.parse(time) < Date.now() + 3_600_000)).toEqual([
    true,
    true,
  ]);
});

test("when the clock steps back, times go on rising by a microsecond", async () => {
  const { time } = await t.portal.log.commit(async (commit) => {
    commit.tip.lastTime += 3600n * SECOND;
    return mark(commit);
  });
  const second = await openSecondLog(t);
  await second.log.commit(async (commit) => mark(commit));
  await second.log.close();
  await t.addGate();
  expect((await audit(t.admin)).slice(-2).map((entry) => knownTime(entry.time))).toEqual([
    time + 1n,
    time + 2n,
  ]);
});
