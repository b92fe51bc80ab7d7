import { ownNotifications } from "@/lib/core/protocol/own-notifications-api";
import { personRoute } from "../../../person-route";

export const meNotificationsRoutes = [
  personRoute(
    "manage_own_account",
    {
      method: "GET",
      path: "/api/v1/me/notifications",
      summary: "Read whether you are told the outcomes of your agents' holds",
      reply: ownNotifications,
    },
    async ({ portal, person }) => {
      const member = await portal.db.member.findUniqueOrThrow({ where: { id: person.id } });
      return { outcomes: member.hearsOutcomes };
    },
  ),
  personRoute(
    "manage_own_account",
    {
      method: "POST",
      path: "/api/v1/me/notifications",
      summary: "Choose whether you are told the outcomes of your agents' holds",
      body: ownNotifications,
      reply: ownNotifications,
    },
    ({ commit, body }) =>
      commit(async ({ db }, by) => {
        await db.member.update({ where: { id: by.id }, data: { hearsOutcomes: body.outcomes } });
        return body;
      }),
  ),
];
