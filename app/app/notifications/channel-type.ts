import {
  type LucideIcon,
  Mail,
  MessageSquare,
  ScrollText,
  Smartphone,
  Webhook,
} from "lucide-react";
import type { ChannelWords } from "@/lib/core/protocol/channel-types-api";
import type { ChannelItem } from "@/lib/core/protocol/channels-api";

export type Settings = Record<string, unknown>;

export const ICONS: Record<ChannelWords["icon"], LucideIcon> = {
  mail: Mail,
  chat: MessageSquare,
  webhook: Webhook,
  phone: Smartphone,
  stream: ScrollText,
};

/** The settings of a channel's own type, without its secrets. */
export function settingsOf(channel: ChannelItem | undefined): Settings {
  return (channel?.[channel.type] ?? {}) as Settings;
}

/** Puts each of `values` where `words` has its name in braces. */
export function filled(words: string, values: Settings): string {
  return words.replaceAll(/\{(\w+)\}/g, (_, name: string) => String(values[name]));
}
