import { userActor } from "@/lib/core/protocol/entries";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import {
  listedMember,
  memberItem,
  memberTeamsBody,
  roleBody,
} from "@/lib/core/protocol/people-api";
import { wholeList } from "@/lib/portal/db/paging";
import { refuseIfChanged } from "@/lib/portal/db/refuse-if-changed";
import { endAccessBeyondRole } from "@/lib/portal/gates/end-access";
import { changeRole, removeMember } from "@/lib/portal/people/change-member";
import { findMember, listMembers } from "@/lib/portal/people/members";
import { setTeams } from "@/lib/portal/people/teams";
import { personRoute } from "../../../person-route";

export const membersRoutes = [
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
    "manage_members",
    {
      method: "POST",
      path: "/api/v1/members/{id}/teams",
      summary: "Set a member's teams",
      body: memberTeamsBody,
      reply: memberItem,
    },
    ({ commit, id, body }) =>
      commit(async (open, by) => {
        const { teams } = await findMember(open, id);
        refuseIfChanged("This member's teams", body.based_on, { teams });
        return setTeams(open, userActor(by), id, body.teams);
      }),
  ),
];
