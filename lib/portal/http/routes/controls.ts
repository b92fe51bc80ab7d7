import {
  modeBody,
  pauseBody,
  sessionBody,
  sessionQuery,
  sessionStep,
  sessionView,
  stepsQuery,
} from "@/lib/core/protocol/controls-api";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import { listSteps, readSession } from "@/lib/portal/engine/read-session";
import { setMode } from "@/lib/portal/gates/change-gate";
import { pauseAgents, resumeAgents } from "@/lib/portal/holds/pause-agents";
import { personRoute } from "../person-route";
import type { Route } from "../route";

function pauseRoute(name: string, summary: string, change: typeof pauseAgents): Route {
  return personRoute(
    "pause",
    { method: "POST", path: `/api/v1/${name}`, summary, body: pauseBody, reply: done },
    ({ portal, commit, body: { gate = null, reason } }) =>
      commit((open, by) => change(portal.log, open, by, { gate, session: null, reason })).then(
        () => OK,
      ),
  );
}

function stopRoute(name: string, summary: string, change: typeof pauseAgents): Route {
  return personRoute(
    "stop_sessions",
    {
      method: "POST",
      path: `/api/v1/gates/{id}/agent-session/${name}`,
      summary,
      body: sessionBody,
      reply: done,
    },
    ({ portal, commit, id, body }) =>
      commit((open, by) => change(portal.log, open, by, { gate: id, ...body })).then(() => OK),
  );
}

export const controlRoutes: Route[] = [
  pauseRoute(
    "pause",
    "Pause the agents of one gate, or of all, and void their unspent approvals",
    pauseAgents,
  ),
  pauseRoute("resume", "End a pause", resumeAgents),
  stopRoute("stop", "Stop one agent session, and void its unspent approvals", pauseAgents),
  stopRoute("resume", "Let a stopped session go on", resumeAgents),
  personRoute(
    "manage_gates",
    {
      method: "POST",
      path: "/api/v1/gates/{id}/mode",
      summary: "Have the engine enforce its policy for a gate, or only observe",
      body: modeBody,
      reply: done,
    },
    ({ commit, id, body }) => commit((open, by) => setMode(open, by, id, body)).then(() => OK),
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
