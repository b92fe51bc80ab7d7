import { pauseBody } from "@/lib/core/protocol/controls-api";
import { done, OK } from "@/lib/core/protocol/lists";
import { pauseAgents } from "@/lib/portal/holds/pause-agents";
import { personRoute } from "../../person-route";

export const pauseRoutes = [
  personRoute(
    "pause",
    {
      method: "POST",
      path: "/api/v1/pause",
      summary: "Pause the agents of one gate, or of all, and void their unspent approvals",
      body: pauseBody,
      reply: done,
    },
    async ({ commit, body: { gate = null, reason } }) => {
      await commit((open, by) => pauseAgents(open, by, { gate, session: null, reason }));
      return OK;
    },
  ),
];
