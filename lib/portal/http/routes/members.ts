import { Refusal } from "@/lib/core/base/errors";
import { userActor } from "@/lib/core/protocol/entries";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import {
  acceptInvitationBody,
  invitationItem,
  linkBody,
  listedMember,
  memberItem,
  roleBody,
  setUpBody,
} from "@/lib/core/protocol/people-api";
import { wholeList } from "@/lib/portal/db/paging";
import { refuseIfChanged } from "@/lib/portal/db/refuse-if-changed";
import { endAccessBeyondRole } from "@/lib/portal/gates/end-access";
import { changeRole, removeMember } from "@/lib/portal/people/change-member";
import { setUpByLink } from "@/lib/portal/people/first-admin";
import {
  acceptInvitation,
  listInvitations,
  lookUpInvitation,
  withdrawInvitations,
} from "@/lib/portal/people/invitations";
import { findMember, listMembers } from "@/lib/portal/people/members";
import { personRoute } from "../person-route";
import { openRoute, type Route } from "../route";

export const memberRoutes: Route[] = [
  openRoute(
    {
      method: "POST",
      path: "/api/v1/setup",
      summary: "Become the first admin, with the token of the set-up link",
      body: setUpBody,
      reply: memberItem,
    },
    ({ portal, body }) => setUpByLink(portal, body),
  ),
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/members",
      summary: "List members",
      reply: listOf(listedMember),
    },
    async ({ portal }) => wholeList(await listMembers(portal)),
  ),
  personRoute(
    "manage_members",
    {
      method: "POST",
      path: "/api/v1/members/{id}/role",
      summary: "Change a member's role",
      body: roleBody,
      reply: memberItem,
    },
    ({ commit, id, body }) =>
      commit(async (open, by) => {
        const { role } = await findMember(open, id);
        refuseIfChanged("This member's role", body.based_on, { role });
        const member = await changeRole(open, userActor(by), id, body.role);
        await endAccessBeyondRole(open, by, member.id, member.role);
        return member;
      }),
  ),
  personRoute(
    "manage_members",
    {
      method: "POST",
      path: "/api/v1/members/{id}/remove",
      summary: "Remove a member, with their sessions, tokens, passkeys and agents",
      reply: done,
    },
    ({ commit, id }) =>
      commit(async (open, by) => {
        await endAccessBeyondRole(open, by, (await removeMember(open, userActor(by), id)).id, null);
        return OK;
      }),
  ),
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/invitations",
      summary: "List open invitations",
      reply: listOf(invitationItem),
    },
    async ({ portal }) => wholeList(await listInvitations(portal)),
  ),
  personRoute(
    "manage_members",
    {
      method: "POST",
      path: "/api/v1/invitations/{id}/withdraw",
      summary: "Withdraw an invitation",
      reply: done,
    },
    ({ commit, id }) =>
      commit(async (open, by) => {
        if (await withdrawInvitations(open, userActor(by), { id }, "requested")) return OK;
        throw new Refusal("not_found", "There is no such open invitation.");
      }),
  ),
  openRoute(
    {
      method: "POST",
      path: "/api/v1/invitations/lookup",
      summary: "Read an invitation by its token, without using it",
      body: linkBody,
      reply: invitationItem,
    },
    ({ portal, body }) => lookUpInvitation(portal, body.token),
  ),
  openRoute(
    {
      method: "POST",
      path: "/api/v1/invitations/accept",
      summary: "Accept an invitation and choose a password",
      body: acceptInvitationBody,
      reply: memberItem,
    },
    ({ portal, body }) => acceptInvitation(portal, body.token, body.password),
  ),
];
