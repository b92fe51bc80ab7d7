import {
  grantDetail,
  grantItem,
  grantsQuery,
  revokeGrantBody,
} from "@/lib/core/protocol/grants-api";
import { listOf } from "@/lib/core/protocol/lists";
import { revokeGrant } from "@/lib/portal/grants/end-grants";
import { listGrants, readGrant } from "@/lib/portal/grants/read-grants";
import { personRoute } from "../../person-route";

export const grantsRoutes = [
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/grants",
      summary: "List grants, newest first",
      query: grantsQuery,
      reply: listOf(grantItem),
    },
    ({ portal, person, query }) => listGrants(portal, person, query),
  ),
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/grants/{id}",
      summary: "Read a grant, with each call that it has covered",
      reply: grantDetail,
    },
    ({ portal, person, id }) => portal.log.snapshot((reader) => readGrant(reader, person, id)),
  ),
  personRoute(
    "revoke_grants",
    {
      method: "POST",
      path: "/api/v1/grants/{id}/revoke",
      summary: "Revoke a grant at once; one that is over stays as it is",
      body: revokeGrantBody,
      reply: grantDetail,
    },
    async ({ portal, person, commit, id, body }) => {
      await commit((open, by) => revokeGrant(open, by, id, body.reason));
      return readGrant(portal, person, id);
    },
  ),
];
