// Release 1 kept commands and bundles in clear, and a migration has set their tables aside.
// Their rows are copied, encrypted, in steps that each commit, so a start that is cut short loses
// no work. The old tables are only read, and then truncated, which leaves no dead rows behind.
import type { Reader } from "@/lib/portal/db/platform";
import { envelopeRowsSql } from "@/lib/portal/envelopes/keep-envelopes";
import { storeChunk } from "@/lib/portal/exports/bundle-chunks";
import type { Portal } from "@/lib/portal/log/log";
import type { PlainBundleChunk } from "@/prisma/generated/client";
import { describeAgain } from "./describe-again";
import { removeTraces } from "./remove-traces";

const ENVELOPES_A_STEP = 500;
const BYTES_A_STEP = 4 * 2 ** 20;
const CHUNKS_A_STEP = 16;
const ENVELOPES_A_REPORT = 20_000;

/**
 * Nothing may read or erase commands until this has returned. Several servers may run it at once.
 */
export async function encryptPlainRows(
  portal: Portal,
  progress: (step: string) => void,
): Promise<void> {
  if (!(await hasPlainPages(portal))) return;
  progress("Encrypting the stored commands. If this is stopped, the next start goes on with it…");
  let done = 0;
  let after = -1n;
  for (;;) {
    const copied = await inTurn(portal, (reader) => encryptEnvelopes(reader, after));
    const last = copied.at(-1);
    if (last === undefined) break;
    after = last;
    done += copied.length;
    if (done % ENVELOPES_A_REPORT < copied.length) progress(`Encrypted ${done} commands…`);
  }
  let hasMoreChunks = true;
  while (hasMoreChunks) hasMoreChunks = await inTurn(portal, encryptChunks);
  await removeTraces(portal);
  // The tables are emptied last, since empty tables are the sign that all is done.
  await portal.db.$executeRaw`TRUNCATE plain_envelope, plain_bundle_chunk`;
  progress("The stored commands are encrypted.");
}

/**
 * Asks for the size of the files, since a table whose commands were all erased still has dead rows.
 */
async function hasPlainPages({ db }: Reader): Promise<boolean> {
  const [sizes] = await db.$queryRaw<{ bytes: bigint }[]>`
    SELECT pg_relation_size('plain_envelope') + pg_relation_size('plain_bundle_chunk') AS bytes`;
  return sizes?.bytes !== 0n;
}

/**
 * The lock keeps a slow server from writing back what a faster one has finished with, and erased.
 */
function inTurn<Result>(
  portal: Portal,
  step: (reader: Reader) => Promise<Result>,
): Promise<Result> {
  return portal.log.snapshot(async (reader) => {
    await reader.db.$executeRaw`LOCK TABLE plain_envelope IN SHARE ROW EXCLUSIVE MODE`;
    return step(reader);
  });
}

/** Returns the entries whose envelopes it copied, in order. */
async function encryptEnvelopes(reader: Reader, after: bigint): Promise<bigint[]> {
  const { db, orgId } = reader;
  const due = await db.$queryRaw<{ index: bigint; bytes: number }[]>`
    SELECT entry_index AS index, octet_length(body) AS bytes FROM plain_envelope plain
    WHERE org_id = ${orgId} AND entry_index > ${after} AND NOT EXISTS (
      SELECT FROM envelope
      WHERE org_id = ${orgId} AND entry_index > ${after} AND entry_index = plain.entry_index)
    ORDER BY entry_index LIMIT ${ENVELOPES_A_STEP}`;
  const indexes: bigint[] = [];
  let total = 0;
  for (const { index, bytes } of due) {
    if (total > BYTES_A_STEP) break;
    total += bytes;
    indexes.push(index);
  }
  if (indexes.length === 0) return [];
  const rows = await db.plainEnvelope.findMany({ where: { orgId, entryIndex: { in: indexes } } });
  const described = rows.map((row) => ({ ...row, ...describeAgain(row) }));
  await db.$executeRaw(envelopeRowsSql(reader, described));
  return indexes;
}

/** Returns whether it found any. */
async function encryptChunks(reader: Reader): Promise<boolean> {
  const chunks = await reader.db.$queryRaw<Omit<PlainBundleChunk, "orgId">[]>`
    SELECT attestation_id AS "attestationId", build, position, bytes FROM plain_bundle_chunk
    WHERE (attestation_id, build, position) IN (
      SELECT attestation_id, build, position FROM plain_bundle_chunk
      EXCEPT SELECT attestation_id, build, position FROM bundle_chunk LIMIT ${CHUNKS_A_STEP})`;
  for (const { bytes, ...place } of chunks) await storeChunk(reader, place, bytes);
  return chunks.length > 0;
}
