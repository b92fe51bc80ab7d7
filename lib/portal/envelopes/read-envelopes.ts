import { commitmentOf, SALT_SIZE } from "@/lib/core/crypto/commitment";
import type { EnvelopeSeal } from "@/lib/core/protocol/entries";
import { type ExactObject, isExactObject, parseExact } from "@/lib/core/protocol/exact-json";
import { NO_STAKES, type StakesLines } from "@/lib/core/wording/impact-words";
import type { ActionWords } from "@/lib/core/wording/word-action";
import type { Reader } from "@/lib/portal/db/platform";
import type { Envelope } from "@/prisma/generated/client";
import { EnvelopeCipher, type SaltedBody } from "./envelope-cipher";

export type KeptEnvelope =
  | { state: "none" | "altered" }
  | { state: "erased"; erasedIndex: bigint }
  | { state: "kept"; value: ExactObject; salt: Uint8Array; actionKey: string | null };

/** The envelope beside an entry, only if it is the very one that the entry sealed. */
export async function readEnvelope(
  reader: Reader,
  entryIndex: number | bigint,
  seal: EnvelopeSeal,
): Promise<KeptEnvelope> {
  const { db, orgId } = reader;
  if (seal === null) return { state: "none" };
  const row = await db.envelope.findUnique({ where: { orgId_entryIndex: { orgId, entryIndex } } });
  const erasure = row
    ? null
    : await db.erasure.findUnique({ where: { orgId_entryIndex: { orgId, entryIndex } } });
  if (erasure) return { state: "erased", erasedIndex: erasure.erasedIndex };
  const opened = row && new EnvelopeCipher(reader).decrypt(row.entryIndex, row.encrypted);
  if (!row || !opened || !matchesSeal(opened, seal)) return { state: "altered" };
  const value = parseExact(opened.body) as ExactObject;
  return { state: "kept", value, salt: opened.salt, actionKey: row.actionKey };
}

/** Empty for a body that someone has damaged, which the log check reports. */
export function readableEnvelope(body: string): ExactObject {
  try {
    const value = parseExact(body);
    return isExactObject(value) ? value : {};
  } catch {
    return {};
  }
}

export function matchesSeal({ salt, body }: SaltedBody, seal: EnvelopeSeal): boolean {
  return salt.length === SALT_SIZE && commitmentOf(salt, body) === seal?.commitment;
}

export type Summary = ActionWords &
  StakesLines &
  Pick<Envelope, "summary" | "reversibility"> & { isErased?: true };

export async function readSummaries(
  reader: Reader,
  entryIndexes: bigint[],
): Promise<Map<bigint, Summary>> {
  const { db, orgId } = reader;
  const rows = await db.envelope.findMany({
    where: { orgId, entryIndex: { in: entryIndexes } },
    omit: { orgId: true, encrypted: true, actionKey: true, copyKey: true },
  });
  const summaries = new Map<bigint, Summary>(rows.map((row) => [row.entryIndex, row]));
  for (const index of await readErased(
    reader,
    entryIndexes.filter((one) => !summaries.has(one)),
  )) {
    summaries.set(BigInt(index), {
      summary: "",
      headline: null,
      operation: null,
      target: null,
      money: null,
      count: null,
      repository: null,
      ...NO_STAKES,
      reversibility: null,
      isErased: true,
    });
  }
  return summaries;
}

/** Which of these entries have had their envelopes erased. */
export async function readErased(
  { db, orgId }: Reader,
  entryIndexes: (number | bigint)[],
): Promise<Set<number>> {
  const rows =
    entryIndexes.length === 0
      ? []
      : await db.erasure.findMany({
          where: { orgId, entryIndex: { in: entryIndexes.map(BigInt) } },
        });
  return new Set(rows.map(({ entryIndex }) => Number(entryIndex)));
}

/** An envelope can be 1 MiB, and on the embedded database every gate waits while a query runs. */
const BYTES_A_QUERY = 1024 * 1024;
const ENVELOPES_A_QUERY = 100;

/** The entries in their order, in groups whose envelopes one query may read. */
async function* inGroups<Sealed extends { index: number }>(
  { db, orgId }: Reader,
  entries: Sealed[],
): AsyncGenerator<Sealed[]> {
  for (let start = 0; start < entries.length; start += ENVELOPES_A_QUERY) {
    const some = entries.slice(start, start + ENVELOPES_A_QUERY);
    const rows =
      some.length === 1
        ? []
        : await db.$queryRaw<{ index: bigint; bytes: number }[]>`
          SELECT entry_index AS index, octet_length(encrypted) AS bytes FROM envelope
          WHERE org_id = ${orgId} AND entry_index = ANY (${some.map(({ index }) => index)}::bigint[])`;
    const sizes = new Map(rows.map(({ index, bytes }) => [Number(index), bytes]));
    let group: Sealed[] = [];
    let bytes = 0;
    for (const entry of some) {
      const size = sizes.get(entry.index) ?? 0;
      if (group.length > 0 && bytes + size > BYTES_A_QUERY) {
        yield group;
        group = [];
        bytes = 0;
      }
      group.push(entry);
      bytes += size;
    }
    yield group;
  }
}

/**
 * Each entry with its stored envelope, or with why there is none. It is not held against its seal.
 */
export async function* withEnvelopes<Sealed extends { index: number }>(
  reader: Reader,
  entries: Sealed[],
): AsyncGenerator<[Sealed, (SaltedBody & Summary) | "erased" | "missing" | "altered"]> {
  const cipher = new EnvelopeCipher(reader);
  for await (const some of inGroups(reader, entries)) {
    const rows = await reader.db.envelope.findMany({
      where: { orgId: reader.orgId, entryIndex: { in: some.map(({ index }) => index) } },
    });
    const kept = new Map(rows.map((row) => [Number(row.entryIndex), row]));
    // Read second, so that an erasure between the two reads does not look like a loss.
    const erased = await readErased(
      reader,
      some.map(({ index }) => index).filter((index) => !kept.has(index)),
    );
    for (const entry of some) {
      const row = kept.get(entry.index);
      const opened = row && cipher.decrypt(row.entryIndex, row.encrypted);
      if (row) yield [entry, opened ? { ...row, ...opened } : "altered"];
      else yield [entry, erased.has(entry.index) ? "erased" : "missing"];
    }
  }
}
