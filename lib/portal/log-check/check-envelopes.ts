import type { Reader } from "@/lib/portal/db/platform";
import { matchesSeal, withEnvelopes } from "@/lib/portal/envelopes/read-envelopes";
import { readEntries, type StoredEntry } from "@/lib/portal/log/read-entries";
import { Broken } from "./broken";

/**
 * Each envelope that `entries` sealed is there unchanged, or was erased by an entry. Each that they
 * erased is gone.
 */
export async function checkEnvelopes(
  reader: Reader,
  entries: StoredEntry[],
  range: { gte: number; lt: number } | { in: number[] },
): Promise<void> {
  const { db, orgId } = reader;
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
  for await (const [{ index, seal }, row] of withEnvelopes(reader, sealed)) {
    if (row === "erased" || (typeof row !== "string" && matchesSeal(row, seal))) continue;
    throw new Broken(
      index,
      `The command kept beside entry ${index} ${row === "missing" ? "is missing" : "was changed"}. The log itself is whole.`,
    );
  }

  const marks = await db.erasure.findMany({ where: { orgId, entryIndex: range } });
  const erasures = await readEntries(reader, {
    index: { in: [...new Set(marks.map(({ erasedIndex }) => erasedIndex))] },
  });
  const logged = new Map(
    erasures.map(({ index, entry }) => [
      index,
      new Set(entry?.type === "envelopes.erased" ? entry.data.entries : []),
    ]),
  );
  const unlogged = marks.find(
    ({ entryIndex, erasedIndex }) => !logged.get(Number(erasedIndex))?.has(Number(entryIndex)),
  );
  if (unlogged) {
    throw new Broken(
      Number(unlogged.entryIndex),
      `The command beside entry ${unlogged.entryIndex} is marked as erased, but no entry erased it.`,
    );
  }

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
