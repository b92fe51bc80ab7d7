import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { UnsoundHistory } from "@/lib/audit/report/version";
import { Failed } from "@/lib/audit/verify/verdict";
import { messageOf, Refusal, systemCode } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import { SECOND } from "@/lib/core/base/time";
import { PORTAL } from "@/lib/core/protocol/entries";
import { now } from "@/lib/portal/db/clock";
import { repeat } from "@/lib/portal/db/repeat";
import type { Portal } from "@/lib/portal/log/log";
import type { Watcher } from "@/lib/portal/workers/with-portal";
import type { Attestation } from "@/prisma/generated/client";
import { makeBundle } from "./make-bundle";

/** After a crash, this long passes before the export is begun again. */
const LEASE = 10n * SECOND;
const MOST_ATTEMPTS = 5;
const SPOOL = "spool-";

/**
 * Takes the oldest waiting export under a lease, so that one server builds it however many there
 * are.
 */
export async function buildNextExport(portal: Portal, stopping: AbortSignal): Promise<void> {
  const { db, orgId, logger } = portal;
  const job = await db.attestation.findFirst({
    where: { orgId, status: "building", leaseUntil: { lt: now() } },
    orderBy: { requestedIndex: "asc" },
  });
  if (!job) return;
  const mine = { id: job.id, status: "building", build: newId("build") } as const;
  const { count } = await db.attestation.updateMany({
    where: { id: job.id, status: "building", build: job.build, leaseUntil: job.leaseUntil },
    data: { build: mine.build, leaseUntil: now() + LEASE, attempts: { increment: 1 }, progress: 0 },
  });
  if (count === 0) return;

  let progress = 0;
  const lost = new AbortController();
  const stopRenewing = repeat("Renewing an export's lease", 500, logger, async () => {
    const renewed = await db.attestation.updateMany({
      where: mine,
      data: { leaseUntil: now() + LEASE, progress },
    });
    if (renewed.count === 0) lost.abort();
  });
  const stop = (): void => lost.abort();
  stopping.addEventListener("abort", stop);
  try {
    stopping.throwIfAborted();
    if (job.attempts >= MOST_ATTEMPTS) {
      throw new Failed(
        `It was begun ${MOST_ATTEMPTS} times and never finished. ` +
          `${job.error ?? "The server stopped each time."}`,
      );
    }
    await build(portal, job, mine, {
      onProgress(percent) {
        progress = Math.floor(percent);
      },
      signal: lost.signal,
    }).finally(stopRenewing);
  } catch (error) {
    await stopRenewing();
    const isFinal =
      error instanceof Failed ||
      error instanceof UnsoundHistory ||
      (error instanceof Refusal && error.code === "log_unverified");
    if (!isFinal && !stopping.aborted) {
      logger.error({ error }, "An export failed, and will be begun again.");
    }
    const cause =
      error instanceof Refusal
        ? error.message
        : `The server's log has the cause (${systemCode(error) ?? "no code"}).`;
    const retry = stopping.aborted ? { leaseUntil: 0n, attempts: job.attempts } : { error: cause };
    const { count: isMine } = await db.attestation.updateMany({
      where: mine,
      data: isFinal
        ? { status: "failed", error: `Nothing was signed. ${messageOf(error)}` }
        : retry,
    });
    if (isMine) {
      await db.bundleChunk.deleteMany({ where: { attestationId: job.id, build: mine.build } });
    }
  } finally {
    stopping.removeEventListener("abort", stop);
  }
}

/**
 * A server that died while exporting left commands on its disk, where no erasure would reach them.
 */
export async function removeOldSpools({ db, orgId, settings }: Portal): Promise<void> {
  const names = (await readdir(settings.dataDir)).filter((name) => name.startsWith(SPOOL));
  const building = await db.attestation.findMany({
    where: { orgId, status: "building" },
    select: { id: true },
  });
  for (const name of names) {
    if (!building.some(({ id }) => name === SPOOL + id)) {
      await rm(join(settings.dataDir, name), { recursive: true, force: true });
    }
  }
}

async function build(
  portal: Portal,
  job: Attestation,
  mine: { id: string; status: "building"; build: string },
  watcher: Watcher<number>,
): Promise<void> {
  const folder = join(portal.settings.dataDir, SPOOL + job.id);
  try {
    const { checkpoint, report, reportSha256, envelopes, sha256, bytes } = await makeBundle(
      portal,
      {
        attestationId: job.id,
        build: mine.build,
        requestedIndex: Number(job.requestedIndex),
        folder,
      },
      watcher,
    );
    await portal.log.commit(async (commit) => {
      if (!(await commit.db.attestation.findFirst({ where: mine, select: { id: true } }))) return;
      const erased = await commit.db.$queryRaw<
        unknown[]
      >`SELECT 1 FROM erasure WHERE org_id = ${portal.orgId} AND entry_index = ANY (${envelopes}::bigint[]) LIMIT 1`;
      // A command in it was erased while it was being built. That is no fault, so it is begun again
      // at once.
      if (erased.length > 0) {
        await commit.db.attestation.update({
          where: { id: job.id },
          data: { build: null, leaseUntil: 0n, attempts: job.attempts },
        });
        await commit.db.bundleChunk.deleteMany({ where: { attestationId: job.id } });
        return;
      }
      const { index } = commit.append("attestation.exported", PORTAL, {
        attestation: job.id,
        sha256,
        bytes,
        report_sha256: reportSha256,
        checkpoint,
      });
      await commit.db.attestation.update({
        where: { id: job.id },
        data: {
          status: "ready",
          progress: 100,
          exportedIndex: index,
          report,
          envelopes,
          error: null,
        },
        select: { id: true },
      });
      await commit.db.bundleChunk.deleteMany({
        where: { attestationId: job.id, build: { not: mine.build } },
      });
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
