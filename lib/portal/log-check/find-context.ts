import { type Entry, parseEntry } from "@/lib/core/protocol/entries";
import type { Reader } from "@/lib/portal/db/platform";
import { findDecisions, keyOf } from "@/lib/portal/decisions/decision-rows";
import { readProvedLines } from "@/lib/portal/log/proved-lines";
import { indexAtTime } from "@/lib/portal/log/read-entries";
import { Broken } from "./broken";
import type { Catalogue } from "./catalogue";
import { CHECK_PAGE } from "./check-chain";
import { claimOf, grantOf, holdOf, isEvidence, keys } from "./filing-keys";
import { findEarlierGrants } from "./find-grants";

/** The entries `[start, end)`, of which none is before the time `from`. */
export interface Period {
  from: string;
  start: number;
  end: number;
}

export interface Context {
  /** The entries before the period that it depends on, in order and proved. */
  entries: Entry[];
  /** The entry that gave the oldest earlier grant that the period uses, if it uses one. */
  oldestGrant: number | null;
}

/** What a period's entries refer to. */
interface Cited {
  holds: Set<string>;
  grants: { named: Set<string>; used: Set<string> };
  entries: Entry[][];
}

/** The index of the first entry that is not before `time`. The one at `last` is known not to be. */
export async function findBoundary(
  reader: Reader,
  catalogue: Catalogue,
  last: number,
  time: string,
): Promise<number> {
  // The search reads unproved lines, so the two between which it ends are read again.
  const index = await indexAtTime(reader, last, time);
  for (const entry of await catalogue.read([Math.max(index - 1, 0), index])) {
    const isOnItsSide = entry.index < index ? entry.time < time : entry.time >= time;
    if (isOnItsSide) continue;
    throw new Broken(entry.index, `Entry ${entry.index} was changed during the export.`);
  }
  return index;
}

export async function findContext(
  reader: Reader,
  catalogue: Catalogue,
  period: Period,
  onPage: () => void,
): Promise<Context> {
  const { start, end } = period;
  if (start === 0) return { entries: [], oldestGrant: null };
  const cited: Cited = {
    holds: new Set(await catalogue.holdsEndingFrom(start)),
    grants: { named: new Set(), used: new Set() },
    entries: [],
  };
  for (let low = start; low < end; low += CHECK_PAGE) {
    onPage();
    const most = Math.min(CHECK_PAGE, end - low);
    // A line that was changed only while it is read here would leave out what it cites.
    const lines = await readProvedLines(reader, catalogue.head, low, most);
    const page = lines.flatMap(({ line }) => parseEntry(line) ?? []);
    await noteCited(reader, catalogue, start, page, cited);
  }
  const grants = await findEarlierGrants(catalogue, period, cited.grants);
  const steps = await catalogue.find([...cited.holds, ...grants.holds].map(keys.hold), start);
  const claimKeys = steps.flatMap((entry) => claimOf(entry) ?? []);
  // A repeat may be the record that used a hold's approval up.
  const claims = await catalogue.find(claimKeys, start);
  const entries = inOrder([
    ...(await catalogue.find([keys.state], start)),
    ...cited.entries.flat(),
    ...grants.entries,
    ...steps.filter(({ type }) => type !== "grant.given"),
    ...claims,
    ...(await readFirstRecords(reader, catalogue, claims)),
  ]);
  return { entries, oldestGrant: grants.oldestUsed };
}

/** Each once. */
export function inOrder(entries: Entry[]): Entry[] {
  const byIndex = new Map(entries.map((entry) => [entry.index, entry]));
  return [...byIndex.values()].sort((a, b) => a.index - b.index);
}

async function noteCited(
  reader: Reader,
  catalogue: Catalogue,
  start: number,
  page: Entry[],
  { holds, grants, entries }: Cited,
): Promise<void> {
  const openingKeys: string[] = [];
  const earlyKeys: string[] = [];
  const actions: number[] = [];
  for (const entry of page) {
    const hold = holdOf(entry);
    const grant = grantOf(entry);
    const claim = claimOf(entry);
    if (hold && entry.type !== "hold.opened") holds.add(hold);
    if (grant) grants.named.add(grant);
    if (grant && entry.type === "decision.made") grants.used.add(grant);
    if (claim) (entry.type === "hold.opened" ? earlyKeys : openingKeys).push(claim);
    if (isEvidence(entry)) {
      openingKeys.push(keys.openedFor(entry.data.gate, entry.data.decision_id));
    }
    if (entry.type === "action.reported" && entry.data.about < start) {
      actions.push(entry.data.about);
    }
  }
  for (const entry of await catalogue.find(openingKeys, start)) {
    if (entry.type === "hold.opened") holds.add(entry.data.hold);
  }
  // A gate may report a hold's outcome just before the period, and send the hold just after.
  const early = await catalogue.find(earlyKeys, start);
  entries.push(
    early.filter(({ type }) => type === "decision.received" || type === "decision.made"),
    await readFirstRecords(reader, catalogue, early),
    await catalogue.read(actions),
    await catalogue.find(actions.map(keys.resultsOf), start),
  );
}

/**
 * The record that each amendment adds to. It may name no hold, so only the table can find it. There
 * is always exactly one, so the table cannot hide it.
 */
async function readFirstRecords(
  reader: Reader,
  catalogue: Catalogue,
  entries: Entry[],
): Promise<Entry[]> {
  const amendments = entries.filter((entry) => entry.type === "decision.amended");
  const firsts: Entry[] = [];
  for (let low = 0; low < amendments.length; low += CHECK_PAGE) {
    const some = amendments.slice(low, low + CHECK_PAGE);
    const rows = await findDecisions(
      reader,
      some.map(({ data }) => data),
    );
    const found = await catalogue.read([...rows.values()].map((row) => Number(row.entryIndex)));
    const recorded = new Set(
      found.map(({ type, data }) =>
        type === "decision.received" || type === "decision.made"
          ? keyOf(data.gate, data.decision_id)
          : null,
      ),
    );
    const lost = some.find(({ data }) => !recorded.has(keyOf(data.gate, data.decision_id)));
    if (lost) {
      throw new Broken(lost.index, `The decision that entry ${lost.index} amends cannot be found.`);
    }
    firsts.push(...found);
  }
  return firsts;
}
