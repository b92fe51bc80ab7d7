import { Refusal } from "@/lib/core/base/errors";
import { userActor } from "@/lib/core/protocol/entries";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import {
  apiTokenItem,
  newApiToken,
  newApiTokenBody,
  passwordBody,
  sessionItem,
} from "@/lib/core/protocol/people-api";
import { wholeList } from "@/lib/portal/db/paging";
import { createApiToken, listApiTokens, revokeApiTokens } from "@/lib/portal/people/api-tokens";
import { setPassword } from "@/lib/portal/people/change-member";
import { checkPassword } from "@/lib/portal/people/check-password";
import { hashPassword } from "@/lib/portal/people/passwords";
import { listSessions, revokeSession } from "@/lib/portal/people/sessions";
import { personRoute } from "../person-route";
import type { Route } from "../route";

export const accountRoutes: Route[] = [
  personRoute(
    "manage_own_account",
    {
      method: "POST",
      path: "/api/v1/me/password",
      summary: "Change your password, and end your other sessions",
      body: passwordBody,
      reply: done,
    },
    async ({ portal, person, address, commit, body }) => {
      if (!(await checkPassword(portal, person.email, body.current_password, address))) {
        throw new Refusal("wrong_password", "That is not your current password.");
      }
      const passwordHash = await hashPassword(body.new_password, portal.settings.passwordCost);
      await commit((open, by) => setPassword(open, by, passwordHash));
      return OK;
    },
  ),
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
  personRoute(
    "manage_own_account",
    {
      method: "GET",
      path: "/api/v1/me/tokens",
      summary: "List your API tokens",
      reply: listOf(apiTokenItem),
    },
    async ({ portal, person }) => wholeList(await listApiTokens(portal, person)),
  ),
  personRoute(
    "manage_own_account",
    {
      method: "POST",
      path: "/api/v1/me/tokens",
      summary: "Make an API token; it is shown only here",
      body: newApiTokenBody,
      reply: newApiToken,
      status: 201,
    },
    ({ commit, body }) => commit((open, by) => createApiToken(open, by, body)),
  ),
  personRoute(
    "manage_own_account",
    {
      method: "POST",
      path: "/api/v1/me/tokens/{id}/revoke",
      summary: "Revoke one of your API tokens",
      reply: done,
    },
    ({ commit, id }) =>
      commit(async (open, by) => {
        if (await revokeApiTokens(open, userActor(by), { memberId: by.id, id }, "requested")) {
          return OK;
        }
        throw new Refusal("not_found", "You have no such API token.");
      }),
  ),
];
