import { done, listOf, OK } from "@/lib/core/protocol/lists";
import { sessionItem } from "@/lib/core/protocol/people-api";
import { wholeList } from "@/lib/portal/db/paging";
import { listSessions, revokeSession } from "@/lib/portal/people/sessions";
import { personRoute } from "../../../person-route";

export const meSessionsRoutes = [
  personRoute(
    "manage_own_account",
    {
      method: "GET",
      path: "/api/v1/me/sessions",
      summary: "List your sessions",
      reply: listOf(sessionItem),
    },
    async ({ portal, person }) => wholeList(await listSessions(portal, person)),
  ),
  personRoute(
    "manage_own_account",
    {
      method: "POST",
      path: "/api/v1/me/sessions/{id}/revoke",
      summary: "End one of your sessions",
      reply: done,
    },
    ({ portal, person, id }) => revokeSession(portal, person, id).then(() => OK),
  ),
];
