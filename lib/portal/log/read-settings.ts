// The one way to read a setting that is kept in the log.
import { Refusal } from "@/lib/core/base/errors";
import type { Entry, EntryType } from "@/lib/core/protocol/entries";
import type { Reader } from "@/lib/portal/db/platform";
import { type SettingType, withOwnEntries } from "./proved-settings";
import { readEntries } from "./read-entries";

export interface Setting<Value> {
  types: EntryType[];
  /** Takes all the log's setting entries. */
  valueIn(entries: readonly Entry[]): Value;
}

/**
 * `valueOf` is given the entries of `types`, oldest first. It runs again only when a setting has
 * changed, so readers share its value and must not alter it.
 */
export function defineSetting<Type extends SettingType, Value>(
  types: Type[],
  valueOf: (entries: Entry<Type>[]) => Value,
): Setting<Value> {
  const wanted = new Set<EntryType>(types);
  const values = new WeakMap<readonly Entry[], Value>();
  const valueIn = (entries: readonly Entry[]): Value => {
    if (!values.has(entries)) {
      values.set(entries, valueOf(entries.filter(({ type }) => wanted.has(type)) as Entry<Type>[]));
    }
    return values.get(entries) as Value;
  };
  return { types, valueIn };
}

/**
 * The value in force, proved against the signed head, or else a refusal. Within a commit it
 * includes what the same group has appended.
 */
export async function readSetting<Value>(reader: Reader, setting: Setting<Value>): Promise<Value> {
  return setting.valueIn(await reader.loggedSettings.read(reader));
}

/**
 * For pages and the sign-in that leads to them, which must still work when the log is damaged. The
 * value is then unproved, so no hold may be opened or decided by it. An entry that cannot be read
 * is passed over, unless `mustBeReadable`.
 */
export async function readSettingDespiteDamage<Value>(
  reader: Reader,
  setting: Setting<Value>,
  { mustBeReadable = false }: { mustBeReadable?: boolean } = {},
): Promise<Value> {
  try {
    return await readSetting(reader, setting);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const proved = reader.loggedSettings.lastProved;
    const later = await readEntries(reader, {
      type: { in: setting.types },
      index: { gt: proved.at(-1)?.index },
    });
    if (mustBeReadable && later.some(({ entry }) => !entry)) throw error;
    const entries = [...proved, ...later.flatMap(({ entry }) => entry ?? [])];
    return setting.valueIn(withOwnEntries(entries, reader));
  }
}

/** Asks no database, so the value may be out of date. */
export function lastKnownSetting<Value>(reader: Reader, setting: Setting<Value>): Value {
  return setting.valueIn(reader.loggedSettings.lastProved);
}
