// The keys under which the catalogue files an entry. They come of its text alone.
import { ACCESS_TYPES } from "@/lib/audit/report/v2/access";
import { COVERAGE_TYPES } from "@/lib/audit/report/v2/coverage";
import { SETTING_TYPES } from "@/lib/audit/report/v2/settings";
import { grantNamedBy } from "@/lib/core/grants/audit/grant-ledger";
import { ENDING_TYPES } from "@/lib/core/grants/endings";
import { CONTROL_TYPES } from "@/lib/core/policy/controls";
import type { Entry, EntryType } from "@/lib/core/protocol/entries";

/** Some keys stand for a run of this many entries. */
const BLOCK = 4096;

const STATE_TYPES = new Set<string>([
  ...ACCESS_TYPES,
  ...SETTING_TYPES,
  ...CONTROL_TYPES,
  ...COVERAGE_TYPES,
]);
const RIGHTS_TYPES: EntryType[] = [
  "invitation.created",
  "invitation.withdrawn",
  "api_token.revoked",
];

export const keys = {
  /** What a report's state at the start is made of. */
  state: "state",
  /** What the check of people's rights needs besides. */
  rights: "rights",
  hold: (id: string): string => `hold ${id}`,
  /** A hold's opening, and the decisions that name the hold by its gate's id for it. */
  claim: (gate: string, holdId: string): string => `claim ${gate} ${holdId}`,
  openedFor: (gate: string, decisionId: string): string => `opened ${gate} ${decisionId}`,
  resultsOf: (index: number): string => `results ${index}`,
  grant: (id: string): string => `grant ${id}`,
  grantsExpiring: (time: string): string => `expiring ${time.slice(0, 10)}`,
  grantEndingsNear: (index: number): string => `endings ${Math.floor(index / BLOCK)}`,
  erasuresNear: (index: number): string => `erasures ${Math.floor(index / BLOCK)}`,
};

/** An index in each block that `[start, end)` touches. */
export function blocksOf(start: number, end: number): number[] {
  const indexes: number[] = [];
  for (let index = start - (start % BLOCK); index < end; index += BLOCK) indexes.push(index);
  return indexes;
}

export function keysOf(entry: Entry): string[] {
  const { type, data, index } = entry;
  const hold = holdOf(entry);
  const grant = grantOf(entry);
  const claim = claimOf(entry);
  const found = claim ? [claim] : [];
  if (hold) found.push(keys.hold(hold));
  if (grant) found.push(keys.grant(grant));
  if (STATE_TYPES.has(type)) found.push(keys.state);
  if (RIGHTS_TYPES.includes(type)) found.push(keys.rights);
  if (ENDING_TYPES.includes(type)) found.push(keys.grantEndingsNear(index));
  if (type === "hold.opened") found.push(keys.openedFor(data.gate, data.decision_id));
  if (type === "action.reported") found.push(keys.resultsOf(data.about));
  if (type === "grant.given") found.push(keys.grantsExpiring(data.expires_at));
  if (type === "envelopes.erased") found.push(...new Set(data.entries.map(keys.erasuresNear)));
  return found;
}

export function holdOf({ data }: Entry): string | null {
  return "hold" in data ? data.hold : null;
}

/** The grant that an entry gives, uses or ends, or of whose use it is the result. */
export function grantOf(entry: Entry): string | null {
  if (entry.type !== "action.reported") return grantNamedBy(entry);
  return entry.data.hold === null ? entry.data.grant : null;
}

export function claimOf(entry: Entry): string | null {
  if (entry.type === "hold.opened" || entry.type === "decision.made") {
    const { gate, hold_id } = entry.data;
    return hold_id === null ? null : keys.claim(gate, hold_id);
  }
  if (!isEvidence(entry)) return null;
  const { gate, reported } = entry.data;
  return reported.hold ? keys.claim(gate, reported.hold.hold_id) : null;
}

export function isEvidence(
  entry: Entry,
): entry is Entry<"decision.received" | "decision.amended" | "decision.conflicted"> {
  return (
    entry.type === "decision.received" ||
    entry.type === "decision.amended" ||
    entry.type === "decision.conflicted"
  );
}
