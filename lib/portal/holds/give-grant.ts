import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import { formatTime, type Micros, MINUTE } from "@/lib/core/base/time";
import { narrowestTerms } from "@/lib/core/grants/terms";
import { type EntryData, memberRef, userActor } from "@/lib/core/protocol/entries";
import type { Giver, GrantTerms } from "@/lib/core/protocol/grant";
import type { GrantWish } from "@/lib/core/protocol/grants-api";
import { limits } from "@/lib/core/protocol/limits";
import type { Person } from "@/lib/core/protocol/permissions";
import { now } from "@/lib/portal/db/clock";
import { givenRow } from "@/lib/portal/grants/grant-rows";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import { approvalsOf, type Grantable, readGrantable, refuseGrant } from "./offer-grant";
import { type VerifiedHold, verifyHold } from "./verify-hold";

type Vote = Pick<EntryData<"hold.voted">, "api_token" | "passkey" | "grant">;

/** The terms that a wish comes to, as they are signed and logged. */
export async function readTerms(portal: Portal, id: string, wish: GrantWish): Promise<GrantTerms> {
  const grantable = await portal.log.snapshot(async (reader) =>
    readGrantable(reader, portal, await verifyHold(reader, portal.log, id)),
  );
  return termsFor(grantable, wish);
}

export function termsFor({ scopes, money }: Grantable, wish: GrantWish): GrantTerms {
  const { minutes, uses = limits.grantUses.usual } = wish;
  const ofReach = scopes.filter(({ reach }) => reach === (wish.reach ?? reach));
  if (ofReach.length === 0) {
    const offered = scopes.map(({ reach }) => reach).join(", ");
    throw refuseGrant(`This action cannot have a grant of that reach. It can have: ${offered}.`);
  }
  const chosen = ofReach.find(({ scope_hash }) => scope_hash === (wish.scope_hash ?? scope_hash));
  if (!chosen) {
    throw refuseGrant("The scope's hash is not this hold's, so you may have read another scope.");
  }
  return { reach: chosen.reach, scope_hash: chosen.scope_hash, minutes, uses, money };
}

/** The id of the hold that a decision's grant comes from. */
export function sourceOf(wish: GrantWish, decision: string, ids: string[]): string {
  if (decision !== "approve") {
    throw new Refusal("invalid_request", "grant goes only with an approval.");
  }
  const id = wish.hold ?? (ids.length === 1 ? ids[0] : undefined);
  if (id !== undefined && ids.includes(id)) return id;
  throw new Refusal("invalid_request", "grant.hold must be the id of one of the waiting holds.");
}

/**
 * Call it right after the approval that ends the hold. No grant arises unless all the counted
 * approvers gave this scope, and still have the passkey or token with which they did.
 */
export async function giveGrant(
  commit: Commit,
  source: VerifiedHold,
  { held, risk }: Grantable,
  last: { person: Person; vote: Vote },
  counted: Pick<Giver, "id" | "email" | "role" | "teams">[],
): Promise<void> {
  const votes = new Map<string, Vote>(approvalsOf(source)).set(last.person.id, last.vote);
  const terms = narrowestTerms(counted.map(({ id }) => votes.get(id)?.grant));
  if (!terms) return;
  const givers = counted.map((member) => ({
    ...memberRef(member),
    role: member.role,
    teams: member.teams,
    api_token: votes.get(member.id)?.api_token ?? null,
    passkey: votes.get(member.id)?.passkey?.credential ?? null,
  }));
  const { minutes, ...bounds } = terms;
  const start = earliest([commit.time, now()]);
  const expiresAt = earliest([
    start + BigInt(minutes) * MINUTE,
    ...(await readEndsOfMeans(commit, givers)),
  ]);
  if (expiresAt <= start) return;
  const data = {
    ...bounds,
    ...risk,
    grant: newId("grant"),
    hold: source.hold.id,
    opened: Number(source.hold.openedIndex),
    gate: held.gate,
    agent: held.agent,
    requester: held.requester?.id ?? null,
    session: held.session,
    policy: held.policy,
    expires_at: formatTime(expiresAt),
    givers,
  };
  const { index } = commit.append("grant.given", userActor(last.person), data);
  await commit.db.grant.create({ data: givenRow(commit.orgId, data, index) });
}

/** When each giver's token lapses. A token or a passkey that has gone counts as long lapsed. */
async function readEndsOfMeans({ db, orgId }: Commit, givers: Giver[]): Promise<Micros[]> {
  const ends: Micros[] = [];
  for (const { api_token: id, passkey: credential } of givers) {
    if (id !== null) {
      const token = await db.apiToken.findFirst({ where: { orgId, id, revokedAt: null } });
      ends.push(token?.expiresAt ?? 0n);
    }
    if (credential === null) continue;
    const passkey = await db.passkey.findFirst({ where: { orgId, credential, removedAt: null } });
    if (!passkey) ends.push(0n);
  }
  return ends;
}

function earliest(times: Micros[]): Micros {
  return times.reduce((one, other) => (one < other ? one : other));
}
