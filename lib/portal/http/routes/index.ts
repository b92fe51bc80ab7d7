// A route's file is named after its URL: /api/v1/holds/acks is in api/holds.ts, and /v1/decide in
// v1/decide.ts. A folder, such as api/me, is split by the next word of the URL.
import type { Section } from "../openapi/document";
import {
  ENGINE_GUIDE,
  GATE_GUIDE,
  NOTIFICATIONS_GUIDE,
  PEOPLE_GUIDE,
  POLICY_GUIDE,
} from "../openapi/guides";
import type { Route } from "../route";
import { agentRoutes } from "./api/agent";
import { agentsRoutes } from "./api/agents";
import { approvalRulesRoutes } from "./api/approval-rules";
import { attestationScheduleRoutes } from "./api/attestation-schedule";
import { attestationsRoutes } from "./api/attestations";
import { channelTypesRoutes } from "./api/channel-types";
import { channelsRoutes } from "./api/channels";
import { clientRoutes } from "./api/client";
import { connectCodesRoutes } from "./api/connect-codes";
import { decisionsRoutes } from "./api/decisions";
import { devicesRoutes } from "./api/devices";
import { deliveriesRoutes } from "./api/deliveries";
import { erasuresRoutes } from "./api/erasures";
import { evidenceRoutes } from "./api/evidence";
import { findingResponsesRoutes } from "./api/finding-responses";
import { gatesRoutes } from "./api/gates";
import { gatesAgentSessionRoutes } from "./api/gates/agent-session";
import { gatesFailModeRoutes } from "./api/gates/fail-mode";
import { gatesModeRoutes } from "./api/gates/mode";
import { grantsRoutes } from "./api/grants";
import { holdsRoutes } from "./api/holds";
import { inboxRoutes } from "./api/inbox";
import { inboxDecisionsRoutes } from "./api/inbox-decisions";
import { insightsRoutes } from "./api/insights";
import { invitationsRoutes } from "./api/invitations";
import { logRoutes } from "./api/log";
import { logEntriesRoutes } from "./api/log/entries";
import { logRecordsRoutes } from "./api/log/records";
import { meChatRoutes } from "./api/me/chat";
import { meDevicesRoutes } from "./api/me/devices";
import { meNotificationsRoutes } from "./api/me/notifications";
import { mePasskeysRoutes } from "./api/me/passkeys";
import { mePasswordRoutes } from "./api/me/password";
import { mePushKeyRoutes } from "./api/me/push-key";
import { meReasonsRoutes } from "./api/me/reasons";
import { meSessionsRoutes } from "./api/me/sessions";
import { meSignInRoutes } from "./api/me/sign-in";
import { meSsoRoutes } from "./api/me/sso";
import { meTokensRoutes } from "./api/me/tokens";
import { membersRoutes } from "./api/members";
import { membersChatRoutes } from "./api/members/chat";
import { membersPasskeysRoutes } from "./api/members/passkeys";
import { openApiRoute } from "./api/openapi";
import { organisationRoutes } from "./api/organisation";
import { passkeysRoutes } from "./api/passkeys";
import { pauseRoutes } from "./api/pause";
import { policyRoutes } from "./api/policy";
import { refusalsRoutes } from "./api/refusals";
import { registrationTokensRoutes } from "./api/registration-tokens";
import { resumeRoutes } from "./api/resume";
import { retentionRoutes } from "./api/retention";
import { setupRoutes } from "./api/setup";
import { ssoRoutes } from "./api/sso";
import { statusRoutes } from "./api/status";
import { taskSettingsRoutes } from "./api/task-settings";
import { tasksRoutes } from "./api/tasks";
import { teamsRoutes } from "./api/teams";
import { readyzRoutes } from "./readyz";
import { engineCallsRoutes } from "./v1/calls";
import { engineDecideRoutes } from "./v1/decide";
import { engineGateRoutes } from "./v1/gate";
import { engineHoldsRoutes } from "./v1/holds";
import { engineResultsRoutes } from "./v1/results";
import { ungovernedRoutes } from "./v1/ungoverned";

