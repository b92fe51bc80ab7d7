import { Refusal } from "@/lib/core/base/errors";
import type { EntryData } from "@/lib/core/protocol/entries";
import type { Reader } from "@/lib/portal/db/platform";
import { type KeptEnvelope, readEnvelope } from "@/lib/portal/envelopes/read-envelopes";
import { differingColumn } from "@/lib/portal/log/compare-projection";
import type { Log } from "@/lib/portal/log/log";
import { proveLines } from "@/lib/portal/log/prove";
import { readEntries, type StoredEntry } from "@/lib/portal/log/read-entries";
import type { Hold } from "@/prisma/generated/client";
import { projectHold } from "./project-hold";

export interface VerifiedHold {
  hold: Hold;
  history: StoredEntry[];
  opening: EntryData<"hold.opened"> | null;
  envelope: KeptEnvelope;
  /** How the stored hold differs from the signed log, or null if it does not. */
  altered: string | null;
}

/**
 * Holds a row and its envelope against the signed log, so that an edit to the database cannot
 * change what a person approves. Read in a snapshot.
 */
export async function verifyHold(reader: Reader, log: Log, id: string): Promise<VerifiedHold> {
  const hold = await findHold(reader, id);
  const history = await readEntries(reader, { hold: id });
  const first = history[0]?.entry;
  const opening = first?.type === "hold.opened" ? first.data : null;
  const envelope = await readEnvelope(reader, hold.openedIndex, opening?.envelope ?? null);
  const found = { hold, history, opening, envelope };
  try {
    await proveLines(reader, await log.head(reader), history);
  } catch (error) {
    if (error instanceof Refusal) return { ...found, altered: error.message };
    throw error;
  }
  const fromLog = projectHold(reader.orgId, history);
  if (fromLog && "problem" in fromLog) return { ...found, altered: fromLog.problem };
  if (!fromLog || differingColumn(hold, fromLog)) {
    return {
      ...found,
      altered: "This hold's row in the database differs from its entries in the signed log.",
    };
  }
  // An erasure ends its hold first.
  if (envelope.state === "erased" && hold.status === "pending") {
    return {
      ...found,
      altered: "This hold's command is marked as erased, but the log did not erase it.",
    };
  }
  return {
    ...found,
    altered:
      envelope.state === "altered"
        ? "This hold's stored command is not the one that the signed log sealed."
        : null,
  };
}

export async function findHold({ db, orgId }: Reader, id: string): Promise<Hold> {
  const hold = await db.hold.findFirst({ where: { orgId, id } });
  if (!hold) throw new Refusal("not_found", "There is no such hold.");
  return hold;
}
