import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import { formatTime, type Micros, MINUTE } from "@/lib/core/base/time";
import { mintToken } from "@/lib/core/crypto/tokens";
import { memberRef, userActor } from "@/lib/core/protocol/entries";
import type { NewRegistrationToken } from "@/lib/core/protocol/gates-api";
import { type Person, roleMay } from "@/lib/core/protocol/permissions";
import type { Commit } from "@/lib/portal/log/commit";
import type { TokenPurpose } from "@/prisma/generated/client";
import { findLiveGate } from "./change-gate";

export const TOKEN_LIFETIME = 15n * MINUTE;

export async function mintRegistrationToken(
  commit: Commit,
  by: Pick<Person, "id" | "email">,
  {
    gateId,
    member,
    purpose,
  }: { gateId: string; member: Omit<Person, "via">; purpose: TokenPurpose },
): Promise<NewRegistrationToken> {
  await findLiveGate(commit, gateId);
  if (!roleMay(member.role, "connect_own_agents")) {
    throw new Refusal(
      "invalid_request",
      `member has the role ${member.role}, which cannot have agents.`,
    );
  }
  const { token, hash: tokenHash, stub } = mintToken("registration");
  const expiresAt = commit.time + TOKEN_LIFETIME;
  const facts = { gateId, member, purpose, tokenHash, stub, expiresAt };
  const id = await recordRegistrationToken(commit, by, facts);
  return { id, token, expires_at: formatTime(expiresAt) };
}

interface TokenFacts {
  gateId: string;
  member: Pick<Person, "id" | "email">;
  purpose: TokenPurpose;
  tokenHash: string;
  stub: string;
  expiresAt: Micros;
  /** What the person was shown, if it comes of a connect code. */
  machine?: string;
  agents?: string[];
}

/** Returns its id. */
export async function recordRegistrationToken(
  commit: Commit,
  by: Pick<Person, "id" | "email">,
  { member, ...columns }: TokenFacts,
): Promise<string> {
  const id = newId("reg");
  const { time } = commit.append("registration_token.created", userActor(by), {
    registration_token: id,
    gate: columns.gateId,
    member: memberRef(member),
    purpose: columns.purpose,
    expires_at: formatTime(columns.expiresAt),
  });
  await commit.db.registrationToken.create({
    data: {
      id,
      orgId: commit.orgId,
      memberId: member.id,
      createdBy: by.id,
      createdAt: time,
      ...columns,
    },
  });
  return id;
}
