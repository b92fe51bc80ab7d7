import type { Reader } from "@/lib/portal/db/platform";
import type { Channel, Device, Member } from "@/prisma/generated/client";
import { isForPeople } from "./audience";

/** One place that a channel's messages go to. */
export interface Recipient {
  id: string;
  name: string | null;
  member?: Member;
  email?: string;
  device?: Device;
}

/**
 * As they stand now, so without members who have left, and none for a disabled channel. With `id`,
 * only that one.
 */
export async function readRecipients(
  { db, orgId }: Reader,
  channel: Channel,
  id?: string,
): Promise<Recipient[]> {
  if (channel.disabledAt !== null) return [];
  if (!isForPeople(channel)) return [{ id: "", name: null }];
  if (channel.type === "smtp") {
    return (await db.member.findMany({ where: { orgId, id, removedAt: null } })).map((member) => ({
      id: member.id,
      name: member.email,
      email: member.email,
      member,
    }));
  }
  const devices = await db.device.findMany({ where: { orgId, id } });
  const members = await db.member.findMany({
    where: { orgId, id: { in: devices.map(({ memberId }) => memberId) }, removedAt: null },
  });
  return members.flatMap((member) =>
    devices
      .filter(({ memberId }) => memberId === member.id)
      .map((device) => ({
        id: device.id,
        name: `${member.email} (${device.name})`,
        member,
        device,
      })),
  );
}
