import { setImmediate as nextTurn } from "node:timers/promises";
import { FIRST_PREV } from "@/lib/core/protocol/entries";
import type { RecordsPage, StreamRecord } from "@/lib/core/protocol/stream-api";
import { readGateNames } from "@/lib/portal/gates/gate-names";
import type { Portal } from "@/lib/portal/log/log";
import type { SignedHead } from "@/lib/portal/log/prove";
import { type ProvedLine, readProvedLines } from "@/lib/portal/log/proved-lines";
import { makeRecord } from "./make-record";

export const MOST_RECORDS = 250;
/** With OTLP's wrapping, this stays below the 1 MB that nginx takes by default. */
const PAGE_BYTES = 500_000;
/** Masking long commands is slow, so a page of them ends early. */
const PAGE_MS = 1000;
/** Decisions share the event loop, and wait for at most this many records. */
const RECORDS_A_TURN = 10;

/** The next records from `from`. It refuses while this server does not trust the log. */
export async function readRecords(
  portal: Portal,
  {
    from,
    withCommands,
    most = MOST_RECORDS,
  }: { from: number; withCommands: boolean; most?: number },
): Promise<RecordsPage> {
  // A signature alone does not show a rollback, or a head that a retired key has signed.
  const problem = await portal.log.problem();
  if (problem?.code === "log_unverified") throw problem;
  const head = await portal.log.head();
  const lines = await readProvedLines(portal, head, from, most);
  const records = lines.length > 0 ? await recordsOf(portal, lines, withCommands) : [];
  const last = records.at(-1);
  if (last?.index === head.size - 1) last.checkpoint = head.checkpoint;
  const prev = records[0]?.prev ?? (await hashBefore(portal, head, from));
  return { size: head.size, prev, records };
}

async function recordsOf(
  portal: Portal,
  lines: ProvedLine[],
  withCommands: boolean,
): Promise<StreamRecord[]> {
  const { origin } = portal.log.keyring;
  const context = { reader: portal, origin, gateNames: await readGateNames(portal), withCommands };
  const endsAt = performance.now() + PAGE_MS;
  const records: StreamRecord[] = [];
  let bytes = 0;
  for (const line of lines) {
    const record = await makeRecord(line, context);
    bytes += Buffer.byteLength(JSON.stringify(record));
    if (records.length > 0 && (bytes > PAGE_BYTES || performance.now() > endsAt)) break;
    records.push(record);
    if (records.length % RECORDS_A_TURN === 0) await nextTurn();
  }
  return records;
}

async function hashBefore(portal: Portal, head: SignedHead, index: number): Promise<string | null> {
  if (index === 0) return FIRST_PREV;
  const [before] = await readProvedLines(portal, head, index - 1, 1);
  return before?.hash ?? null;
}
