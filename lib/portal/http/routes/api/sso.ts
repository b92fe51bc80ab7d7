import { done, OK } from "@/lib/core/protocol/lists";
import { SSO_CALLBACK_PATH } from "@/lib/core/protocol/sso";
import { ssoBody, ssoState } from "@/lib/core/protocol/sso-api";
import { checkClient } from "@/lib/portal/people/check-client";
import { configureSso, readSsoState, removeSso } from "@/lib/portal/people/configure-sso";
import { checkProvider } from "@/lib/portal/people/discover-provider";
import { readSso } from "@/lib/portal/people/read-sso";
import { personRoute } from "../../person-route";

export const ssoRoutes = [
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/sso",
      summary: "Read the single sign-on settings, without the client secret",
      reply: ssoState,
    },
    ({ portal, person }) => readSsoState(portal, person),
  ),
  personRoute(
    "manage_members",
    {
      method: "POST",
      path: "/api/v1/sso",
      summary:
        "Set up single sign-on, after checking the provider's discovery document and any new secret",
      body: ssoBody,
      reply: ssoState,
    },
    async ({ portal, person, commit, body }) => {
      const before = await readSso(portal);
      // A provider that is down must not stop an admin from letting people in without it.
      const isLifting = before?.required && !body.required && before.issuer === body.issuer;
      const provider = isLifting ? null : await checkProvider(body.issuer);
      if (provider && body.client_secret !== undefined) {
        await checkClient(provider, {
          id: body.client_id,
          secret: body.client_secret,
          redirectUri: portal.url + SSO_CALLBACK_PATH,
        });
      }
      await commit((open, by) => configureSso(open, by, body));
      return readSsoState(portal, person);
    },
  ),
  personRoute(
    "manage_members",
    {
      method: "POST",
      path: "/api/v1/sso/remove",
      summary: "Turn single sign-on off, and end the sessions that it began",
      reply: done,
    },
    ({ commit }) => commit(removeSso).then(() => OK),
  ),
];
