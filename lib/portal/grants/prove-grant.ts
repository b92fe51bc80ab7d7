import { Refusal } from "@/lib/core/base/errors";
import { ENDING_TYPES, endingBy } from "@/lib/core/grants/endings";
import type { EntryData } from "@/lib/core/protocol/entries";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import type { GivenGrant } from "@/lib/core/protocol/grant";
import { readEnvelope } from "@/lib/portal/envelopes/read-envelopes";
import type { Commit } from "@/lib/portal/log/commit";
import type { Grant } from "@/prisma/generated/client";
import { proveAt, proveLatest, readSince } from "./grant-entries";

export interface ProvedGrant {
  given: GivenGrant;
  /** Its hold's opening and envelope, and the salt of that. */
  opening: EntryData<"hold.opened">;
  envelope: ExactObject;
  salt: Uint8Array;
}

/** An erasure's entry can be long, and shows anyway in that the envelope is gone. */
const CHECKED_ENDINGS = ENDING_TYPES.filter((type) => type !== "envelopes.erased");

/** The grant as the signed log has it. Null if that cannot be shown, or a later entry ends it. */
export function proveGrant(commit: Commit, row: Grant): Promise<ProvedGrant | null> {
  return nullIfUnproved(commit.cached(`grant ${row.id}`, () => readProved(commit, row)));
}

async function readProved(commit: Commit, row: Grant): Promise<ProvedGrant | null> {
  const entry = await proveAt(commit, Number(row.givenIndex));
  if (entry.type !== "grant.given" || entry.data.grant !== row.id) return null;
  const given = entry.data;
  const later = await readSince(commit, entry.index, CHECKED_ENDINGS);
  if (later.some((one) => one === null || endingBy(given, one) !== null)) return null;
  const opening = await proveAt(commit, given.opened);
  if (opening.type !== "hold.opened") return null;
  const kept = await readEnvelope(commit, given.opened, opening.data.envelope);
  if (kept.state !== "kept") return null;
  return { given, opening: opening.data, envelope: kept.value, salt: kept.salt };
}

/** How far a grant has been used. Null if it has been ended, or its row and the log disagree. */
export async function proveUsage(
  commit: Commit,
  row: Grant,
  given: GivenGrant,
): Promise<{ used: number; moved: number } | null> {
  const latest = await nullIfUnproved(proveLatest(commit, row.id));
  if (!latest || latest.type === "grant.ended") return null;
  const last = latest.type === "decision.made" ? latest.data.grant : undefined;
  const used = last?.use ?? 0;
  return row.usesLeft === given.uses - used ? { used, moved: last?.moved ?? 0 } : null;
}

async function nullIfUnproved<Value>(proving: Promise<Value>): Promise<Value | null> {
  try {
    return await proving;
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}
