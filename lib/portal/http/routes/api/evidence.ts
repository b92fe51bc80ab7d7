import { z } from "zod";
import { checkEvidenceBatch } from "@/lib/core/protocol/check-batch";
import { evidenceRecord } from "@/lib/core/protocol/gate-records";
import { takeInEvidence } from "@/lib/portal/decisions/take-in-evidence";
import { batchRoute } from "../../gate-route";

export const evidenceRoutes = [
  batchRoute({
    path: "/api/v1/evidence",
    summary: "Report decisions that the gate made",
    body: z.array(evidenceRecord),
    signature: "required",
    check: checkEvidenceBatch,
    store: takeInEvidence,
  }),
];
