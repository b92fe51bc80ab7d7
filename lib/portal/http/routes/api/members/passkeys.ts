import { userActor } from "@/lib/core/protocol/entries";
import { done, OK } from "@/lib/core/protocol/lists";
import { findMember } from "@/lib/portal/people/members";
import { removePasskeys } from "@/lib/portal/people/passkeys";
import { personRoute } from "../../../person-route";

export const membersPasskeysRoutes = [
  personRoute(
    "manage_members",
    {
      method: "POST",
      path: "/api/v1/members/{id}/passkeys/remove",
      summary: "Remove all of a member's passkeys",
      reply: done,
    },
    ({ commit, id }) =>
      commit(async (open, by) =>
        removePasskeys(
          open,
          userActor(by),
          { memberId: (await findMember(open, id)).id },
          "requested",
          by.via.id,
        ),
      ).then(() => OK),
  ),
];