/** The sections of the OpenAPI document. */
const sections = [
  {
    name: "Gate protocol",
    description: GATE_GUIDE,
    routes: [...holdsRoutes, ...evidenceRoutes],
  },
  {
    name: "Agent protocol",
    description: "How an agent's machine gets its client and its credential.",
    routes: [...agentRoutes, ...clientRoutes],
  },
  {
    name: "Engine",
    description: ENGINE_GUIDE,
    routes: [
      ...engineCallsRoutes,
      ...engineDecideRoutes,
      ...engineGateRoutes,
      ...engineHoldsRoutes,
      ...engineResultsRoutes,
      ...ungovernedRoutes,
    ],
  },
  {
    name: "Inbox",
    description: "Read and decide holds, and search decisions.",
    routes: [
      ...inboxRoutes,
      ...inboxDecisionsRoutes,
      ...grantsRoutes,
      ...meReasonsRoutes,
      ...decisionsRoutes,
    ],
  },
  {
    name: "Tasks",
    description: "Screen a task before an agent begins it.",
    routes: [...tasksRoutes, ...taskSettingsRoutes],
  },
  {
    name: "Policy",
    description: POLICY_GUIDE,
    routes: [
      ...policyRoutes,
      ...insightsRoutes,
      ...pauseRoutes,
      ...resumeRoutes,
      ...gatesAgentSessionRoutes,
      ...gatesModeRoutes,
      ...gatesFailModeRoutes,
      ...approvalRulesRoutes,
    ],
  },
  {
    name: "Gates",
    description: "Register gates, and manage their credentials and agents.",
    routes: [
      ...gatesRoutes,
      ...registrationTokensRoutes,
      ...connectCodesRoutes,
      ...agentsRoutes,
      ...refusalsRoutes,
    ],
  },
  {
    name: "People",
    description: PEOPLE_GUIDE,
    routes: [
      ...setupRoutes,
      ...membersRoutes,
      ...invitationsRoutes,
      ...teamsRoutes,
      ...ssoRoutes,
      ...meSignInRoutes,
      ...meSsoRoutes,
    ],
  },
  {
    name: "Account",
    description: "Your own password, sessions, API tokens, passkeys and link to Slack.",
    routes: [
      ...mePasswordRoutes,
      ...meSessionsRoutes,
      ...meTokensRoutes,
      ...mePasskeysRoutes,
      ...membersPasskeysRoutes,
      ...passkeysRoutes,
      ...meChatRoutes,
      ...membersChatRoutes,
    ],
  },
  {
    name: "Notifications",
    description: NOTIFICATIONS_GUIDE,
    routes: [
      ...channelsRoutes,
      ...channelTypesRoutes,
      ...deliveriesRoutes,
      ...mePushKeyRoutes,
      ...meDevicesRoutes,
      ...meNotificationsRoutes,
      ...devicesRoutes,
    ],
  },
  {
    name: "Evidence",
    description: "The log, its proofs and exports, and erasure.",
    routes: [
      ...statusRoutes,
      ...logRoutes,
      ...logEntriesRoutes,
      ...logRecordsRoutes,
      ...organisationRoutes,
      ...attestationsRoutes,
      ...attestationScheduleRoutes,
      ...findingResponsesRoutes,
      ...retentionRoutes,
      ...erasuresRoutes,
    ],
  },
  {
    name: "Server",
    description: "This document, and what a load balancer or a monitor asks.",
    routes: [openApiRoute((): Section[] => sections), ...readyzRoutes],
  },
];

/** Every route, each with its own method, path and schemas. */
export type AnyRoute = (typeof sections)[number]["routes"][number];

export const routes: Route[] = sections.flatMap((section: Section) => section.routes);
