import { Refusal } from "@/lib/core/base/errors";
import { userActor } from "@/lib/core/protocol/entries";
import type { Person } from "@/lib/core/protocol/permissions";
import { SSO_CALLBACK_PATH } from "@/lib/core/protocol/sso";
import type { SsoBody, SsoState } from "@/lib/core/protocol/sso-api";
import type { Platform, Reader } from "@/lib/portal/db/platform";
import { refuseIfChanged } from "@/lib/portal/db/refuse-if-changed";
import { encryptSecret, decryptSecret } from "@/lib/portal/db/stored-secrets";
import type { Commit } from "@/lib/portal/log/commit";
import { findMember } from "./members";
import { readSso, readSsoDespiteDamage, type Sso } from "./read-sso";
import { requireTeams } from "./read-teams";

export async function readSsoState(platform: Platform, person: Person): Promise<SsoState> {
  const settings = await readSsoDespiteDamage(platform);
  return {
    redirect_uri: platform.url + SSO_CALLBACK_PATH,
    settings,
    signed_in_by_sso:
      settings !== null && (await isSignedInThrough(platform, person, settings.issuer)),
  };
}

export async function configureSso(
  commit: Commit,
  by: Person,
  { client_secret, based_on, ...sso }: SsoBody,
): Promise<void> {
  const { db, orgId } = commit;
  const before = await readSso(commit);
  refuseIfChanged("The single sign-on settings", based_on, before ?? { issuer: null });
  const isSameClient = before?.issuer === sso.issuer && before.client_id === sso.client_id;
  // Otherwise an admin could have the kept secret sent to a provider of their own.
  if (!isSameClient && client_secret === undefined) {
    throw new Refusal(
      "invalid_request",
      "client_secret must be given with a new issuer or client id.",
    );
  }
  if (sso.required && !(isSameClient && (await isSignedInThrough(commit, by, sso.issuer)))) {
    throw new Refusal(
      "sso_required",
      "Only an admin who is signed in through this very provider can require it. " +
        "Save without that, sign in through it, and then require it.",
    );
  }
  await requireTeams(
    commit,
    sso.groups.flatMap(({ teams }) => teams),
  );
  if (before && before.issuer !== sso.issuer) await leaveProvider(commit, by);
  commit.append("sso.configured", userActor(by), sso);
  // Other sessions are refused anyway, but must not revive when the requirement is lifted.
  if (sso.required) await db.session.deleteMany({ where: { orgId, method: { not: "sso" } } });
  if (client_secret === undefined) return;
  const encrypted = encryptSecret(commit.platform, ownerOf(sso), client_secret);
  await db.ssoSecret.upsert({
    where: { orgId },
    create: { orgId, encrypted },
    update: { encrypted },
  });
}

export async function removeSso(commit: Commit, by: Person): Promise<void> {
  if (!(await readSso(commit))) throw new Refusal("not_found", "Single sign-on is not set up.");
  await leaveProvider(commit, by);
  commit.append("sso.removed", userActor(by), {});
  await commit.db.ssoSecret.deleteMany({ where: { orgId: commit.orgId } });
}

/** Null if it is missing, or was encrypted for another provider or client. */
export async function readClientSecret(platform: Platform, sso: Sso): Promise<string | null> {
  const row = await platform.db.ssoSecret.findUnique({ where: { orgId: platform.orgId } });
  try {
    return row && decryptSecret(platform, ownerOf(sso), row.encrypted);
  } catch {
    return null;
  }
}

async function leaveProvider({ db, orgId }: Commit, by: Person): Promise<void> {
  const hasOtherWay = [
    { passwordHash: { not: null } },
    { passkeys: { some: { removedAt: null } } },
  ];
  const admin = await db.member.findFirst({
    where: { orgId, role: "admin", removedAt: null, OR: hasOtherWay },
  });
  if (!admin) {
    throw new Refusal(
      "last_admin",
      "No admin could sign in without this provider. Add a passkey on the Account page first.",
    );
  }
  await db.session.deleteMany({ where: { orgId, method: "sso", id: { not: by.via.id } } });
}

async function isSignedInThrough(
  reader: Reader,
  { id, via }: Person,
  issuer: string,
): Promise<boolean> {
  return (
    via.kind === "session" &&
    via.method === "sso" &&
    (await findMember(reader, id)).ssoIssuer === issuer
  );
}

function ownerOf({ issuer, client_id }: Sso): string {
  return JSON.stringify(["sso", issuer, client_id]);
}
