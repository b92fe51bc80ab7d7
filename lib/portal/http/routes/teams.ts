import { userActor } from "@/lib/core/protocol/entries";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import { memberItem, memberTeamsBody, teamBody, teamItem } from "@/lib/core/protocol/people-api";
import { wholeList } from "@/lib/portal/db/paging";
import { refuseIfChanged } from "@/lib/portal/db/refuse-if-changed";
import { readRules } from "@/lib/portal/holds/approval-rules";
import { findMember } from "@/lib/portal/people/members";
import { createTeam, listTeams, removeTeam, setTeams } from "@/lib/portal/people/teams";
import { personRoute } from "../person-route";
import type { Route } from "../route";

export const teamRoutes: Route[] = [
  personRoute(
    "read",
    { method: "GET", path: "/api/v1/teams", summary: "List teams", reply: listOf(teamItem) },
    async ({ portal }) => wholeList(await listTeams(portal)),
  ),
  personRoute(
    "manage_members",
    {
      method: "POST",
      path: "/api/v1/teams",
      summary: "Make a team",
      body: teamBody,
      reply: teamItem,
      status: 201,
    },
    ({ commit, body }) => commit((open, by) => createTeam(open, userActor(by), body.name)),
  ),
  personRoute(
    "manage_members",
    {
      method: "POST",
      path: "/api/v1/teams/remove",
      summary: "Remove a team that no approval rule or group names",
      body: teamBody,
      reply: done,
    },
    ({ commit, body }) =>
      commit(async (open, by) =>
        removeTeam(open, userActor(by), body.name, await readRules(open)),
      ).then(() => OK),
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
