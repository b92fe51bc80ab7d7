import type { PortalStatus } from "@/lib/core/protocol/log-api";
import { type Permission, permissions, roleMay } from "@/lib/core/protocol/permissions";

type Member = PortalStatus["member"];

/** Whether a page that was filled for `before` may hold something that `now` must not see or do. */
export function hasLostAccess(before: Member, now: Member): boolean {
  // Someone else may have signed in, in another tab.
  if (before.id !== now.id) return true;
  if (before.teams.some((team) => !now.teams.includes(team))) return true;
  const all = Object.keys(permissions) as Permission[];
  return all.some(
    (permission) => roleMay(before.role, permission) && !roleMay(now.role, permission),
  );
}
