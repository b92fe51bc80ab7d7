import { type LucideIcon, Mail, MessageSquare, Smartphone, Webhook } from "lucide-react";
import type { ChannelType } from "@/lib/core/protocol/channels-api";

export const CHANNEL_WORDS: Record<
  ChannelType,
  { name: string; icon: LucideIcon; note: string; checkpoint: string }
> = {
  smtp: {
    name: "Mail",
    icon: Mail,
    note: "Mails each person who may decide, and sends invitations.",
    checkpoint: "It goes to admins and auditors, as an attachment.",
  },
  slack: {
    name: "Slack",
    icon: MessageSquare,
    note: "Posts to one channel through an incoming webhook.",
    checkpoint: "A copy outside the portal shows if the log is ever rewritten.",
  },
  webhook: {
    name: "Webhook",
    icon: Webhook,
    note: "Sends signed JSON about holds and their outcomes.",
    checkpoint: "A copy outside the portal shows if the log is ever rewritten.",
  },
  push: {
    name: "Web Push",
    icon: Smartphone,
    note: "Rings members’ devices.",
    checkpoint: "It goes to admins’ devices, where it must be opened and saved.",
  },
};
