import { Refusal } from "@/lib/core/base/errors";
import { userActor } from "@/lib/core/protocol/entries";
import { done, OK } from "@/lib/core/protocol/lists";
import { withdrawRegistrationTokens } from "@/lib/portal/gates/end-access";
import { ownUnlessAdmin, personRoute } from "../../person-route";

export const registrationTokensRoutes = [
  personRoute(
    "connect_own_agents",
    {
      method: "POST",
      path: "/api/v1/registration-tokens/{id}/withdraw",
      summary: "Withdraw an unspent one-time token",
      reply: done,
    },
    ({ commit, id }) =>
      commit(async (open, by) => {
        const token = { id, ...ownUnlessAdmin(by) };
        if (await withdrawRegistrationTokens(open, userActor(by), token, "requested")) return OK;
        throw new Refusal("not_found", "There is no such unspent token that you may withdraw.");
      }),
  ),
];
