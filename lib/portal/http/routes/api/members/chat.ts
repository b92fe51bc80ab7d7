import { userActor } from "@/lib/core/protocol/entries";
import { done, OK } from "@/lib/core/protocol/lists";
import { unlinkChat } from "@/lib/portal/people/chat-links";
import { findMember } from "@/lib/portal/people/members";
import { personRoute } from "../../../person-route";

export const membersChatRoutes = [
  personRoute(
    "manage_members",
    {
      method: "POST",
      path: "/api/v1/members/{id}/chat/unlink",
      summary: "Unlink a member's Slack account",
      reply: done,
    },
    ({ commit, id }) =>
      commit(async (open, by) => {
        const member = await findMember(open, id);
        await unlinkChat(open, userActor(by), { id: member.id }, "requested");
        return OK;
      }),
  ),
];
