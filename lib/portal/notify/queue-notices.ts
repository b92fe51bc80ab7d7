import { newId } from "@/lib/core/base/ids";
import { fromMillis } from "@/lib/core/base/time";
import { now } from "@/lib/portal/db/clock";
import type { Platform } from "@/lib/portal/db/platform";
import type { Channel, DeliveryKind, Prisma } from "@/prisma/generated/client";
import type { Recipient } from "./adapter";
import { adapterOf } from "./registry";
import { readQuietTimes } from "./tell-requester";

export interface Notice {
  recipient: Recipient;
  kind: DeliveryKind;
  holds: string[];
}

/** A message for a program lists every hold, and one for people only counts them. */
const MOST_HOLDS = { program: 100, room: 1000, members: 1000 };

/** Adds each notice's holds to a message that has not been tried yet, or else begins one. */
export async function queueNotices(
  platform: Platform,
  channel: Channel,
  notices: Notice[],
): Promise<void> {
  const { db, orgId, settings } = platform;
  const { audience } = adapterOf(channel);
  if (notices.length === 0 || audience === "log") return;
  const most = MOST_HOLDS[audience];
  const untried = { orgId, channelId: channel.id, status: "waiting", attempts: 0 } as const;
  const gathering = await db.delivery.findMany({ where: untried, orderBy: { position: "asc" } });
  const { gatherMs, longestGatherMs } = settings.notifyTimes;
  const gatheredAt = now() + fromMillis(gatherMs);
  const hasOutcomes = audience === "members" && notices.some(({ kind }) => kind === "closed");
  const quietTimes = hasOutcomes ? await readQuietTimes(platform, channel, now()) : null;
  const begun: Prisma.DeliveryCreateManyInput[] = [];
  for (const { recipient, kind, holds } of notices) {
    const open = gathering.findLast(
      (delivery) => delivery.recipient === recipient.id && delivery.kind === kind,
    );
    const quietUntil = (kind === "closed" && quietTimes?.get(recipient.id)) || 0n;
    const afterQuiet = (time: bigint): bigint => (time > quietUntil ? time : quietUntil);
    const dueAt = afterQuiet(gatheredAt);
    let rest = [...new Set(holds)];
    if (open && open.holds.length < most) {
      const joined = [...new Set([...open.holds, ...rest])];
      const latest = afterQuiet(open.createdAt + fromMillis(longestGatherMs));
      const { count } = await db.delivery.updateMany({
        where: { ...untried, id: open.id },
        data: { holds: joined.slice(0, most), dueAt: dueAt < latest ? dueAt : latest },
      });
      if (count > 0) rest = joined.slice(most);
    }
    while (rest.length > 0) {
      begun.push({ ...newDelivery(channel, recipient, kind), holds: rest.splice(0, most), dueAt });
    }
  }
  await db.delivery.createMany({ data: begun });
}

export function newDelivery(
  { id, orgId, name }: Channel,
  recipient: Recipient,
  kind: DeliveryKind,
): Prisma.DeliveryCreateManyInput {
  const time = now();
  return {
    id: newId("message"),
    orgId,
    channelId: id,
    channelName: name,
    recipient: recipient.id,
    recipientName: recipient.name,
    kind,
    holds: [],
    status: "waiting",
    createdAt: time,
    dueAt: time,
  };
}
