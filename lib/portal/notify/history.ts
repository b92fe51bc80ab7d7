import { DAY, formatOptionalTime, formatTime } from "@/lib/core/base/time";
import type { DeliveryItem, DeliveryQuery } from "@/lib/core/protocol/channels-api";
import { now } from "@/lib/portal/db/clock";
import { type Page, pageOf, readCursor } from "@/lib/portal/db/paging";
import type { Reader } from "@/lib/portal/db/platform";
import type { Delivery } from "@/prisma/generated/client";

const KEPT_FOR = 30n * DAY;

export async function listDeliveries(
  { db, orgId }: Reader,
  { channel, status, limit, cursor }: DeliveryQuery,
): Promise<Page<DeliveryItem>> {
  const [before] = readCursor(cursor, 1);
  const rows = await db.delivery.findMany({
    where: { orgId, channelId: channel, status, position: { lt: before } },
    orderBy: { position: "desc" },
    take: limit + 1,
  });
  const page = pageOf(rows, limit, ({ position }) => [position]);
  return { ...page, items: page.items.map(deliveryItemOf) };
}

export function deliveryItemOf(delivery: Delivery): DeliveryItem {
  return {
    id: delivery.id,
    channel: { id: delivery.channelId, name: delivery.channelName },
    recipient: delivery.recipientName,
    kind: delivery.kind,
    hold_count: delivery.holds.length,
    first_hold: delivery.holds[0] ?? null,
    status: delivery.status,
    attempts: delivery.attempts,
    error: delivery.error,
    created_at: formatTime(delivery.createdAt),
    tried_at: formatOptionalTime(delivery.triedAt),
    next_attempt_at: delivery.status === "waiting" ? formatTime(delivery.dueAt) : null,
  };
}

export async function forgetOldDeliveries({ db, orgId }: Reader): Promise<void> {
  await db.delivery.deleteMany({
    where: { orgId, status: { not: "waiting" }, createdAt: { lt: now() - KEPT_FOR } },
  });
}
