import { DAY, formatTime, knownTime } from "@/lib/core/base/time";
import type { Entry } from "@/lib/core/protocol/entries";
import type { Catalogue } from "./catalogue";
import { blocksOf, keys } from "./filing-keys";

/** What a period needs of the grants that were given before it. */
export interface EarlierGrants {
  /** The entries that gave, used or may have ended them. */
  entries: Entry[];
  /** The holds that they came from. */
  holds: string[];
  /** The entry that gave the oldest of them that the period uses, if it uses one. */
  oldestUsed: number | null;
}

/** They are those whose time reaches the period that begins at `start`, and those that it names. */
export async function findEarlierGrants(
  catalogue: Catalogue,
  { from, start }: { from: string; start: number },
  { named, used }: { named: Set<string>; used: Set<string> },
): Promise<EarlierGrants> {
  // A grant lasts less than a day.
  const days = [from, formatTime(knownTime(from) + DAY)].map(keys.grantsExpiring);
  const given = (await catalogue.find([...days, ...[...named].map(keys.grant)], start))
    .filter((entry) => entry.type === "grant.given")
    .filter(({ data }) => data.expires_at > from || named.has(data.grant));
  const [oldest] = given;
  if (!oldest) return { entries: [], holds: [], oldestUsed: null };

  const ownKeys = given.map(({ data }) => keys.grant(data.grant));
  const endingKeys = blocksOf(oldest.index, start).map(keys.grantEndingsNear);
  const entries = await catalogue.find([...ownKeys, ...endingKeys], start);
  return {
    entries: entries.filter(({ index }) => index >= oldest.index),
    holds: given.map(({ data }) => data.hold),
    oldestUsed: given.find(({ data }) => used.has(data.grant))?.index ?? null,
  };
}
