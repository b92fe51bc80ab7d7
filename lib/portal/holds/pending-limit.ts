// Bounds one gate's pending holds. Counting them is slow, so a server counts once, and again only
// when it has used the room that it found.
import { Overload } from "@/lib/core/base/errors";
import type { Settings } from "@/lib/portal/config/settings";
import type { Commit } from "@/lib/portal/log/commit";
import { Prisma } from "@/prisma/generated/client";

/**
 * A server does not see what others open between its counts, so each further one can pass the limit
 * by this share.
 */
const SHARE_A_COUNT = 0.1;
/** As long as the refusal asks the gate to wait. */
const FULL_FOR_MS = 1000;

const roomByServer = new WeakMap<Settings, Map<string, { room: number; fullUntil: number }>>();

/** Takes room for `count` new holds, or refuses. */
export async function reserveHolds(
  { direct, platform: { settings } }: Commit,
  gateId: string,
  count: number,
): Promise<void> {
  const { maxPendingHolds: most } = settings;
  const rooms = roomByServer.get(settings) ?? new Map();
  const known = rooms.get(gateId) ?? { room: 0, fullUntil: 0 };
  roomByServer.set(settings, rooms.set(gateId, known));
  if (count > known.room && performance.now() >= known.fullUntil) {
    const [row] = await direct.query<{ pending: number }>(
      Prisma.sql`SELECT count(*)::int AS pending FROM hold WHERE gate_id = ${gateId} AND closed_at IS NULL`,
    );
    known.room = Math.max(
      0,
      Math.min(most - (row?.pending ?? 0), Math.max(count, most * SHARE_A_COUNT)),
    );
    if (count > known.room) known.fullUntil = performance.now() + FULL_FOR_MS;
  }
  if (count > known.room) {
    throw new Overload(
      "gate",
      "rate_limited",
      `A gate may have ${most} pending holds, and this would give it more. Try again when some have ended.`,
    );
  }
  known.room -= count;
}
