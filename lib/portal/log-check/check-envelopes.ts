import { matchesSeal, withEnvelopes } from "@/lib/portal/envelopes/read-envelopes";
import type { Portal } from "@/lib/portal/log/log";
import { proveLines } from "@/lib/portal/log/prove";
import { readEntries, type StoredEntry } from "@/lib/portal/log/read-entries";
import { Broken } from "./broken";

/**
 * Each envelope that `entries` sealed is there unchanged, or was erased by an entry. Each that they
 * erased is gone.
 */
export async function checkEnvelopes(
  portal: Portal,
  entries: StoredEntry[],
  range: { gte: number; lt: number } | { in: number[] },
): Promise<void> {
  const { db, orgId } = portal;
  const sealed = entries.flatMap(({ index, entry }) =>
    entry && "envelope" in entry.data && entry.data.envelope
      ? [{ index, seal: entry.data.envelope }]
      : [],
  );
  const stray = await db.envelope.findFirst({
    where: { orgId, entryIndex: { ...range, notIn: sealed.map(({ index }) => index) } },
    select: { entryIndex: true },
  });
  if (stray) {
    throw new Broken(
      null,
      `A command is kept beside entry ${stray.entryIndex}, which sealed none.`,
    );
  }
  for await (const [{ index, seal }, row] of withEnvelopes(portal, sealed)) {
    if (row === "erased" || (typeof row !== "string" && matchesSeal(row, seal))) continue;
    throw new Broken(
      index,
      `The command kept beside entry ${index} ${row === "missing" ? "is missing" : "was changed"}. The log itself is whole.`,
    );
  }

  const marks = await db.erasure.findMany({ where: { orgId, entryIndex: range } });
  await checkErased(
    portal,
    marks.map(({ entryIndex }) => Number(entryIndex)),
  );

  for (const { index, entry } of entries) {
    if (entry?.type !== "envelopes.erased") continue;
    const back = await db.envelope.findFirst({
      where: { orgId, entryIndex: { in: entry.data.entries } },
      select: { entryIndex: true },
    });
    if (back) {
      throw new Broken(
        index,
        `Entry ${index} erased the command of entry ${back.entryIndex}, but it is in the database.`,
      );
    }
  }
}

/** The command of each of these entries was erased by an entry that the signed head covers. */
export async function checkErased(portal: Portal, indexes: number[]): Promise<void> {
  if (indexes.length === 0) return;
  const { db, orgId } = portal;
  const marks = await db.erasure.findMany({ where: { orgId, entryIndex: { in: indexes } } });
  const erasedBy = new Map(
    marks.map((mark) => [Number(mark.entryIndex), Number(mark.erasedIndex)]),
  );
  const erasures = await readEntries(portal, { index: { in: [...new Set(erasedBy.values())] } });
  // A mark may point anywhere in the log, also to an entry that this check reads for nothing else.
  await proveLines(portal, await portal.log.head(), erasures);
  const logged = new Map<number | undefined, Set<number>>(
    erasures.map(({ index, entry }) => [
      index,
      new Set(entry?.type === "envelopes.erased" ? entry.data.entries : []),
    ]),
  );
  const unlogged = indexes.find((index) => !logged.get(erasedBy.get(index))?.has(index));
  if (unlogged === undefined) return;
  throw new Broken(
    unlogged,
    `The command beside entry ${unlogged} is marked as erased, but no entry erased it.`,
  );
}
