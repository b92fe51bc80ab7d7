import { deliveryItem, deliveryQuery } from "@/lib/core/protocol/channels-api";
import { listOf } from "@/lib/core/protocol/lists";
import { listDeliveries } from "@/lib/portal/notify/history";
import { personRoute } from "../../person-route";

export const deliveriesRoutes = [
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/deliveries",
      summary: "List the last 30 days' notifications, newest first",
      query: deliveryQuery,
      reply: listOf(deliveryItem),
    },
    ({ portal, query }) => listDeliveries(portal, query),
  ),
];
