import { isGoodAssertion } from "@/lib/core/approval-rules/check-assertion";
import type { Bytes } from "@/lib/core/base/bytes";
import type { PasskeyAssertion } from "@/lib/core/protocol/passkey-proof";
import { now } from "@/lib/portal/db/clock";
import type { Portal } from "@/lib/portal/log/log";
import { proveEntry } from "@/lib/portal/log/prove";

/**
 * The member whose passkey signed `challenge`, or null. Key and owner come from the signed log, so
 * an edit to the table gains nothing.
 */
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
  ) {
    return null;
  }
  await db.passkey.update({ where: { id: row.id }, data: { lastUsedAt: now() } });
  return entry.data.member.id;
}
