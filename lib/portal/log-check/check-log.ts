import { toHex } from "@/lib/core/base/bytes";
import { formatTime, knownTime } from "@/lib/core/base/time";
import type { TreeHead } from "@/lib/core/crypto/merkle-proofs";
import type { CheckEvent } from "@/lib/core/protocol/log-api";
import { databaseNow } from "@/lib/portal/db/clock";
import type { Portal } from "@/lib/portal/log/log";
import { proveEntry } from "@/lib/portal/log/prove";
import { UnacknowledgedRestore } from "@/lib/portal/log/verify-head";
import { asBroken, StaleIndex } from "./broken";
import { Catalogue } from "./catalogue";
import { checkChain } from "./check-chain";
import { type CheckRecord, ownRow, recordFailure, recordPass } from "./check-record";
import { checkTables } from "./check-tables";

interface Options {
  /** An export leaves out the search index, which it does not read. */
  withIndex?: boolean;
  isRecorded?: boolean;
}

export interface FullCheck {
  record: Omit<CheckRecord, "shards">;
  catalogue: Catalogue;
}

/**
 * Checks every entry against the signed head, then the tables against the entries. The last event
 * is the result, which is recorded for later exports.
 */
export async function* checkLog(portal: Portal, options: Options = {}): AsyncGenerator<CheckEvent> {
  try {
    const { record } = yield* checkInFull(portal, options);
    yield { status: "intact", size: record.size, root: record.root };
  } catch (error) {
    const { index, message } = asBroken(error);
    yield { status: "broken", index, detail: message };
  }
}

/** The same, but it yields only progress, and throws what it finds. */
export async function* checkInFull(
  portal: Portal,
  { withIndex = true, isRecorded = true }: Options,
): AsyncGenerator<Extract<CheckEvent, { status: "checking" }>, FullCheck> {
  const before = isRecorded ? await ownRow(portal) : null;
  try {
    const head = await portal.log.head();
    const { size } = head;
    const clock = await databaseNow(portal);
    const catalogue = new Catalogue(portal, head);
    yield { status: "checking", stage: "entries", checked: 0, size };
    for await (const checked of checkChain(portal, head, 0, (entry) => catalogue.add(entry))) {
      yield { status: "checking", stage: "entries", checked, size };
    }
    const problem = await portal.log.problem();
    if (problem?.code === "log_unverified" && !(problem instanceof UnacknowledgedRestore)) {
      throw problem;
    }
    for await (const checked of checkTables(portal, { gte: 0, lt: size }, [], withIndex)) {
      yield { status: "checking", stage: "tables", checked, size };
    }
    const time = await logTime(portal, head, clock);
    const record = { size, root: toHex(head.root), time, clock: formatTime(clock) };
    if (before) await recordPass(portal, before, record, catalogue, head.signer);
    return { record, catalogue };
  } catch (error) {
    const { message } = asBroken(error);
    if (before && !(error instanceof StaleIndex)) await recordFailure(portal, message);
    throw error;
  }
}

/** The log's time never runs back, even if the clock does. */
export async function logTime(portal: Portal, head: TreeHead, clock: bigint): Promise<string> {
  const { time } = (await proveEntry(portal, head, head.size - 1)).entry;
  return knownTime(time) > clock ? time : formatTime(clock);
}
