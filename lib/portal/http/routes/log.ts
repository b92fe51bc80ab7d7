import { Refusal } from "@/lib/core/base/errors";
import { userActor } from "@/lib/core/protocol/entries";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import {
  acknowledgeRestoreBody,
  consistencyQuery,
  consistencyReply,
  entriesQuery,
  entryItem,
  logSummary,
  organisationBody,
  portalStatus,
  rotateKeyBody,
  statusQuery,
} from "@/lib/core/protocol/log-api";
import { refuseIfChanged } from "@/lib/portal/db/refuse-if-changed";
import { requireVisibleEntry } from "@/lib/portal/holds/visibility";
import { checkLog } from "@/lib/portal/log-check/check-log";
import { makeConsistencyProof, makeReceipt } from "@/lib/portal/log/export-proofs";
import { readCheckpoint } from "@/lib/portal/log/prove";
import { acknowledgeRestore } from "@/lib/portal/operations/log-admin/acknowledge-restore";
import {
  listEntries,
  readEntry,
  readLogSummary,
  readOrganisationName,
} from "@/lib/portal/operations/log-admin/read-log";
import { readStatus } from "@/lib/portal/operations/log-admin/read-status";
import { rotateKey } from "@/lib/portal/operations/log-admin/rotate-key";
import { stillEntitled } from "@/lib/portal/people/entitlement";
import { personRoute } from "../person-route";
import { Download, type Exchange, type Route } from "../route";

export const logRoutes: Route[] = [
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/status",
      summary: "Read who you are and how the portal stands, or wait for the next commit",
      query: statusQuery,
      reply: portalStatus,
    },
    async ({ portal, person, query, signal }) => {
      const status = await readStatus(portal, person, query.after, { seconds: query.wait, signal });
      // The commit that ended the wait may have been this person's removal.
      return { ...status, member: await stillEntitled(portal, person, "read_own") };
    },
  ),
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
      path: "/api/v1/log/entries",
      summary: "List entries, newest first",
      query: entriesQuery,
      reply: listOf(entryItem),
    },
    ({ portal, query }) => listEntries(portal, query),
  ),
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/log/entries/{index}",
      summary: "Read one entry",
      reply: entryItem,
    },
    (call) => readEntry(call.portal, indexOf(call)),
  ),
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/log/entries/{index}/receipt",
      summary: "An entry's receipt, as a .tlog-proof file",
      reply: "text/plain",
    },
    async (call) => {
      await requireVisibleEntry(call.portal, call.person, indexOf(call));
      return new Download(
        await makeReceipt(call.portal, indexOf(call)),
        `entry-${indexOf(call)}.tlog-proof`,
      );
    },
  ),
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/log/check",
      summary: "Check the whole log; each line is progress, and the last is the result",
      reply: "application/x-ndjson",
    },
    async ({ portal }) => new Download(jsonLines(checkLog(portal))),
  ),
  personRoute(
    "manage_log",
    {
      method: "POST",
      path: "/api/v1/organisation",
      summary: "Name the organisation, for reports",
      body: organisationBody,
      reply: done,
    },
    ({ commit, body }) =>
      commit(async (open, by) => {
        const organisation_name = await readOrganisationName(open);
        refuseIfChanged("The organisation's name", body.based_on, { organisation_name });
        open.append("organisation.named", userActor(by), { name: body.name });
        return OK;
      }),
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
];

function indexOf({ params: { index = "" } }: Exchange): number {
  if (/^\d{1,15}$/.test(index)) return Number(index);
  throw new Refusal("not_found", "An entry's index is a whole number, counted from 0.");
}

async function* jsonLines(values: AsyncIterable<unknown>): AsyncGenerator<string> {
  for await (const value of values) yield `${JSON.stringify(value)}\n`;
}
