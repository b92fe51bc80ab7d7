// One broken machine must neither flood people, nor hide what another machine reports. So each
// source gets a few messages at once, and the rest are gathered into one. Programs get them all.
import { groupBy } from "@/lib/core/base/group-by";
import { SECOND } from "@/lib/core/base/time";
import { now } from "@/lib/portal/db/clock";
import type { Platform } from "@/lib/portal/db/platform";
import type { Channel, Prisma } from "@/prisma/generated/client";
import { adapterOf } from "./registry";

type NewDelivery = Prisma.DeliveryCreateManyInput;

const SENT_AT_ONCE = 3;
const GATHERED_FOR = 15n * 60n * SECOND;

export async function queueAlerts(
  { db }: Platform,
  channel: Channel,
  alerts: NewDelivery[],
): Promise<void> {
  if (alerts.length === 0) return;
  if (adapterOf(channel).audience === "program") {
    await db.delivery.createMany({ data: alerts });
    return;
  }
  const time = now();
  const keyOf = ({ recipient, source }: NewDelivery): string => JSON.stringify([recipient, source]);
  const recent = await db.delivery.findMany({
    where: { channelId: channel.id, kind: "alert", createdAt: { gt: time - GATHERED_FOR } },
    orderBy: { position: "asc" },
  });
  const earlier = groupBy(recent, keyOf);
  const begun: NewDelivery[] = [];
  for (const [key, group] of groupBy(alerts, keyOf)) {
    const before = earlier.get(key) ?? [];
    const room = Math.max(0, SENT_AT_ONCE - before.length);
    begun.push(...group.slice(0, room));
    const [first, ...rest] = group.slice(room);
    if (!first) continue;
    const open = before.findLast(({ dueAt }) => dueAt > time);
    const joined =
      open &&
      (await db.delivery.updateMany({
        where: { id: open.id, status: "waiting", attempts: 0 },
        data: { alike: { increment: rest.length + 1 } },
      }));
    if (!joined?.count) begun.push({ ...first, alike: rest.length, dueAt: time + GATHERED_FOR });
  }
  await db.delivery.createMany({ data: begun });
}
