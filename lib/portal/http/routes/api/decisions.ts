import { decisionItem, decisionsQuery } from "@/lib/core/protocol/inbox-api";
import { listOf } from "@/lib/core/protocol/lists";
import { listDecisions } from "@/lib/portal/decisions/list-decisions";
import { personRoute } from "../../person-route";

export const decisionsRoutes = [
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/decisions",
      summary: "List the decisions that the engine made and that gates reported, newest first",
      query: decisionsQuery,
      reply: listOf(decisionItem),
    },
    ({ portal, query }) => listDecisions(portal, query),
  ),
];
