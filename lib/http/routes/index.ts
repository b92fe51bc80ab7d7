import { z } from "zod";
import { Refusal } from "@/lib/base/errors";
import { openApiDocument } from "../openapi";
import { openRoute, type Route } from "../route";
import { accountRoutes } from "./account";
import { agentWireRoutes } from "./agent-wire";
import { approvalRuleRoutes } from "./approval-rules";
import { attestationRoutes } from "./attestations";
import { channelRoutes } from "./channels";
import { clientRoutes } from "./client";
import { controlRoutes } from "./controls";
import { engineWireRoutes } from "./engine-wire";
import { gateWireRoutes } from "./gate-wire";
import { gateRoutes } from "./gates";
import { inboxRoutes } from "./inbox";
import { inviteRoutes } from "./invite";
import { logRoutes } from "./log";
import { memberRoutes } from "./members";
import { passkeyRoutes } from "./passkeys";
import { policyRoutes } from "./policy";
import { retentionRoutes } from "./retention";
import { ssoRoutes } from "./sso";
import { taskRoutes } from "./tasks";
import { teamRoutes } from "./teams";

export const routes: Route[] = [
  ...gateWireRoutes,
  ...agentWireRoutes,
  ...engineWireRoutes,
  ...clientRoutes,
  ...inboxRoutes,
  ...taskRoutes,
  ...policyRoutes,
  ...controlRoutes,
  ...approvalRuleRoutes,
  ...gateRoutes,
  ...memberRoutes,
  ...inviteRoutes,
  ...channelRoutes,
  ...teamRoutes,
  ...accountRoutes,
  ...passkeyRoutes,
  ...ssoRoutes,
  ...logRoutes,
  ...attestationRoutes,
  ...retentionRoutes,
  openRoute(
    { method: "GET", path: "/api/v1/openapi.json", summary: "This document", reply: z.record(z.string(), z.unknown()) },
    async ({ portal }) => openApiDocument(routes, portal.url),
  ),
  openRoute(
    {
      method: "GET",
      path: "/readyz",
      summary: "503 while the database is down or the server is stopping; read_only while the log refuses to append",
      reply: z.object({ status: z.enum(["ok", "read_only"]) }),
    },
    // Still 200 when read-only, or a load balancer would keep out the admin who must mend it.
    async ({ portal, visit }) => {
      if (visit.isLast) throw new Refusal("unavailable", "This server is stopping.", 1);
      return { status: (await portal.log.problem()) ? ("read_only" as const) : ("ok" as const) };
    },
  ),
];
