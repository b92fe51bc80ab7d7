// A key lets its caller find a hold again, from any process, for as long as the log lasts.
import { toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { DAY, knownTime, SECOND } from "@/lib/core/base/time";
import { hmacSha256 } from "@/lib/core/crypto/primitives";
import { clockOf } from "@/lib/core/protocol/entries";
import { actorText, commandOf, textAt } from "@/lib/core/protocol/envelope";
import { compactJson, type ExactJson, type ExactObject } from "@/lib/core/protocol/exact-json";
import type { Policy } from "@/lib/core/protocol/policy";
import { deriveSecret } from "@/lib/portal/config/keys";
import type { Platform, Reader } from "@/lib/portal/db/platform";
import type { Caller } from "@/lib/portal/gates/authenticate-caller";
import { type Commit, queryRows } from "@/lib/portal/log/commit";
import { readEntries } from "@/lib/portal/log/read-entries";
import { Prisma } from "@/prisma/generated/client";

export interface CallKey {
  keyHash: string;
  callHash: string;
  /** Whether it may use an approval up. */
  spends: boolean;
  /** The portal has just made it up, so it has no hold. */
  isNew: boolean;
  /** The portal built the envelope, from a bare call. */
  isPricedHere: boolean;
}

/** Another request opened the key's hold while this one waited for the log's lock. */
export class KeyTaken extends Refusal {
  constructor() {
    super("unavailable", "Another request with this key has just opened its hold. Ask again.", 1);
  }
}

/**
 * Both hashes go into the log, so they are keyed: a key or an argument may be easy to guess. The
 * call's also covers the key, so that it does not show which calls are alike.
 */
export function hashKey(
  { keys, orgId }: Platform,
  { gate, agent }: Caller,
  key: string,
  identity: ExactJson,
): Pick<CallKey, "keyHash" | "callHash"> {
  const secret = deriveSecret(keys, "call keys", orgId);
  const keyHash = toHex(hmacSha256(secret, compactJson([gate.id, agent?.id ?? null, key])));
  return { keyHash, callHash: toHex(hmacSha256(secret, compactJson([keyHash, identity]))) };
}

/**
 * What makes two envelopes the same call. A price is no part of it, since it changes with the disk
 * and the client's version. In a priced envelope the verb, target and count are part of the price,
 * but in any other they may be all that tells two actions apart.
 */
export function identityOf(envelope: ExactObject): ExactJson {
  const isPriced = textAt(envelope, "context", "priced_because") !== null;
  const { action = null, target = null, magnitude = null, params = {} } = envelope;
  return [
    "envelope",
    textAt(envelope, "action", "ability"),
    params,
    textAt(envelope, "agent", "session_id"),
    actorText(envelope),
    isPriced ? null : [action, target, magnitude, commandOf(envelope)],
  ];
}

/** The portal's id of the key's hold, or null if it has none. */
export async function findKeyedHold(reader: Reader, key: CallKey): Promise<string | null> {
  if (key.isNew) return null;
  const [found] = await queryRows<{ id: string }>(
    reader,
    Prisma.sql`SELECT id FROM hold WHERE key_hash = ${key.keyHash}`,
  );
  return found?.id ?? null;
}

/** For a request that found no hold before it took the log's lock. */
export async function requireKeyUnused(commit: Commit, key: CallKey): Promise<void> {
  if ((await findKeyedHold(commit, key)) !== null) throw new KeyTaken();
}

/**
 * A restore loses the keys that were first used after its backup, and such a key then looks new.
 * Its caller may come back for as long as a hold lasts, and a day after that.
 */
export async function mayBeForgotten(
  commit: Commit,
  key: CallKey | null,
  { hold_seconds }: Policy,
): Promise<boolean> {
  if (!key || key.isNew) return false;
  const [last] = await commit.cached("last restore", () =>
    readEntries(commit, { type: "log.restore_acknowledged" }, { order: "desc", take: 1 }),
  );
  if (!last?.entry) return false;
  return commit.time < knownTime(clockOf(last.entry)) + BigInt(hold_seconds) * SECOND + DAY;
}
