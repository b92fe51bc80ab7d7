import { Refusal } from "@/lib/core/base/errors";
import { type Entry, type EntryType, parseEntry } from "@/lib/core/protocol/entries";
import type { Reader } from "@/lib/portal/db/platform";
import { Commit } from "./commit";
import { readEntries } from "./read-entries";

/**
 * Every entry of these types, oldest first. Settings that change seldom are read from the log
 * itself, and have no table to keep in step.
 * Within a commit it includes what the same group has appended, which is not in the database yet.
 */
export async function readSettingEntries<Type extends EntryType>(
  reader: Reader,
  types: Type[],
): Promise<Entry<Type>[]> {
  const unwritten =
    reader instanceof Commit
      ? reader.rows.filter((row) => (types as EntryType[]).includes(row.type))
      : [];
  const stored = await readEntries(reader, { type: { in: types } });
  return [
    ...stored,
    ...unwritten.map(({ index, line }) => ({ index, entry: parseEntry(line) })),
  ].map(({ index, entry }) => {
    // Passing over it could drop a rule.
    if (!entry || !(types as EntryType[]).includes(entry.type)) {
      throw new Refusal("log_unverified", `Entry ${index} cannot be read.`);
    }
    return entry as Entry<Type>;
  });
}
