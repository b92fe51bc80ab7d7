import { ENDING_TYPES, endingBy } from "@/lib/core/grants/endings";
import { scopeOf } from "@/lib/core/grants/scope";
import {
  type Actor,
  type EntryData,
  parseEntry,
  PORTAL,
  userActor,
} from "@/lib/core/protocol/entries";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import type { Reach } from "@/lib/core/protocol/grant";
import type { Person } from "@/lib/core/protocol/permissions";
import { maskQuotedSecrets } from "@/lib/portal/envelopes/mask-quoted-secrets";
import type { Commit } from "@/lib/portal/log/commit";
import { readEntries } from "@/lib/portal/log/read-entries";
import type { Grant, Hold } from "@/prisma/generated/client";
import { ownEntryAt } from "./grant-entries";
import { findLiveGrants } from "./grant-rows";
import { proveGrant } from "./prove-grant";
import { findGrant } from "./read-grants";

/** Revoking a grant that is over changes nothing. It needs no proof, so damage cannot prevent it. */
export async function revokeGrant(
  commit: Commit,
  by: Person,
  id: string,
  reason: string | undefined,
): Promise<void> {
  const row = await findGrant(commit, by, id);
  if (row.endedIndex !== null || row.usesLeft === 0 || row.expiresAt <= commit.time) return;
  const masked = reason ? await maskQuotedSecrets(commit, [row.openedIndex], reason) : null;
  await endGrant(commit, row, userActor(by), { cause: "revoked", reason: masked });
}

/** Runs last in every commit, and logs the end of each grant that the commit's entries have ended. */
export async function endLapsedGrants(commit: Commit): Promise<void> {
  const endings = commit.rows
    .filter(({ type }) => ENDING_TYPES.includes(type))
    .flatMap(({ line }) => parseEntry(line) ?? []);
  if (endings.length === 0) return;
  const rows = await findLiveGrants(commit, commit.time);
  if (rows.length === 0) return;
  const stored = await readEntries(commit, { index: { in: rows.map((row) => row.givenIndex) } });
  const entries = new Map(stored.map(({ index, entry }) => [index, entry]));
  for (const row of rows) {
    const index = Number(row.givenIndex);
    const entry = entries.get(index) ?? ownEntryAt(commit, index);
    if (entry?.type !== "grant.given") continue;
    const later = endings.filter((ending) => ending.index > index);
    const cause = later.map((ending) => endingBy(entry.data, ending)).find((one) => one !== null);
    if (cause) await endGrant(commit, row, PORTAL, { cause, reason: null });
  }
}

/** A no outranks an earlier yes, so a denial ends each grant whose scope has the denied action. */
export async function endGrantsOfDenied(
  commit: Commit,
  { gateId, session }: Hold,
  denied: ExactObject | null,
): Promise<void> {
  if (session === null) return;
  for (const row of await findLiveGrants(commit, commit.time, { gateId, session })) {
    const proved = await proveGrant(commit, row);
    if (proved && denied && !sharesScope(denied, proved.envelope, proved.given.reach)) continue;
    await endGrant(commit, row, PORTAL, { cause: "denial", reason: null });
  }
}

/** Whether two calls of one session have the same scope, whichever of its agents made them. */
export function sharesScope(one: ExactObject, other: ExactObject, reach: Reach): boolean {
  const anyone = { gate: "", agent: null, session: "" };
  const [first, second] = [one, other].map((call) =>
    scopeOf({ ...call, agent: null }, reach, anyone),
  );
  return first !== null && first === second;
}

export async function endGrant(
  commit: Commit,
  { id, gateId }: Grant,
  actor: Actor,
  ending: Pick<EntryData<"grant.ended">, "cause" | "reason">,
): Promise<void> {
  const { index } = commit.append("grant.ended", actor, { grant: id, gate: gateId, ...ending });
  await commit.db.grant.update({ where: { id }, data: { endedIndex: index } });
}
