import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import { DAY, formatTime, HOUR, MINUTE } from "@/lib/core/base/time";
import type { SessionItem } from "@/lib/core/protocol/people-api";
import type { Person, SignInMethod } from "@/lib/core/protocol/permissions";
import { now } from "@/lib/portal/db/clock";
import { noteUse } from "@/lib/portal/db/note-use";
import type { Reader } from "@/lib/portal/db/platform";
import { readSsoDespiteDamage } from "./read-sso";

export const SESSION_LIFETIME = 14n * DAY;
/**
 * The provider is asked only at a sign-in, so this is how long a leaver's session can outlast them.
 */
const SSO_SESSION_LIFETIME = 12n * HOUR;

export interface ClientInfo {
  address: string;
  userAgent: string;
}

/** A session is not logged, so that an admin can still sign in while the log refuses to append. */
export async function startSession(
  { db, orgId }: Reader,
  memberId: string,
  { address, userAgent }: ClientInfo,
  method: SignInMethod = "password",
): Promise<string> {
  const time = now();
  const id = newId("session");
  const lifetime = method === "sso" ? SSO_SESSION_LIFETIME : SESSION_LIFETIME;
  await db.session.create({
    data: {
      id,
      orgId,
      memberId,
      method,
      address,
      userAgent: userAgent.slice(0, 300),
      createdAt: time,
      lastSeenAt: time,
      expiresAt: time + lifetime,
    },
  });
  return id;
}

/** The member is read at every request, so that a removal or a new role takes effect at once. */
export async function personOfSession(reader: Reader, id: string): Promise<Person | null> {
  const { db, orgId } = reader;
  const time = now();
  const session = await db.session.findFirst({
    where: { orgId, id, expiresAt: { gt: time }, member: { removedAt: null } },
    include: { member: true },
  });
  if (!session || (session.method !== "sso" && (await readSsoDespiteDamage(reader))?.required)) {
    return null;
  }
  if (session.lastSeenAt < time - MINUTE) {
    await noteUse(reader, db.session.updateMany({ where: { id }, data: { lastSeenAt: time } }));
  }
  const { member } = session;
  return {
    id: member.id,
    email: member.email,
    role: member.role,
    teams: member.teams,
    via: { kind: "session", id, method: session.method as SignInMethod },
  };
}

export async function listSessions({ db, orgId }: Reader, person: Person): Promise<SessionItem[]> {
  const sessions = await db.session.findMany({
    where: { orgId, memberId: person.id, expiresAt: { gt: now() } },
    orderBy: { createdAt: "desc" },
  });
  return sessions.map((session) => ({
    id: session.id,
    current: session.id === person.via.id,
    method: session.method as SignInMethod,
    user_agent: session.userAgent,
    address: session.address,
    created_at: formatTime(session.createdAt),
    last_seen_at: formatTime(session.lastSeenAt),
  }));
}

export async function revokeSession(
  { db, orgId }: Reader,
  person: Person,
  id: string,
): Promise<void> {
  const { count } = await db.session.deleteMany({ where: { orgId, id, memberId: person.id } });
  if (count === 0) throw new Refusal("not_found", "You have no such session.");
}

export async function endSession({ db, orgId }: Reader, id: string): Promise<void> {
  await db.session.deleteMany({ where: { orgId, id } });
}

/** A spent challenge is kept well past its end, since another server's clock may be behind. */
export async function forgetOldSessions({ db, orgId }: Reader): Promise<void> {
  await db.session.deleteMany({ where: { orgId, expiresAt: { lt: now() } } });
  await db.spentChallenge.deleteMany({ where: { orgId, expiresAt: { lt: now() - DAY } } });
}
