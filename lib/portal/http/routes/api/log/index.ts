import { periodFigures, periodQuery } from "@/lib/core/protocol/attestations-api";
import { done, OK } from "@/lib/core/protocol/lists";
import {
  acknowledgeRestoreBody,
  consistencyQuery,
  consistencyReply,
  logSummary,
  rotateKeyBody,
} from "@/lib/core/protocol/log-api";
import { readPeriodFigures } from "@/lib/portal/exports/period-figures";
import { checkOnThread } from "@/lib/portal/log-check/check-on-thread";
import { makeConsistencyProof } from "@/lib/portal/log/export-proofs";
import { readCheckpoint } from "@/lib/portal/log/prove";
import { acknowledgeRestore } from "@/lib/portal/operations/log-admin/acknowledge-restore";
import { readLogSummary } from "@/lib/portal/operations/log-admin/read-log";
import { rotateKey } from "@/lib/portal/operations/log-admin/rotate-key";
import { personRoute } from "../../../person-route";
import { Download } from "../../../route";

export const logRoutes = [
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/log",
      summary: "Read the log's name, key and signed head",
      reply: logSummary,
    },
    ({ portal }) => readLogSummary(portal),
  ),
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/log/checkpoint",
      summary: "The signed checkpoint",
      reply: "text/plain",
    },
    async ({ portal }) => new Download(await readCheckpoint(portal)),
  ),
  personRoute(
    "read_own",
    { method: "GET", path: "/api/v1/log/key", summary: "The verifier key", reply: "text/plain" },
    async ({ portal }) => new Download((await readLogSummary(portal)).verifier_key),
  ),
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/log/consistency",
      summary: "Prove that one size of the log continues another",
      query: consistencyQuery,
      reply: consistencyReply,
    },
    ({ portal, query }) => makeConsistencyProof(portal, query.from, query.to),
  ),
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/log/check",
      summary: "Check the whole log; each line is progress, and the last is the result",
      reply: "application/x-ndjson",
    },
    async ({ portal }) => new Download(jsonLines(checkOnThread(portal))),
  ),
  personRoute(
    "manage_log",
    {
      method: "POST",
      path: "/api/v1/log/acknowledge-restore",
      summary: "Accept a database that was restored from a backup",
      body: acknowledgeRestoreBody,
      reply: done,
    },
    ({ portal, person, body }) => acknowledgeRestore(portal, person, body).then(() => OK),
  ),
  personRoute(
    "manage_log",
    {
      method: "POST",
      path: "/api/v1/log/rotate-key",
      summary: "Sign the log with a new key from now on",
      body: rotateKeyBody,
      reply: logSummary,
    },
    ({ portal, person, body }) =>
      rotateKey(portal, person, body.reason).then(() => readLogSummary(portal)),
  ),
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
];

async function* jsonLines(values: AsyncIterable<unknown>): AsyncGenerator<string> {
  for await (const value of values) yield `${JSON.stringify(value)}\n`;
}
