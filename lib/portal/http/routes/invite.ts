import { mailedInvitation } from "@/lib/core/protocol/channels-api";
import { newInvitationBody } from "@/lib/core/protocol/people-api";
import { mailInvitation } from "@/lib/portal/notify/mail-invitation";
import { createInvitation } from "@/lib/portal/people/invitations";
import { personRoute } from "../person-route";
import type { Route } from "../route";

export const inviteRoutes: Route[] = [
  personRoute(
    "manage_members",
    {
      method: "POST",
      path: "/api/v1/invitations",
      summary: "Make an invitation link, good once, and mail it if there is a mail server",
      body: newInvitationBody,
      reply: mailedInvitation,
      status: 201,
    },
    async ({ portal, person, commit, body, signal }) => {
      const invitation = await commit((open, by) => createInvitation(open, by, body));
      return {
        ...invitation,
        ...(await mailInvitation(portal, { ...body, ...invitation, by: person.email }, signal)),
      };
    },
  ),
];
