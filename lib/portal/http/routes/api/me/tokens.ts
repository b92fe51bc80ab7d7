import { Refusal } from "@/lib/core/base/errors";
import { userActor } from "@/lib/core/protocol/entries";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import { apiTokenItem, newApiToken, newApiTokenBody } from "@/lib/core/protocol/people-api";
import { wholeList } from "@/lib/portal/db/paging";
import { createApiToken, listApiTokens, revokeApiTokens } from "@/lib/portal/people/api-tokens";
import { personRoute } from "../../../person-route";

export const meTokensRoutes = [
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
