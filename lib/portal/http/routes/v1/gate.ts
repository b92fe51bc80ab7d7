import { formatTime } from "@/lib/core/base/time";
import { wireGate } from "@/lib/core/protocol/engine-wire";
import { now } from "@/lib/portal/db/clock";
import { engineRoute } from "../../engine-route";

export const engineGateRoutes = [
  engineRoute(
    {
      method: "GET",
      path: "/v1/gate",
      summary: "The caller's gate, and the portal's time",
      reply: wireGate,
    },
    async (_exchange, { gate: { id, name, environment, workstation } }) => ({
      gate: { id, name, environment, workstation },
      portal_time: formatTime(now()),
    }),
  ),
];
