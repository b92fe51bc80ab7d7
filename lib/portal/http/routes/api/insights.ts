import { insights, insightsQuery } from "@/lib/core/protocol/insights-api";
import { readInsights } from "@/lib/portal/insights/read-insights";
import { personRoute } from "../../person-route";

export const insightsRoutes = [
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/insights",
      summary: "Count how often people were asked in a period, by what, and how they answered",
      query: insightsQuery,
      reply: insights,
    },
    ({ portal, person, query }) => readInsights(portal, person, query),
  ),
];
