// A full check's catalogue, in shards. The signed record says how many there are, and each has a MAC
// that ties it to that record and its place, so that none can be changed, swapped or left out.
import { knownTime } from "@/lib/core/base/time";
import { equalSecrets, hmacSha256 } from "@/lib/core/crypto/primitives";
import { deriveSecret } from "@/lib/portal/config/keys";
import type { Reader } from "@/lib/portal/db/platform";
import { Broken } from "./broken";
import type { Filings, ReadFilings } from "./catalogue";
import type { CheckRecord } from "./check-record";

const SHARDS_A_QUERY = 200;

export async function storeShards(
  reader: Reader,
  record: CheckRecord,
  shards: Filings[][],
): Promise<void> {
  const { db, orgId } = reader;
  const checkedAt = knownTime(record.clock);
  for (let low = 0; low < shards.length; low += SHARDS_A_QUERY) {
    const data = shards.slice(low, low + SHARDS_A_QUERY).map((buckets, offset) => {
      const number = low + offset;
      const filings = JSON.stringify(buckets.flat());
      return { orgId, checkedAt, number, filings, mac: macOf(reader, record, number, filings) };
    });
    await db.catalogueShard.createMany({ data, skipDuplicates: true });
  }
}

/** Reads only the shards that are asked for, and each once. */
export function shardReader(reader: Reader, record: CheckRecord): ReadFilings {
  const { db, orgId } = reader;
  const checkedAt = knownTime(record.clock);
  const known = new Map<number, Filings>();
  return async (codes) => {
    const numbers = [...new Set(codes.map((code) => code % record.shards))];
    const unread = numbers.filter((number) => !known.has(number));
    while (unread.length > 0) {
      const rows = await db.catalogueShard.findMany({
        where: { orgId, checkedAt, number: { in: unread.splice(0, SHARDS_A_QUERY) } },
      });
      for (const { number, filings, mac } of rows) {
        if (!equalSecrets(mac, macOf(reader, record, number, filings))) continue;
        known.set(number, JSON.parse(filings) as Filings);
      }
    }
    return numbers.map((number) => {
      const filings = known.get(number);
      if (filings) return filings;
      throw new Broken(null, "The last check's catalogue is missing, or was changed.");
    });
  };
}

function macOf(
  { keys, orgId }: Reader,
  { root, clock, shards }: CheckRecord,
  number: number,
  filings: string,
): Uint8Array<ArrayBuffer> {
  const text = [root, clock, shards, number, filings].join("\n");
  return new Uint8Array(hmacSha256(deriveSecret(keys, "catalogue", orgId), text));
}
