import {
  attestationItem,
  attestationReport,
  attestationsQuery,
  newAttestationBody,
} from "@/lib/core/protocol/attestations-api";
import { userActor } from "@/lib/core/protocol/entries";
import { listOf } from "@/lib/core/protocol/lists";
import { bundleOf, listExports, readExport, readReport } from "@/lib/portal/exports/read-exports";
import { requestExport } from "@/lib/portal/exports/request-export";
import { requirePermission } from "@/lib/portal/people/entitlement";
import { personRoute } from "../../person-route";
import { Download } from "../../route";

export const attestationsRoutes = [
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
];
