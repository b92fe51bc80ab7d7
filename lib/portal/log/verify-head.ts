import { equalBytes, toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { knownTime } from "@/lib/core/base/time";
import { leafHash, rootOf, subtreesOf } from "@/lib/core/crypto/merkle-tree";
import { clockOf } from "@/lib/core/protocol/entries";
import type { Reader } from "@/lib/portal/db/platform";
import type { Tip } from "./commit";
import type { NotedHead } from "./head-note";
import { proveEntry, type SignedHead } from "./prove";
import { readSubtrees } from "./read-tree";

/**
 * The head is sound, but may not be the continuation of what went before. Unlike other breaks, an
 * admin can accept it.
 */
export class HistoryBreak extends Refusal {
  constructor(detail: string) {
    super("log_unverified", detail);
  }

  static between(noted: NotedHead, head: SignedHead): HistoryBreak {
    const difference =
      head.size < noted.size
        ? `has ${head.size} entries, but this server has seen ${noted.size}`
        : `does not continue the ${noted.size} entries that this server has seen`;
    return new HistoryBreak(
      `The log in the database ${difference}, so it was restored from a backup or tampered with.`,
    );
  }
}

/** `holdpoint restore` closed the log. Nothing need be wrong with what it holds. */
export class UnacknowledgedRestore extends HistoryBreak {
  constructor(size: number, abandoned: NotedHead | undefined) {
    const loss = abandoned
      ? ` It has ${size} entries, and does not continue the ${abandoned.size} that this server has seen.`
      : "";
    super(
      `This installation was restored from a backup, and an admin has not yet acknowledged that.${loss}`,
    );
  }
}

/**
 * Rebuilds the tip from the database, trusting only the signed head. Call it with the log's lock
 * held.
 */
export async function verifiedTip(reader: Reader, head: SignedHead): Promise<Tip> {
  const { db, orgId } = reader;
  const unsigned = await db.logEntry.findFirst({
    where: { orgId, index: { gte: head.size } },
    select: { index: true },
    orderBy: { index: "asc" },
  });
  if (unsigned) {
    throw new Refusal(
      "log_unverified",
      `Entry ${unsigned.index} lies beyond the log's signed head.`,
    );
  }
  const hashes = await readSubtrees(reader, subtreesOf({ start: 0, end: head.size }));
  if (!equalBytes(rootOf(hashes), head.root)) {
    throw new Refusal("log_unverified", "The log's stored hashes do not give its signed root.");
  }
  const last = await proveEntry(reader, head, head.size - 1);
  return {
    frontier: { size: head.size, hashes },
    lastHash: toHex(leafHash(last.line)),
    lastTime: knownTime(last.entry.time),
    lastClock: knownTime(clockOf(last.entry)),
  };
}

/**
 * A restore that was acknowledged after the note was taken resets the note, on whichever server it
 * was acknowledged.
 */
export async function isRestoredSince(
  reader: Reader,
  head: SignedHead,
  noted: NotedHead,
): Promise<boolean> {
  const latest = await reader.db.logEntry.findFirst({
    where: { orgId: reader.orgId, type: "log.restore_acknowledged" },
    select: { index: true },
    orderBy: { index: "desc" },
  });
  if (!latest) return false;
  const { entry } = await proveEntry(reader, head, Number(latest.index));
  return entry.type === "log.restore_acknowledged" && knownTime(entry.time) > noted.time;
}
