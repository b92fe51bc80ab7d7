import { UNGOVERNED } from "@/lib/core/protocol/ungoverned";
import type { UngovernedFacts } from "@/lib/core/protocol/ungoverned-api";
import type { Reader } from "@/lib/portal/db/platform";
import { readEntries } from "@/lib/portal/log/read-entries";
import type { Decision } from "@/prisma/generated/client";

/** What the entries of the ungoverned ones among these rows add to them, by index. */
export async function readUngoverned(
  reader: Reader,
  rows: Decision[],
): Promise<Map<bigint, UngovernedFacts>> {
  const indexes = rows.flatMap((row) => (row.verdict === UNGOVERNED ? row.entryIndex : []));
  const facts = new Map<bigint, UngovernedFacts>();
  if (indexes.length === 0) return facts;
  for (const { entry } of await readEntries(reader, { index: { in: indexes } })) {
    if (entry?.type !== "action.ungoverned") continue;
    const { would, reported } = entry.data;
    const { fail_mode, inherited = false } = reported;
    facts.set(BigInt(entry.index), { would, fail_mode, inherited });
  }
  return facts;
}
