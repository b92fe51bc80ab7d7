import { Refusal } from "@/lib/core/base/errors";
import { done, OK } from "@/lib/core/protocol/lists";
import { passwordBody } from "@/lib/core/protocol/people-api";
import { setPassword } from "@/lib/portal/people/change-member";
import { checkPassword } from "@/lib/portal/people/check-password";
import { hashPassword } from "@/lib/portal/people/passwords";
import { personRoute } from "../../../person-route";

export const mePasswordRoutes = [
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
];
