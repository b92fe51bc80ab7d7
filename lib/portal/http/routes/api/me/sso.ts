import { done, OK } from "@/lib/core/protocol/lists";
import { askToLink } from "@/lib/portal/people/own-sign-in";
import { personRoute } from "../../../person-route";

export const meSsoRoutes = [
  personRoute(
    "manage_own_account",
    {
      method: "POST",
      path: "/api/v1/me/sso/link",
      summary: "Have this browser's next single sign-on, within 10 minutes, linked to you",
      reply: done,
    },
    ({ portal, person }) => askToLink(portal, person).then(() => OK),
  ),
];
