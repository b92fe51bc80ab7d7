import {
  Bell,
  Bot,
  Cable,
  ChartColumn,
  CircleUser,
  ClipboardList,
  Eraser,
  Inbox,
  KeyRound,
  ListChecks,
  type LucideIcon,
  Scale,
  ScrollText,
  ShieldCheck,
  Timer,
  Users,
} from "lucide-react";
import type { Permission } from "@/lib/core/protocol/permissions";

export interface Place {
  href: string;
  name: string;
  icon: LucideIcon;
  needs: Permission;
  /** A phone's bar has no room for it, so other pages link to it. */
  isWideOnly?: boolean;
}

export const WORK_PLACES: Place[] = [
  { href: "/app/holds", name: "Holds", icon: Inbox, needs: "read_own" },
  { href: "/app/grants", name: "Grants", icon: Timer, needs: "read_own", isWideOnly: true },
  { href: "/app/tasks", name: "Tasks", icon: ClipboardList, needs: "read_own" },
  { href: "/app/decisions", name: "Decisions", icon: ListChecks, needs: "read" },
  { href: "/app/attest", name: "Attest", icon: ShieldCheck, needs: "read" },
  { href: "/app/agents", name: "Agents", icon: Bot, needs: "read_own", isWideOnly: true },
  { href: "/app/gates", name: "Gates", icon: Cable, needs: "read_own" },
];

export const SETTING_PLACES: Place[] = [
  { href: "/app/members", name: "Members", icon: Users, needs: "read" },
  { href: "/app/insights", name: "Insights", icon: ChartColumn, needs: "read" },
  { href: "/app/policy", name: "Policy", icon: ScrollText, needs: "read" },
  { href: "/app/approval-rules", name: "Approval rules", icon: Scale, needs: "read" },
  { href: "/app/notifications", name: "Notifications", icon: Bell, needs: "read" },
  { href: "/app/sso", name: "Single sign-on", icon: KeyRound, needs: "read" },
  { href: "/app/retention", name: "Retention", icon: Eraser, needs: "read" },
];

export const ACCOUNT_PLACE: Place = {
  href: "/app/account",
  name: "Account",
  icon: CircleUser,
  needs: "read_own",
};
