// Alerts: entries of the log that someone should hear of at once, and that ask for no decision.
// A new one is a function and a line of `ALERTS`. Every type of channel can already send it.
import { counted } from "@/lib/core/base/numbers";
import type { Entry, EntryType } from "@/lib/core/protocol/entries";
import { visibleLine } from "@/lib/core/wording/action-sentence";
import { shortenMiddle } from "@/lib/core/wording/segments";
import type { Platform } from "@/lib/portal/db/platform";
import { readEntries } from "@/lib/portal/log/read-entries";
import type { Channel, Delivery, Prisma } from "@/prisma/generated/client";
import type { Recipient } from "./adapter";
import { checkFailedAlert } from "./check-alert";
import { hookLostAlert, hookRestoredAlert } from "./hook-alerts";
import type { Alert, Message } from "./message";
import { newDelivery } from "./queue-notices";
import { readRecipients } from "./recipients";
import { adapterOf } from "./registry";
import { resultAlert } from "./result-alerts";
import { ungovernedAlert } from "./ungoverned-alerts";

/** Null if the entry is no cause for one. It is asked again at each attempt, for each channel. */
type Raise<Type extends EntryType> = (
  entry: Entry<Type>,
  platform: Platform,
  channel: Channel,
) => Alert | null | Promise<Alert | null>;

const ALERTS: { [Type in EntryType]?: Raise<Type> } = {
  "action.reported": resultAlert,
  "action.ungoverned": ungovernedAlert,
  "agent.hook_lost": hookLostAlert,
  "agent.hook_restored": hookRestoredAlert,
  "log.check_failed": checkFailedAlert,
};

const LONGEST = { title: 140, text: 500 };

export const alertTypes = Object.keys(ALERTS);

/** One delivery for each alert among `entries`, and each recipient who hears of it. */
export async function alertDeliveries(
  platform: Platform,
  channel: Channel,
  entries: Entry[],
): Promise<Prisma.DeliveryCreateManyInput[]> {
  const deliveries: Prisma.DeliveryCreateManyInput[] = [];
  let recipients: Recipient[] | undefined;
  for (const entry of entries) {
    const alert = await alertOf(entry, platform, channel);
    if (!alert) continue;
    recipients ??= await readRecipients(platform, channel);
    for (const recipient of recipients.filter((one) => hears(channel, one, alert))) {
      deliveries.push({
        ...newDelivery(channel, recipient, "alert"),
        entryIndex: entry.index,
        source: `${alert.event} ${alert.source}`,
      });
    }
  }
  return deliveries;
}

/** Null if the recipient is no longer one who hears of it. */
export async function composeAlert(
  platform: Platform,
  channel: Channel,
  recipient: Recipient,
  { id, entryIndex, alike }: Delivery,
): Promise<Message | null> {
  const [stored] = entryIndex === null ? [] : await readEntries(platform, { index: entryIndex });
  if (!stored?.entry) return null;
  const alert = await alertOf(stored.entry, platform, channel);
  if (!alert || !hears(channel, recipient, alert)) return null;
  const more = ` The same agent or gate caused ${counted(alike, "more warning")}, which the log has.`;
  return {
    ...alert,
    id,
    kind: "alert",
    time: stored.entry.time,
    title: shortenMiddle(visibleLine(alert.title), LONGEST.title),
    text: shortenMiddle(visibleLine(alert.text), LONGEST.text) + (alike > 0 ? more : ""),
    data: { ...alert.data, log_index: stored.index, url: platform.url + alert.link.path },
  };
}

async function alertOf(entry: Entry, platform: Platform, channel: Channel): Promise<Alert | null> {
  const raise = ALERTS[entry.type] as Raise<EntryType> | undefined;
  return (await raise?.(entry, platform, channel)) ?? null;
}

/** Unless an alert names its channels, a room or a program hears of it if it takes every hold. */
function hears(channel: Channel, { member }: Recipient, alert: Alert): boolean {
  if (alert.isOnlyForPrograms && adapterOf(channel).audience !== "program") return false;
  if (!member) return alert.channels?.includes(channel.id) ?? channel.catchAll;
  return member.role === "admin" || alert.members.includes(member.id);
}
