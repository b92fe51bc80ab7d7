import { Refusal } from "@/lib/core/base/errors";
import { MINUTE } from "@/lib/core/base/time";
import type { Person } from "@/lib/core/protocol/permissions";
import type { OwnSignIn } from "@/lib/core/protocol/sso-api";
import { now } from "@/lib/portal/db/clock";
import type { Platform, Reader } from "@/lib/portal/db/platform";
import { findMember } from "./members";
import { passkeyProblem } from "./passkey-site";
import { readSso, readSsoDespiteDamage } from "./read-sso";

const LINK_TIME = 10n * MINUTE;

export async function readOwnSignIn(platform: Platform, person: Person): Promise<OwnSignIn> {
  const member = await findMember(platform, person.id);
  const sso = await readSsoDespiteDamage(platform);
  return {
    password: member.passwordHash !== null,
    passkey_problem: passkeyProblem(platform.url),
    sso: sso && {
      issuer: sso.issuer,
      linked: member.ssoIssuer === sso.issuer,
      required: sso.required,
    },
  };
}

/**
 * Being signed in is not enough to link, or the next person at a shared browser would be linked to
 * this member.
 */
export async function askToLink(reader: Reader, { via }: Person): Promise<void> {
  if (!(await readSso(reader))) throw new Refusal("not_found", "Single sign-on is not set up.");
  await reader.db.session.updateMany({
    where: { orgId: reader.orgId, id: via.id },
    data: { linkUntil: now() + LINK_TIME },
  });
}

/** True once for each time that this session asked. */
export async function takeLinkRequest({ db, orgId }: Reader, { via }: Person): Promise<boolean> {
  const { count } = await db.session.updateMany({
    where: { orgId, id: via.id, linkUntil: { gt: now() } },
    data: { linkUntil: null },
  });
  return count === 1;
}
