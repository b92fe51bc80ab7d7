import { Refusal } from "@/lib/core/base/errors";
import { formatTime, type Micros } from "@/lib/core/base/time";
import { scopeSentence } from "@/lib/core/grants/grant-words";
import type { DecideReply } from "@/lib/core/protocol/engine-wire";
import { clockOf, type Entry } from "@/lib/core/protocol/entries";
import type { GrantUse } from "@/lib/core/protocol/grant";
import type { GrantDetail, GrantItem, GrantsQuery } from "@/lib/core/protocol/grants-api";
import { limits } from "@/lib/core/protocol/limits";
import { onlyOwn, type Person, roleMay } from "@/lib/core/protocol/permissions";
import { argumentsLine } from "@/lib/core/wording/arguments-line";
import { grantEndingWords } from "@/lib/core/wording/grant-ending";
import { sentenceOf } from "@/lib/core/wording/word-action";
import { now } from "@/lib/portal/db/clock";
import { type Page, pageOf, readCursor } from "@/lib/portal/db/paging";
import type { Reader } from "@/lib/portal/db/platform";
import {
  readableEnvelope,
  readSummaries,
  withEnvelopes,
} from "@/lib/portal/envelopes/read-envelopes";
import { readGateNames } from "@/lib/portal/gates/gate-names";
import { readEntries } from "@/lib/portal/log/read-entries";
import { readResults } from "@/lib/portal/results/read-results";
import type { Grant, Hold } from "@/prisma/generated/client";
import { readGrantEntries } from "./grant-entries";
import { liveAt } from "./grant-rows";

/** An envelope can be 1 MiB and a grant can have 1,000 uses, so their size bounds the reading. */
const MOST_CHARACTERS = 4 * 2 ** 20;

/** Newest first. */
export async function listGrants(
  reader: Reader,
  person: Person,
  { status, gate, session, limit, cursor }: GrantsQuery,
): Promise<Page<GrantItem>> {
  const [before] = readCursor(cursor, 1);
  const live = liveAt(now());
  const rows = await reader.db.grant.findMany({
    where: {
      ...{ live, over: { NOT: live }, all: {} }[status],
      orgId: reader.orgId,
      gateId: gate,
      session,
      requesterId: onlyOwn(person),
      givenIndex: { lt: before },
    },
    orderBy: { givenIndex: "desc" },
    take: limit + 1,
  });
  const page = pageOf(rows, limit, (row) => [row.givenIndex]);
  return { ...page, items: await grantItemsOf(reader, person, page.items) };
}

/** Someone else's grant and a missing one get the same answer. */
export async function findGrant({ db, orgId }: Reader, person: Person, id: string): Promise<Grant> {
  const row = await db.grant.findFirst({ where: { orgId, id, requesterId: onlyOwn(person) } });
  if (!row) throw new Refusal("not_found", "There is no such grant.");
  return row;
}

export async function readGrant(reader: Reader, person: Person, id: string): Promise<GrantDetail> {
  const [item] = await grantItemsOf(reader, person, [await findGrant(reader, person, id)]);
  if (!item) throw new Refusal("record_altered", "The log has no entry that gave this grant.");
  const entries = await readGrantEntries(reader, id, limits.grantUses.max + 1);
  const uses = entries.filter((entry) => entry.type === "decision.made");
  const indexes = uses.map(({ index }) => BigInt(index));
  const summaries = await readSummaries(reader, indexes);
  const resultsOf = await readResults(reader, indexes);
  const lines = await readArgumentLines(reader, uses);
  const calls = uses.map((entry) => {
    const words = summaries.get(BigInt(entry.index));
    return {
      use: entry.data.grant?.use ?? 0,
      decision_id: entry.data.decision_id,
      log_index: entry.index,
      time: clockOf(entry),
      sentence: sentenceOf(entry.data.action, words),
      summary: words?.summary || null,
      arguments: lines.get(entry.index) ?? null,
      ...resultsOf(BigInt(entry.index)),
    };
  });
  return { ...item, moved: uses[0]?.data.grant?.moved ?? 0, calls };
}

/** By entry. Nobody saw these calls before they ran, so this is where someone can. */
async function readArgumentLines(
  reader: Reader,
  uses: Entry[],
): Promise<Map<number, string | null>> {
  const lines = new Map<number, string | null>();
  let characters = 0;
  for await (const [{ index }, kept] of withEnvelopes(reader, uses)) {
    if (typeof kept === "string") continue;
    lines.set(index, argumentsLine(readableEnvelope(kept.body)));
    characters += kept.body.length;
    if (characters > MOST_CHARACTERS) break;
  }
  return lines;
}

/** The grant that came of one of these holds. */
export async function readGrantOfHold(
  reader: Reader,
  person: Person,
  holds: Hold[],
): Promise<GrantItem | null> {
  const rows = await reader.db.grant.findMany({
    where: { orgId: reader.orgId, openedIndex: { in: holds.map((hold) => hold.openedIndex) } },
  });
  return (await grantItemsOf(reader, person, rows))[0] ?? null;
}

