import { done, OK } from "@/lib/core/protocol/lists";
import { failModeBody } from "@/lib/core/protocol/ungoverned-api";
import { setFailMode } from "@/lib/portal/gates/change-gate";
import { personRoute } from "../../../person-route";

export const gatesFailModeRoutes = [
  personRoute(
    "manage_gates",
    {
      method: "POST",
      path: "/api/v1/gates/{id}/fail-mode",
      summary: "Set what a gate's agents may do while the portal is unreachable",
      body: failModeBody,
      reply: done,
    },
    ({ commit, id, body }) => commit((open, by) => setFailMode(open, by, id, body)).then(() => OK),
  ),
];
