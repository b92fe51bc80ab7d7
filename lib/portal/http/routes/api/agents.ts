import { Refusal } from "@/lib/core/base/errors";
import { agentsQuery, connectedAgent } from "@/lib/core/protocol/agents-api";
import { userActor } from "@/lib/core/protocol/entries";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import { listAgents } from "@/lib/portal/coverage/list-agents";
import { revokeAgents } from "@/lib/portal/gates/end-access";
import { ownUnlessAdmin, personRoute } from "../../person-route";

export const agentsRoutes = [
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/agents",
      summary: "List connected agents, those that need attention first; a developer's own only",
      query: agentsQuery,
      reply: listOf(connectedAgent),
    },
    ({ portal, person, query }) => listAgents(portal, person, query),
  ),
  personRoute(
    "connect_own_agents",
    {
      method: "POST",
      path: "/api/v1/agents/{id}/revoke",
      summary: "Revoke one agent's credential",
      reply: done,
    },
    ({ commit, id }) =>
      commit(async (open, by) => {
        if (await revokeAgents(open, userActor(by), { id, ...ownUnlessAdmin(by) }, "requested")) {
          return OK;
        }
        throw new Refusal("not_found", "There is no such connected agent that you may disconnect.");
      }),
  ),
];
