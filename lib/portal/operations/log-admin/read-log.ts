import { toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { entryData } from "@/lib/core/protocol/entries";
import type { EntriesQuery, EntryGroup, EntryItem, LogSummary } from "@/lib/core/protocol/log-api";
import { type Page, pageOf, readCursor } from "@/lib/portal/db/paging";
import type { Reader } from "@/lib/portal/db/platform";
import { readSummaries } from "@/lib/portal/envelopes/read-envelopes";
import { readGateNames } from "@/lib/portal/gates/gate-names";
import { readLastCheck } from "@/lib/portal/log-check/check-record";
import type { Portal } from "@/lib/portal/log/log";
import { readCheckpoint } from "@/lib/portal/log/prove";
import {
  entryItemOf,
  readEntries,
  readKeyHistory,
  type StoredEntry,
} from "@/lib/portal/log/read-entries";
import { countUnindexed } from "@/lib/portal/search/blocks";

const GROUP_TYPES: Record<EntryGroup, RegExp> = {
  holds: /^hold\./,
  erasures: /^envelopes\./,
  decisions: /^decision\./,
  tasks: /^task\./,
  gates: /^(gate|registration_token|connect_code|agents?)\./,
  people: /^(member|invitation|api_token|team|passkey)\./,
  settings: /^(organisation|policy|task_phrases|approval_rule|channel|sso|retention)\./,
  log: /^(log|attestation|finding)\./,
};

export async function readLogSummary(portal: Portal): Promise<LogSummary> {
  const { keyring } = portal.log;
  const checkpoint = await readCheckpoint(portal);
  const head = keyring.open(checkpoint);
  // The key comes from this server's own, never from the database, which could name anyone's.
  const verifier_key = (head?.signer ?? keyring.signers.at(-1))?.verifier.text ?? "";
  const organisation_name = await readOrganisationName(portal);
  return {
    origin: keyring.origin,
    organisation_name,
    verifier_key,
    keys: await readKeyHistory(portal),
    checkpoint,
    head: head && { size: head.size, root: toHex(head.root) },
    last_check: await readLastCheck(portal),
    unindexed_entries: await countUnindexed(portal, head?.size ?? 0),
  };
}

export async function readOrganisationName(reader: Reader): Promise<string | null> {
  const [last] = await readEntries(
    reader,
    { type: "organisation.named" },
    { order: "desc", take: 1 },
  );
  return last?.entry?.type === "organisation.named" ? last.entry.data.name : null;
}

export async function listEntries(
  reader: Reader,
  { about, cursor, limit }: EntriesQuery,
): Promise<Page<EntryItem>> {
  const [before] = readCursor(cursor, 1);
  const type = about && {
    in: Object.keys(entryData).filter((name) => GROUP_TYPES[about].test(name)),
  };
  const entries = await readEntries(
    reader,
    { type, index: { lt: before } },
    { order: "desc", take: limit + 1 },
  );
  const page = pageOf(entries, limit, ({ index }) => [BigInt(index)]);
  return { ...page, items: await itemsOf(reader, page.items) };
}

export async function readEntry(reader: Reader, index: number): Promise<EntryItem> {
  const [item] = await itemsOf(reader, await readEntries(reader, { index }));
  if (!item) throw new Refusal("not_found", `The log has no entry ${index}.`);
  return item;
}

/** The log holds no commands, so each line is given its action's summary from beside the log. */
async function itemsOf(reader: Reader, entries: StoredEntry[]): Promise<EntryItem[]> {
  const holdOf = ({ entry }: StoredEntry): string =>
    entry && "hold" in entry.data ? (entry.data.hold ?? "") : "";
  const holds = await reader.db.hold.findMany({
    where: { orgId: reader.orgId, id: { in: entries.map(holdOf) } },
    select: { id: true, openedIndex: true },
  });
  const openings = new Map(holds.map(({ id, openedIndex }) => [id, openedIndex]));
  const envelopeIndexOf = (stored: StoredEntry): bigint =>
    openings.get(holdOf(stored)) ?? BigInt(stored.index);
  const summaries = await readSummaries(reader, entries.map(envelopeIndexOf));
  const gateNames = await readGateNames(reader);
  return entries.map((stored) => {
    const kept = summaries.get(envelopeIndexOf(stored));
    // The summary beside the sentence names the object.
    return entryItemOf(stored, gateNames, { summary: kept?.summary, headline: kept?.operation });
  });
}
