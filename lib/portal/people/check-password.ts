import { toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { sha256 } from "@/lib/core/crypto/primitives";
import { now } from "@/lib/portal/db/clock";
import { countAttempt, uncount } from "@/lib/portal/db/count-attempts";
import type { Reader } from "@/lib/portal/db/platform";
import type { Member } from "@/prisma/generated/client";
import { isPassword } from "./passwords";

/**
 * The member whose password this is, or null. Failures are counted in the database, so that every
 * server throttles alike.
 */
export async function checkPassword(
  reader: Reader,
  email: string,
  password: string,
  address: string,
): Promise<Member | null> {
  // The tight limit is for the pair, so that a stranger's guesses do not lock the member out.
  const allowances = [
    allowance(10, email, address),
    allowance(200, "", address),
    allowance(100, email, ""),
  ];
  // An attempt is counted before the slow hash, or many guesses at once would all pass the check.
  const counted: string[] = [];
  for (const { key, attempts } of allowances) {
    const seconds = await countAttempt(reader, key, attempts);
    counted.push(key);
    if (seconds === null) continue;
    // An attempt that is turned away tests no password. Were it to count, a burst of right ones
    // would lock the member out.
    await uncount(reader, counted);
    throw new Refusal(
      "rate_limited",
      `Too many wrong passwords. Try again in ${Math.ceil(seconds / 60)} min.`,
      seconds,
    );
  }
  const { db, orgId } = reader;
  const member = await db.member.findFirst({ where: { orgId, email, removedAt: null } });
  if (!(await isPassword(password, member?.passwordHash ?? null))) return null;
  await uncount(reader, counted);
  return member;
}

export async function forgetOldAttempts({ db, orgId }: Reader): Promise<void> {
  await db.signInAttempts.deleteMany({ where: { orgId, resetsAt: { lt: now() } } });
}

/** The counts for whole addresses go too, since one of those may be what keeps the member out. */
export async function forgetAttemptsOf({ db, orgId }: Reader, email: string): Promise<void> {
  await db.signInAttempts.deleteMany({
    where: { orgId, OR: [email, ""].map((owner) => ({ key: { startsWith: keyPrefix(owner) } })) },
  });
}

/** The key is a hash, because people type passwords into the email field. */
function allowance(
  attempts: number,
  email: string,
  address: string,
): { key: string; attempts: number } {
  return {
    key: keyPrefix(email) + toHex(sha256(JSON.stringify([attempts, email, address]))),
    attempts,
  };
}

function keyPrefix(email: string): string {
  return toHex(sha256(email)).slice(0, 16);
}
