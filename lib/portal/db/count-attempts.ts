// Guesses at a password or a code are counted in the database, so that every server throttles alike.
import { MINUTE, SECOND } from "@/lib/core/base/time";
import { now } from "./clock";
import type { Reader } from "./platform";

const WINDOW = 15n * MINUTE;

/** Updates one row at a time, so that two sign-ins never lock rows in different orders. */
export async function uncount({ db, orgId }: Reader, keys: string[]): Promise<void> {
  for (const key of keys) {
    await db.signInAttempts.updateMany({
      where: { orgId, key, count: { gt: 0 } },
      data: { count: { decrement: 1 } },
    });
  }
}

/** Returns how many seconds to wait, or null if the attempt is within the allowance. */
export async function countAttempt(
  { db, orgId }: Reader,
  key: string,
  attempts: number,
): Promise<number | null> {
  const time = now();
  const [row] = await db.$queryRaw<{ count: number; resets_at: bigint }[]>`
    INSERT INTO sign_in_attempts AS attempts (org_id, key, count, resets_at)
    VALUES (${orgId}, ${key}, 1, ${time + WINDOW})
    ON CONFLICT (org_id, key) DO UPDATE SET
      count = CASE WHEN attempts.resets_at <= ${time} THEN 1 ELSE attempts.count + 1 END,
      resets_at = CASE WHEN attempts.resets_at <= ${time}
        THEN excluded.resets_at ELSE attempts.resets_at END
    RETURNING count, resets_at`;
  return row && row.count > attempts ? Number((row.resets_at - time) / SECOND) + 1 : null;
}
