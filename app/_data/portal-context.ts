import { createContext, useContext } from "react";
import type { PortalStatus } from "@/lib/core/protocol/log-api";
import { type Permission, roleMay } from "@/lib/core/protocol/permissions";

export interface PortalState extends PortalStatus {
  url: string;
  program: string;
  outage: string | null;
}

export const PortalContext = createContext<PortalState | null>(null);

export function usePortal(): PortalState {
  const portal = useContext(PortalContext);
  if (!portal) throw new Error("This component belongs inside the signed-in shell.");
  return portal;
}

/** Only decides what to show. The server checks again. */
export function useMay(permission: Permission): boolean {
  return roleMay(usePortal().member.role, permission);
}
