import { pauseBody } from "@/lib/core/protocol/controls-api";
import { done, OK } from "@/lib/core/protocol/lists";
import { resumeAgents } from "@/lib/portal/holds/pause-agents";
import { personRoute } from "../../person-route";

export const resumeRoutes = [
  personRoute(
    "pause",
    {
      method: "POST",
      path: "/api/v1/resume",
      summary: "End a pause",
      body: pauseBody,
      reply: done,
    },
    async ({ commit, body: { gate = null, reason } }) => {
      await commit((open, by) => resumeAgents(open, by, { gate, session: null, reason }));
      return OK;
    },
  ),
];
