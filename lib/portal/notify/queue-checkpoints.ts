import { DAY } from "@/lib/core/base/time";
import { now } from "@/lib/portal/db/clock";
import type { Portal } from "@/lib/portal/log/log";
import { keepsCheckpoints } from "./audience";
import { newDelivery } from "./queue-notices";
import { readRecipients } from "./recipients";
import { knownTypes } from "./registry";

/** Returns whether any was due. */
export async function queueCheckpoints(portal: Portal): Promise<boolean> {
  const { db, orgId, log } = portal;
  const due = await db.channel.findMany({
    where: { orgId, type: { in: knownTypes }, checkpointAt: { lte: now() } },
  });
  for (const channel of due) {
    const { checkpoint } = await log.head();
    const recipients = (await readRecipients(portal, channel)).filter(
      ({ member }) => !member || keepsCheckpoints(member),
    );
    await db.$transaction(async (transaction) => {
      const { count } = await transaction.channel.updateMany({
        where: { id: channel.id, checkpointAt: channel.checkpointAt },
        data: { checkpointAt: now() + DAY },
      });
      if (count > 0) {
        await transaction.delivery.createMany({
          data: recipients.map((recipient) => ({
            ...newDelivery(channel, recipient, "checkpoint"),
            checkpoint,
          })),
        });
      }
    });
  }
  return due.length > 0;
}
