import { userActor } from "@/lib/core/protocol/entries";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import { teamBody, teamItem } from "@/lib/core/protocol/people-api";
import { wholeList } from "@/lib/portal/db/paging";
import { readRules } from "@/lib/portal/holds/approval-rules";
import { createTeam, listTeams, removeTeam } from "@/lib/portal/people/teams";
import { personRoute } from "../../person-route";

export const teamsRoutes = [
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
];
