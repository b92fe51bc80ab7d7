import { exportSchedule, exportScheduleBody } from "@/lib/core/protocol/attestations-api";
import { userActor } from "@/lib/core/protocol/entries";
import { refuseIfChanged } from "@/lib/portal/db/refuse-if-changed";
import { readSchedule, requestDueExports } from "@/lib/portal/exports/schedule";
import { personRoute } from "../../person-route";

export const attestationScheduleRoutes = [
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/attestation-schedule",
      summary: "Read whether each month is exported",
      reply: exportSchedule,
    },
    async ({ portal }) => ({
      time_zone: (await readSchedule(portal))?.time_zone ?? null,
    }),
  ),
  personRoute(
    "manage_log",
    {
      method: "POST",
      path: "/api/v1/attestation-schedule",
      summary: "Export each month of a time zone once it has ended, or with null stop",
      body: exportScheduleBody,
      reply: exportSchedule,
    },
    async ({ portal, commit, body: { based_on, ...schedule } }) => {
      // A month that has just ended still belongs to the old schedule.
      await requestDueExports(portal);
      await commit(async (open, by) => {
        const time_zone = (await readSchedule(open))?.time_zone ?? null;
        refuseIfChanged("The schedule", based_on, { time_zone });
        open.append("attestation.scheduled", userActor(by), schedule);
      });
      return schedule;
    },
  ),
];
