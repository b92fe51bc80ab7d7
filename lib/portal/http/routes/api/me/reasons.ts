import { recentReasons } from "@/lib/core/protocol/deciding-api";
import { readRecentReasons } from "@/lib/portal/holds/list-holds";
import { personRoute } from "../../../person-route";

export const meReasonsRoutes = [
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/me/reasons",
      summary: "Your most recent reasons",
      reply: recentReasons,
    },
    ({ portal, person }) => readRecentReasons(portal, person),
  ),
];
