import { isGoodAssertion } from "@/lib/voting/check-assertion";
import type { Bytes } from "@/lib/base/bytes";
import type { Portal } from "@/lib/evidence/log";
import { proveEntry } from "@/lib/evidence/prove";
import { now } from "@/lib/platform/clock";
import type { PasskeyAssertion } from "@/lib/protocol/passkey-proof";

/** The member whose passkey signed `challenge`, or null. Key and owner come from the signed log, so an edit to the table gains nothing. */
export async function ownerOfAssertion(
  portal: Portal,
  assertion: PasskeyAssertion,
  challenge: Bytes,
): Promise<string | null> {
  const { db, orgId, log } = portal;
  const row = await db.passkey.findFirst({
    where: { orgId, credential: assertion.credential, removedAt: null },
  });
  if (!row) return null;
  const { entry } = await proveEntry(portal, await log.head(), Number(row.enrolledIndex));
  if (
    entry.type !== "passkey.enrolled" ||
    !(await isGoodAssertion(assertion, challenge, entry.data))
  )
    return null;
  await db.passkey.update({ where: { id: row.id }, data: { lastUsedAt: now() } });
  return entry.data.member.id;
}
