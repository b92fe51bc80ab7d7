import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import { DAY, formatOptionalTime, formatTime, MINUTE } from "@/lib/core/base/time";
import { mintToken } from "@/lib/core/crypto/tokens";
import { type Actor, type EndCause, memberRef, userActor } from "@/lib/core/protocol/entries";
import type { ApiTokenItem, NewApiToken, NewApiTokenBody } from "@/lib/core/protocol/people-api";
import { type Permission, type Person, roleMay } from "@/lib/core/protocol/permissions";
import { now } from "@/lib/portal/db/clock";
import { noteUse } from "@/lib/portal/db/note-use";
import type { Reader } from "@/lib/portal/db/platform";
import type { Commit } from "@/lib/portal/log/commit";

export async function createApiToken(
  commit: Commit,
  person: Person,
  body: NewApiTokenBody,
): Promise<NewApiToken> {
  const scopes = [...new Set(body.scopes)];
  const beyondRole = scopes.find((scope) => !roleMay(person.role, permissionFor(scope)));
  if (beyondRole) {
    throw new Refusal(
      "forbidden",
      `The role ${person.role} cannot give a token the scope "${beyondRole}".`,
    );
  }
  const id = newId("token");
  const { name } = body;
  const { token, hash, stub } = mintToken("personal");
  const expiresAt = commit.time + BigInt(body.expires_in_days) * DAY;
  const expires_at = formatTime(expiresAt);
  const { time } = commit.append("api_token.created", userActor(person), {
    api_token: id,
    member: memberRef(person),
    name,
    scopes,
    expires_at,
  });
  await commit.db.apiToken.create({
    data: {
      id,
      orgId: commit.orgId,
      memberId: person.id,
      name,
      scopes,
      tokenHash: hash,
      stub,
      createdAt: time,
      expiresAt,
    },
  });
  return { id, token, expires_at };
}

/** What a member must be allowed themselves, to give a token this scope. */
function permissionFor(scope: NewApiTokenBody["scopes"][number]): Permission {
  if (scope === "read") return "read_own";
  if (scope === "tasks") return "submit_tasks";
  return scope;
}

export async function personOfApiToken(
  reader: Reader,
  which: { tokenHash: string } | { id: string },
): Promise<Person | null> {
  const { db, orgId } = reader;
  const time = now();
  const token = await db.apiToken.findFirst({
    where: {
      orgId,
      ...which,
      revokedAt: null,
      expiresAt: { gt: time },
      member: { removedAt: null },
    },
    include: { member: true },
  });
  if (!token) return null;
  const { id, scopes, member } = token;
  if ((token.lastUsedAt ?? 0n) < time - MINUTE) {
    await noteUse(reader, db.apiToken.update({ where: { id }, data: { lastUsedAt: time } }));
  }
  return {
    id: member.id,
    email: member.email,
    role: member.role,
    teams: member.teams,
    via: { kind: "api_token", id, scopes },
  };
}

export async function listApiTokens(
  { db, orgId }: Reader,
  person: Person,
): Promise<ApiTokenItem[]> {
  const tokens = await db.apiToken.findMany({
    where: { orgId, memberId: person.id, revokedAt: null },
    orderBy: { createdAt: "desc" },
  });
  return tokens.map((token) => ({
    id: token.id,
    name: token.name,
    scopes: token.scopes,
    token_stub: token.stub,
    created_at: formatTime(token.createdAt),
    expires_at: formatTime(token.expiresAt),
    last_used_at: formatOptionalTime(token.lastUsedAt),
  }));
}

/** Returns how many it revoked. */
export async function revokeApiTokens(
  commit: Commit,
  by: Actor,
  which: { memberId?: string; id?: string },
  cause: EndCause,
): Promise<number> {
  const tokens = await commit.db.apiToken.findMany({
    where: { orgId: commit.orgId, ...which, revokedAt: null },
    include: { member: true },
  });
  for (const { id, name, member } of tokens) {
    const { time } = commit.append("api_token.revoked", by, {
      api_token: id,
      member: memberRef(member),
      name,
      cause,
    });
    await commit.db.apiToken.update({ where: { id }, data: { revokedAt: time } });
  }
  return tokens.length;
}
