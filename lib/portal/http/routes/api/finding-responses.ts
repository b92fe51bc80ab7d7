import { findingResponseBody } from "@/lib/core/protocol/attestations-api";
import { userActor } from "@/lib/core/protocol/entries";
import { done, OK } from "@/lib/core/protocol/lists";
import { requireFinding } from "@/lib/portal/exports/finding-responses";
import { personRoute } from "../../person-route";

export const findingResponsesRoutes = [
  personRoute(
    "manage_log",
    {
      method: "POST",
      path: "/api/v1/finding-responses",
      summary: "Log a response to a finding",
      body: findingResponseBody,
      reply: done,
      status: 201,
    },
    async ({ portal, commit, body }) => {
      await requireFinding(portal, body.finding);
      await commit(async (open, by) => open.append("finding.responded", userActor(by), body));
      return OK;
    },
  ),
];
