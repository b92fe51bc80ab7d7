import { chatCode, chatIdentity, ownChat } from "@/lib/core/protocol/chat-api";
import { userActor } from "@/lib/core/protocol/entries";
import { done, OK } from "@/lib/core/protocol/lists";
import { confirmLink, newCode, readOwnChat } from "@/lib/portal/chat/link-codes";
import { unlinkChat } from "@/lib/portal/people/chat-links";
import { personRoute } from "../../../person-route";

export const meChatRoutes = [
  personRoute(
    "manage_own_account",
    { method: "GET", path: "/api/v1/me/chat", summary: "See your link to Slack", reply: ownChat },
    ({ portal, person }) => readOwnChat(portal, person),
  ),
  personRoute(
    "manage_own_account",
    {
      method: "POST",
      path: "/api/v1/me/chat/code",
      summary: "Get a code to send in Slack within 10 minutes",
      reply: chatCode,
      answersAfresh: true,
    },
    ({ portal, person }) => newCode(portal, person),
  ),
  personRoute(
    "manage_own_account",
    {
      method: "POST",
      path: "/api/v1/me/chat/link",
      summary: "Link the Slack account that sent this session's code",
      body: chatIdentity,
      reply: done,
    },
    ({ commit, body }) => commit((open, by) => confirmLink(open, by, body)).then(() => OK),
  ),
  personRoute(
    "manage_own_account",
    {
      method: "POST",
      path: "/api/v1/me/chat/unlink",
      summary: "Unlink your Slack account",
      reply: done,
    },
    ({ commit }) =>
      commit((open, by) => unlinkChat(open, userActor(by), { id: by.id }, "requested")).then(
        () => OK,
      ),
  ),
];
