import { z } from "zod";
import { Refusal } from "@/lib/core/base/errors";
import { openApiDocument, type Section } from "../openapi/document";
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

const serverRoutes: Route[] = [
  openRoute(
    {
      method: "GET",
      path: "/api/v1/openapi.json",
      summary: "This document",
      reply: z.record(z.string(), z.unknown()),
    },
    async ({ portal }) => openApiDocument(sections, "Server", portal.url),
  ),
  openRoute(
    {
      method: "GET",
      path: "/readyz",
      summary:
        "503 while the database is down or the server is stopping; read_only while the log refuses to append",
      reply: z.object({ status: z.enum(["ok", "read_only"]) }),
    },
    // Still 200 when read-only, or a load balancer would keep out the admin who must mend it.
    async ({ portal, context }) => {
      if (context.isLast) throw new Refusal("unavailable", "This server is stopping.", 1);
      return { status: (await portal.log.problem()) ? ("read_only" as const) : ("ok" as const) };
    },
  ),
];

const sections: Section[] = [
  {
    name: "Gate protocol",
    description: "What a gate with an engine of its own sends and reads.",
    routes: gateWireRoutes,
  },
  {
    name: "Agent protocol",
    description: "How an agent's machine gets its client and its credential.",
    routes: [...agentWireRoutes, ...clientRoutes],
  },
  {
    name: "Engine",
    description: "Ask the built-in engine before an action, and wait for a hold.",
    routes: engineWireRoutes,
  },
  {
    name: "Inbox",
    description: "Read and decide holds, and search decisions.",
    routes: inboxRoutes,
  },
  { name: "Tasks", description: "Screen a task before an agent begins it.", routes: taskRoutes },
  {
    name: "Policy",
    description: "What the engine allows, who must approve, and pauses.",
    routes: [...policyRoutes, ...controlRoutes, ...approvalRuleRoutes],
  },
  {
    name: "Gates",
    description: "Register gates, and manage their credentials and agents.",
    routes: gateRoutes,
  },
  {
    name: "People",
    description: "Members, invitations, teams and single sign-on.",
    routes: [...memberRoutes, ...inviteRoutes, ...teamRoutes, ...ssoRoutes],
  },
  {
    name: "Account",
    description: "Your own password, sessions, API tokens and passkeys.",
    routes: [...accountRoutes, ...passkeyRoutes],
  },
  {
    name: "Notifications",
    description: "Channels, devices and what was sent to them.",
    routes: channelRoutes,
  },
  {
    name: "Evidence",
    description: "The log, its proofs and exports, and erasure.",
    routes: [...logRoutes, ...attestationRoutes, ...retentionRoutes],
  },
  {
    name: "Server",
    description: "This document, and what a load balancer or a monitor asks.",
    routes: serverRoutes,
  },
];

export const routes: Route[] = sections.flatMap((section) => section.routes);