/** By entry, the use that each of these decisions was. */
export async function readUses(reader: Reader, indexes: bigint[]): Promise<Map<bigint, GrantUse>> {
  const stored = indexes.length === 0 ? [] : await readEntries(reader, { index: { in: indexes } });
  return new Map(
    stored.flatMap(({ index, entry }) =>
      entry?.type === "decision.made" && entry.data.grant
        ? [[BigInt(index), entry.data.grant]]
        : [],
    ),
  );
}

/** Whether the grant that allowed the decision at this entry has been ended since. */
export async function hasGrantEnded(reader: Reader, index: bigint): Promise<boolean> {
  const use = (await readUses(reader, [index])).get(index);
  const row = use && (await reader.db.grant.findUnique({ where: { id: use.id } }));
  return use !== undefined && row?.endedIndex !== null;
}

/** What a caller is told of the grant that allowed the decision at this entry. */
export async function readUseReply(reader: Reader, index: bigint): Promise<DecideReply["grant"]> {
  const use = (await readUses(reader, [index])).get(index);
  const row = use && (await reader.db.grant.findUnique({ where: { id: use.id } }));
  return use && row ? replyAbout(reader, row, use.use) : undefined;
}

/** What a caller who has spent this hold's approval is told of the grant that came with it. */
export async function readGivenReply(reader: Reader, hold: Hold): Promise<DecideReply["grant"]> {
  const row = await reader.db.grant.findFirst({
    where: { ...liveAt(now()), orgId: reader.orgId, openedIndex: hold.openedIndex },
  });
  return row ? replyAbout(reader, row) : undefined;
}

/** `use` is the number of the call that is answered, if that is one of the grant's uses. */
async function replyAbout(reader: Reader, row: Grant, use?: number): Promise<DecideReply["grant"]> {
  const entry = (await readEntries(reader, { index: row.givenIndex }))[0]?.entry;
  if (entry?.type !== "grant.given") return undefined;
  const { givers, expires_at, uses } = entry.data;
  return {
    id: row.id,
    given_by: givers.map(({ email }) => email),
    expires_ts: expires_at,
    uses_left: use === undefined ? row.usesLeft : uses - use,
  };
}

/** It leaves out a row that no entry stands behind, which the log's check reports. */
async function grantItemsOf(reader: Reader, person: Person, rows: Grant[]): Promise<GrantItem[]> {
  if (rows.length === 0) return [];
  const indexes = rows.flatMap(({ givenIndex, endedIndex }) =>
    [givenIndex, endedIndex ?? []].flat(),
  );
  const stored = await readEntries(reader, { index: { in: indexes } });
  const entries = new Map(stored.map(({ index, entry }) => [BigInt(index), entry]));
  const gateNames = await readGateNames(reader);
  const members = await reader.db.member.findMany({
    where: { id: { in: rows.flatMap(({ requesterId }) => requesterId ?? []) } },
  });
  const time = now();
  const items: GrantItem[] = [];
  const openings = rows.map((row) => ({ index: Number(row.openedIndex), row }));
  for await (const [{ row }, kept] of withEnvelopes(reader, openings)) {
    const entry = entries.get(row.givenIndex);
    if (entry?.type !== "grant.given") continue;
    const { data } = entry;
    const status = statusOf(row, time);
    items.push({
      id: row.id,
      status,
      reach: data.reach,
      sentence: scopeSentence(typeof kept === "string" ? null : readableEnvelope(kept.body), data),
      scope_hash: data.scope_hash,
      hold: data.hold,
      gate: { id: data.gate, name: gateNames.get(data.gate) ?? data.gate },
      session: data.session,
      requester: members.find(({ id }) => id === data.requester)?.email ?? null,
      given_by: data.givers.map(({ email }) => email),
      given_at: clockOf(entry),
      given_index: entry.index,
      expires_at: formatTime(row.expiresAt),
      uses: data.uses,
      used: data.uses - row.usesLeft,
      money: data.money,
      ended: endingOf(entries.get(row.endedIndex ?? -1n)),
      may_revoke: status === "live" && mayRevoke(person),
    });
  }
  return items;
}

function statusOf({ endedIndex, usesLeft, expiresAt }: Grant, time: Micros): GrantItem["status"] {
  if (endedIndex !== null) return "ended";
  if (usesLeft <= 0) return "used_up";
  return expiresAt > time ? "live" : "expired";
}

function endingOf(entry: Entry | null | undefined): GrantItem["ended"] {
  if (entry?.type !== "grant.ended") return null;
  const { data, actor, index } = entry;
  const words = grantEndingWords(data, actor.name ?? actor.id, "it");
  return { cause: data.cause, words, time: clockOf(entry), entry: index };
}

function mayRevoke({ role, via }: Person): boolean {
  return roleMay(role, "revoke_grants") && (via.kind === "session" || via.scopes.includes("deny"));
}
