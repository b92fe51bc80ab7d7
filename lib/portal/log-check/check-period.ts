// What an export checks: its period, the earlier entries that it cites, and all that came after the
// last full check. In any doubt, the whole log is checked instead, and that gives the verdict.
import { fromHex } from "@/lib/core/base/bytes";
import { knownTime } from "@/lib/core/base/time";
import type { TreeHead } from "@/lib/core/crypto/merkle-proofs";
import { CHECK_LIFETIME } from "@/lib/core/protocol/bundle";
import type { Entry, EntryType } from "@/lib/core/protocol/entries";
import { databaseNow } from "@/lib/portal/db/clock";
import type { Portal } from "@/lib/portal/log/log";
import { extendsHead, proveEntry } from "@/lib/portal/log/prove";
import { readEntries } from "@/lib/portal/log/read-entries";
import { readHeadAt } from "@/lib/portal/log/read-tree";
import { asBroken, Broken } from "./broken";
import { Catalogue } from "./catalogue";
import { CHECK_PAGE, checkChain, checkFiledAs } from "./check-chain";
import { checkEnvelopes } from "./check-envelopes";
import { checkInFull, type FullCheck, logTime } from "./check-log";
import { readUsableRecord } from "./check-record";
import { checkHolds, checkRows, checkTables } from "./check-tables";
import { blocksOf, keys } from "./filing-keys";
import { findBoundary, findContext, inOrder } from "./find-context";
import { shardReader } from "./stored-catalogue";

/** After one of these, an earlier check counts for nothing. */
export const VOIDS_A_CHECK: EntryType[] = [
  "log.check_failed",
  "log.restore_acknowledged",
  "log.clock_set_back",
];

export interface CheckedPeriod {
  request: Entry<"attestation.requested">;
  /** The bundle's first line, and the head that ends with its last. */
  first: number;
  head: TreeHead;
  /** The indexes of the earlier entries that it depends on, in order. */
  context: number[];
  /** The full check that it rests on, and the log's time when it did so. */
  record: FullCheck["record"];
  usedAt: string;
}

type OnProgress = (share: number) => void;

/** Checks what the entry at `requestedIndex` asks to export. `onProgress` may throw to stop it. */
export async function checkPeriod(
  portal: Portal,
  requestedIndex: number,
  onProgress: OnProgress,
): Promise<CheckedPeriod> {
  try {
    const recent = await checkSinceRecord(portal, () => onProgress(0));
    if (recent) {
      const period = await findPeriod(portal, recent, requestedIndex, () => onProgress(0));
      await checkAgain(portal, recent, period, onProgress);
      return { ...period, usedAt: recent.usedAt };
    }
  } catch (error) {
    const { message } = asBroken(error);
    portal.logger.warn(`An export waits for a check of the whole log. ${message}`);
  }
  const events = checkInFull(portal, { withIndex: false });
  let step = await events.next();
  while (!step.done) {
    const { checked, size, stage } = step.value;
    onProgress((checked / size + (stage === "tables" ? 1 : 0)) / 2);
    step = await events.next();
  }
  const period = await findPeriod(portal, step.value, requestedIndex, () => onProgress(1));
  return { ...period, usedAt: period.record.time };
}

