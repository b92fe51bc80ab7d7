import { portalStatus, statusQuery } from "@/lib/core/protocol/log-api";
import { readStatus } from "@/lib/portal/operations/log-admin/read-status";
import { stillEntitled } from "@/lib/portal/people/entitlement";
import { personRoute } from "../../person-route";

export const statusRoutes = [
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/status",
      summary: "Read who you are and how the portal stands, or wait for a change",
      query: statusQuery,
      reply: portalStatus,
    },
    async ({ portal, person, query, signal }) => {
      const status = await readStatus(portal, person, query, signal);
      // The commit that ended the wait may have been this person's removal.
      return { ...status, member: await stillEntitled(portal, person, "read_own") };
    },
  ),
];
