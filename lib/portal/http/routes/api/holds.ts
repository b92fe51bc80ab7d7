import { z } from "zod";
import { checkBatch, checkHoldBatch } from "@/lib/core/protocol/check-batch";
import {
  ackRecord,
  feedQuery,
  feedRow,
  holdRecord,
  withdrawalRecord,
} from "@/lib/core/protocol/gate-records";
import { withdrawHolds } from "@/lib/portal/holds/end-holds";
import { recordAcks } from "@/lib/portal/holds/gate-claims";
import { takeInHolds } from "@/lib/portal/holds/take-in-holds";
import { readFeed } from "@/lib/portal/holds/read-feed";
import { batchRoute, gateRoute } from "../../gate-route";

const acks = z.array(ackRecord);

const withdrawals = z.array(withdrawalRecord);

export const holdsRoutes = [
  batchRoute({
    path: "/api/v1/holds",
    summary: "Put held actions in the inbox",
    body: z.array(holdRecord),
    signature: "required",
    check: checkHoldBatch,
    store: takeInHolds,
  }),
  gateRoute(
    {
      method: "GET",
      path: "/api/v1/holds/resolutions",
      summary: "Read this gate's outcomes, oldest first",
      query: feedQuery,
      reply: z.array(feedRow),
    },
    ({ portal, gate, query, signal }) => readFeed(portal, gate, query, signal),
  ),
  batchRoute({
    path: "/api/v1/holds/acks",
    summary: "Report what the gate's engine did with a decision",
    body: z.union([ackRecord, acks]),
    signature: "checked if sent",
    check: ({ value }) => checkBatch(acks, Array.isArray(value) ? value : [value]),
    store: recordAcks,
  }),
  batchRoute({
    path: "/api/v1/holds/withdrawals",
    summary: "Withdraw holds whose agent has stopped waiting",
    body: withdrawals,
    signature: "required",
    check: ({ value }) => checkBatch(withdrawals, value),
    store: withdrawHolds,
  }),
];
