import type { ChannelAdapter } from "./adapter";
import { otlp } from "./channels/otlp";
import { push } from "./channels/push";
import { slack } from "./channels/slack";
import { slackApp } from "./channels/slack-app";
import { smtp } from "./channels/smtp";
import { teams } from "./channels/teams";
import { webhook } from "./channels/webhook";

/** Every type of channel, in the order in which the Notifications page offers them. */
export const adapters: ChannelAdapter[] = [smtp, slackApp, slack, teams, webhook, push, otlp];

/**
 * A later release may have stored a channel of another type, since that takes no migration. Whoever
 * reads channels asks only for these, which leaves such a one as it is.
 */
export const knownTypes = adapters.map(({ type }) => type);

export function adapterOf({ type }: { type: string }): ChannelAdapter {
  const adapter = adapters.find((known) => known.type === type);
  if (!adapter) throw new Error(`There is no type of channel called ${type}.`);
  return adapter;
}
