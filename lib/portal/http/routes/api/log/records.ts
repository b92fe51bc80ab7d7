import { recordsPage, recordsQuery } from "@/lib/core/protocol/stream-api";
import { requirePermission } from "@/lib/portal/people/entitlement";
import { readClaimedSize } from "@/lib/portal/stream/progress";
import { readRecords } from "@/lib/portal/stream/read-records";
import { authenticatePerson, personRoute } from "../../../person-route";

export const logRecordsRoutes = [
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/log/records",
      summary: "Follow the log, oldest first, as a stream's records",
      query: recordsQuery,
      reply: recordsPage,
    },
    async (call) => {
      const { portal, query, signal } = call;
      await portal.wakeups.until(
        "log",
        { seconds: query.wait, signal },
        () => readClaimedSize(portal),
        (size) => size !== query.from,
      );
      // The entry that ended the wait may be the one that revoked this caller.
      requirePermission(await authenticatePerson(call), "read");
      return readRecords(portal, { from: query.from, withCommands: query.commands === "true" });
    },
  ),
];
