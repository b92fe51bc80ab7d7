import { ownSignIn } from "@/lib/core/protocol/sso-api";
import { readOwnSignIn } from "@/lib/portal/people/own-sign-in";
import { personRoute } from "../../../person-route";

export const meSignInRoutes = [
  personRoute(
    "manage_own_account",
    {
      method: "GET",
      path: "/api/v1/me/sign-in",
      summary: "Read how you can sign in",
      reply: ownSignIn,
    },
    ({ portal, person }) => readOwnSignIn(portal, person),
  ),
];
