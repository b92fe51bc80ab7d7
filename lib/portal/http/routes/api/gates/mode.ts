import { modeBody } from "@/lib/core/protocol/controls-api";
import { done, OK } from "@/lib/core/protocol/lists";
import { setMode } from "@/lib/portal/gates/change-gate";
import { personRoute } from "../../../person-route";

export const gatesModeRoutes = [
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
];
