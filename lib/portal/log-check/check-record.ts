// The record of the last full check. It is kept beside the log, so that a check adds no entry.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { knownTime, type Micros } from "@/lib/core/base/time";
import { type NoteSigner, openNote } from "@/lib/core/crypto/signed-note";
import type { LogSummary } from "@/lib/core/protocol/log-api";
import { readIfThere, replacePrivateFile } from "@/lib/core/system/private-files";
import { databaseNow } from "@/lib/portal/db/clock";
import type { Portal } from "@/lib/portal/log/log";
import type { LogCheck } from "@/prisma/generated/client";
import type { Catalogue } from "./catalogue";
import { storeShards } from "./stored-catalogue";

/** No checkpoint starts so, since a log's origin has no spaces. */
const HEADING = "holdpoint log check 1\n";

export interface CheckRecord {
  size: number;
  /** In hex. */
  root: string;
  /** When the check began, by the log's time and by the database's clock. */
  time: string;
  clock: string;
  /** How many rows its catalogue has. */
  shards: number;
}

/** The log's row, which is made if there is none. */
export async function ownRow({ db, orgId }: Portal): Promise<LogCheck> {
  await db.logCheck.createMany({ data: { orgId }, skipDuplicates: true });
  return db.logCheck.findUniqueOrThrow({ where: { orgId } });
}

/** The record, if the log's present key signed it, no check has failed since, and it is young. */
export async function readUsableRecord(
  portal: Portal,
  signer: NoteSigner,
  oldest: Micros,
): Promise<CheckRecord | null> {
  const { row, failure } = await readState(portal);
  const record = failure === null ? openRecord(row, signer) : null;
  if (!record) return null;
  const age = (await databaseNow(portal)) - knownTime(record.clock);
  return age >= 0n && age < oldest ? record : null;
}

export async function readLastCheck(portal: Portal): Promise<LogSummary["last_check"]> {
  const { row, failure } = await readState(portal);
  const [record] = portal.log.keyring.signers.flatMap((signer) => openRecord(row, signer) ?? []);
  return { passed_at: record?.clock ?? null, size: record?.size ?? null, failure };
}

export async function hasCheckFailed(portal: Portal): Promise<boolean> {
  return (await readState(portal)).failure !== null;
}

/** `before` is the row as the check found it. A failure or a pass since then is newer, and stays. */
export async function recordPass(
  portal: Portal,
  before: LogCheck,
  checked: Omit<CheckRecord, "shards">,
  catalogue: Catalogue,
  signer: NoteSigner,
): Promise<void> {
  const { db, orgId } = portal;
  const shards = catalogue.toShards();
  const record = { ...checked, shards: shards.length };
  await storeShards(portal, record, shards);
  const { count } = await db.logCheck.updateMany({
    where: { orgId, record: before.record, failedAt: before.failedAt },
    data: {
      record: signer.sign(`${HEADING}${JSON.stringify(record)}\n`),
      failedAt: null,
      failure: null,
      leaseUntil: 0n,
    },
  });
  if (count === 0) {
    await db.catalogueShard.deleteMany({ where: { orgId, checkedAt: knownTime(record.clock) } });
    return;
  }
  await rm(failureNote(portal), { force: true });
  // An export may still be reading the catalogue before this one.
  const kept = [record, openRecord(before, signer) ?? record].map(({ clock }) => knownTime(clock));
  await db.catalogueShard.deleteMany({ where: { orgId, checkedAt: { notIn: kept } } });
}

/**
 * The row tells the other servers at once. Whoever owns the database could put an earlier row back,
 * so this server also notes the failure in its data folder, and its schedule then logs it.
 */
export async function recordFailure(portal: Portal, detail: string): Promise<void> {
  const { db, orgId, logger } = portal;
  logger.error(`The check of the log failed. ${detail}`);
  const writeRow = async (): Promise<unknown> => {
    const failedAt = await databaseNow(portal);
    return db.logCheck.updateMany({ where: { orgId }, data: { failedAt, failure: detail } });
  };
  // An error thrown from here would take the place of the finding, which would then not be logged.
  const report = (error: unknown): void =>
    logger.error({ error }, "The check's failure could not be recorded.");
  await replacePrivateFile(failureNote(portal), detail).catch(report);
  await writeRow().catch(report);
}

async function readState(
  portal: Portal,
): Promise<{ row: LogCheck | null; failure: string | null }> {
  const row = await portal.db.logCheck.findUnique({ where: { orgId: portal.orgId } });
  return { row, failure: row?.failure ?? (await readIfThere(failureNote(portal))) };
}

function openRecord(row: LogCheck | null, { verifier }: NoteSigner): CheckRecord | null {
  const text = openNote(row?.record ?? "", verifier);
  return text?.startsWith(HEADING) ? (JSON.parse(text.slice(HEADING.length)) as CheckRecord) : null;
}

function failureNote({ settings, orgId }: Portal): string {
  return join(settings.dataDir, `failed-check-${orgId}.txt`);
}
