import {
  sessionBody,
  sessionQuery,
  sessionStep,
  sessionView,
  stepsQuery,
} from "@/lib/core/protocol/controls-api";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import { listSteps, readSession } from "@/lib/portal/engine/read-session";
import { pauseAgents, resumeAgents } from "@/lib/portal/holds/pause-agents";
import { personRoute } from "../../../person-route";

export const gatesAgentSessionRoutes = [
  personRoute(
    "stop_sessions",
    {
      method: "POST",
      path: "/api/v1/gates/{id}/agent-session/stop",
      summary: "Stop one agent session, and void its unspent approvals",
      body: sessionBody,
      reply: done,
    },
    async ({ commit, id, body }) => {
      await commit((open, by) => pauseAgents(open, by, { gate: id, ...body }));
      return OK;
    },
  ),
  personRoute(
    "stop_sessions",
    {
      method: "POST",
      path: "/api/v1/gates/{id}/agent-session/resume",
      summary: "Let a stopped session go on",
      body: sessionBody,
      reply: done,
    },
    async ({ commit, id, body }) => {
      await commit((open, by) => resumeAgents(open, by, { gate: id, ...body }));
      return OK;
    },
  ),
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/gates/{id}/agent-session",
      summary: "Read an agent session, with its budgets",
      query: sessionQuery,
      reply: sessionView,
    },
    ({ portal, person, id, query }) => readSession(portal, person, id, query.session),
  ),
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/gates/{id}/agent-session/steps",
      summary: "List an agent session's decisions and holds in order",
      query: stepsQuery,
      reply: listOf(sessionStep),
    },
    ({ portal, person, id, query }) => listSteps(portal, person, id, query),
  ),
];
