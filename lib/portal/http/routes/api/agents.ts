import { Refusal } from "@/lib/core/base/errors";
import { userActor } from "@/lib/core/protocol/entries";
import { done, OK } from "@/lib/core/protocol/lists";
import { revokeAgents } from "@/lib/portal/gates/end-access";
import { ownUnlessAdmin, personRoute } from "../../person-route";

export const agentsRoutes = [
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