/** Checks the entries after the last full check as that would have. Null if there is none to use. */
async function checkSinceRecord(
  portal: Portal,
  onPage: () => void,
): Promise<(FullCheck & { usedAt: string }) | null> {
  const record = await readUsableRecord(portal, (await portal.log.head()).signer, CHECK_LIFETIME);
  if (!record || (await portal.log.problem())) return null;
  const head = await portal.log.head();
  const usedAt = await logTime(portal, head, await databaseNow(portal));
  const age = knownTime(usedAt) - knownTime(record.time);
  if (age < 0n || age >= CHECK_LIFETIME) return null;
  if (!(await extendsHead(portal, headOf(record), head))) return null;

  const catalogue = await Catalogue.resume(portal, head, shardReader(portal, record));
  const take = (entry: Entry): void => {
    if (VOIDS_A_CHECK.includes(entry.type)) {
      throw new Broken(entry.index, `Entry ${entry.index} is a ${entry.type}.`);
    }
    catalogue.add(entry);
  };
  await finish(checkChain(portal, head, record.size, take), onPage);
  const since = { from: record.time, start: record.size, end: head.size };
  const { entries } = await findContext(portal, catalogue, since, onPage);
  const earlier = inOrder([...entries, ...(await catalogue.find([keys.rights], record.size))]);
  await finish(checkTables(portal, { gte: record.size, lt: head.size }, earlier, false), onPage);
  await checkCited(
    portal,
    entries.map(({ index }) => index),
    onPage,
  );
  return { record, catalogue, usedAt };
}

function headOf({ size, root }: FullCheck["record"]): TreeHead {
  return { size, root: fromHex(root) as TreeHead["root"] };
}

async function findPeriod(
  portal: Portal,
  { record, catalogue }: FullCheck,
  requestedIndex: number,
  onPage: () => void,
): Promise<Omit<CheckedPeriod, "usedAt">> {
  const { entry: request } = await proveEntry(portal, catalogue.head, requestedIndex);
  if (request.type !== "attestation.requested") {
    throw new Broken(requestedIndex, `Entry ${requestedIndex} asks for no export.`);
  }
  const { from, to } = request.data;
  const start = await findBoundary(portal, catalogue, requestedIndex, from);
  const end = await findBoundary(portal, catalogue, requestedIndex, to);
  const { entries, oldestGrant } = await findContext(
    portal,
    catalogue,
    { from, start, end },
    onPage,
  );
  return {
    request,
    // Only an unbroken run of entries shows that nothing ended a grant before the period used it.
    first: oldestGrant ?? Math.max(start - 1, 0),
    head: await readHeadAt(portal, end + 1),
    context: entries.map(({ index }) => index),
    record,
  };
}

/**
 * The full check judged the bundle's older entries by the rules, and a proved entry cannot have
 * changed since. What is stored beside them can have.
 */
async function checkAgain(
  portal: Portal,
  { record, catalogue }: FullCheck,
  { first, head, context }: Omit<CheckedPeriod, "usedAt">,
  onProgress: OnProgress,
): Promise<void> {
  if (!(await extendsHead(portal, head, catalogue.head))) {
    throw new Broken(null, "The period's entries are not those that the signed head covers.");
  }
  const end = Math.min(head.size, record.size);
  if (first < end) {
    await finish(checkChain(portal, await readHeadAt(portal, end), first), () => onProgress(0));
  }
  for (let low = first; low < end; low += CHECK_PAGE) {
    onProgress((low - first) / (end - first));
    const range = { gte: low, lt: Math.min(low + CHECK_PAGE, end) };
    await checkRows(portal, await readEntries(portal, { index: range }), range);
  }
  await checkCited(portal, context, () => onProgress(1));
  // A command that was erased must not have been put back, wherever its erasure is in the log.
  const near = [...context, ...blocksOf(first, end)].map(keys.erasuresNear);
  for (const entry of await catalogue.find(near, record.size)) {
    await checkEnvelopes(portal, [{ index: entry.index, line: "", entry }], { in: [] });
  }
}

/** What is stored beside earlier entries, and the whole life of each hold that they open. */
async function checkCited(portal: Portal, context: number[], onPage: () => void): Promise<void> {
  for (let low = 0; low < context.length; low += CHECK_PAGE) {
    onPage();
    const index = { in: context.slice(low, low + CHECK_PAGE) };
    const entries = await readEntries(portal, { index });
    await checkFiledAs(portal, entries);
    await portal.log.snapshot((reader) => checkHolds(reader, entries, index));
    await checkEnvelopes(portal, entries, index);
  }
}

async function finish(pages: AsyncGenerator<number>, onPage: () => void): Promise<void> {
  while (!(await pages.next()).done) onPage();
}
