import {
  attestationItem,
  attestationReport,
  attestationsQuery,
  exportSchedule,
  exportScheduleBody,
  findingResponseBody,
  newAttestationBody,
  periodFigures,
  periodQuery,
} from "@/lib/core/protocol/attestations-api";
import { userActor } from "@/lib/core/protocol/entries";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import { refuseIfChanged } from "@/lib/portal/db/refuse-if-changed";
import { requireFinding } from "@/lib/portal/exports/finding-responses";
import { readPeriodFigures } from "@/lib/portal/exports/period-figures";
import { bundleOf, listExports, readExport, readReport } from "@/lib/portal/exports/read-exports";
import { requestExport } from "@/lib/portal/exports/request-export";
import { readSchedule, requestDueExports } from "@/lib/portal/exports/schedule";
import { requirePermission } from "@/lib/portal/people/entitlement";
import { personRoute } from "../person-route";
import { Download, type Route } from "../route";

export const attestationRoutes: Route[] = [
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/log/figures",
      summary: "Count a period's entries, decisions and holds",
      query: periodQuery,
      reply: periodFigures,
    },
    ({ portal, query }) => readPeriodFigures(portal, query),
  ),
  personRoute(
    "export",
    {
      method: "POST",
      path: "/api/v1/attestations",
      summary: "Export the period from `from` up to `to`",
      body: newAttestationBody,
      reply: attestationItem,
      status: 202,
    },
    async ({ portal, person, commit, body }) => {
      if (body.include_secrets) requirePermission(person, "reveal");
      return readExport(
        portal,
        await commit((open, by) => requestExport(open, userActor(by), body)),
      );
    },
  ),
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/attestations",
      summary: "List exports, newest first",
      query: attestationsQuery,
      reply: listOf(attestationItem),
    },
    ({ portal, query }) => listExports(portal, query),
  ),
  personRoute(
    "export",
    {
      method: "GET",
      path: "/api/v1/attestations/{id}",
      summary: "Read how an export stands",
      reply: attestationItem,
    },
    ({ portal, id }) => readExport(portal, id),
  ),
  personRoute(
    "export",
    {
      method: "GET",
      path: "/api/v1/attestations/{id}/bundle",
      summary: "Download an export; one that includes secrets needs a session",
      reply: "application/zip",
    },
    async ({ portal, person, id }) => {
      const item = await readExport(portal, id);
      if (item.include_secrets) requirePermission(person, "reveal");
      const { chunks, fileName } = await bundleOf(portal, item);
      return new Download(chunks, fileName);
    },
  ),
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/attestations/{id}/report",
      summary: "Read an export's report, with its sample's commands and all responses",
      reply: attestationReport,
    },
    async ({ portal, id }) => {
      const { report, ...rest } = await readReport(portal, id);
      return { report: { ...report }, ...rest };
    },
  ),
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
  personRoute(
    "manage_log",
    {
      method: "POST",
      path: "/api/v1/finding-responses",
      summary: "Log a response to a finding",
      body: findingResponseBody,
      reply: done,
      status: 201,
    },
    async ({ portal, commit, body }) => {
      await requireFinding(portal, body.finding);
      await commit(async (open, by) => open.append("finding.responded", userActor(by), body));
      return OK;
    },
  ),
];
