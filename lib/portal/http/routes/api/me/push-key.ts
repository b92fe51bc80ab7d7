import { pushKey } from "@/lib/core/protocol/channels-api";
import { vapidKeys } from "@/lib/portal/notify/channels/push";
import { personRoute } from "../../../person-route";

export const mePushKeyRoutes = [
  personRoute(
    "manage_own_account",
    {
      method: "GET",
      path: "/api/v1/me/push-key",
      summary: "The key with which a browser subscribes to Web Push",
      reply: pushKey,
    },
    async ({ portal }) => ({
      public_key: vapidKeys(portal).publicKey,
    }),
  ),
];
