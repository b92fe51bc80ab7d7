// The compiler fails here when the SDK's plain types drift from the portal's schemas.
import type { DecideReply, WireGate, WireHold } from "@/lib/core/protocol/engine-wire";
import type * as schemas from "@/lib/core/protocol/gate-records";
import type * as results from "@/lib/core/protocol/results-api";
import type { TaskDetail } from "@/lib/core/protocol/tasks-api";
import type {
  Decision,
  EvidenceRecord,
  FeedRow,
  GateFacts,
  Hold,
  HoldRecord,
  ResultReport,
  ScreenedTask,
} from "./wire";

type Fits<Sent extends Taken, Taken> = Sent;

export type WireFits = [
  Fits<DecideReply, Decision>,
  Fits<TaskDetail, ScreenedTask>,
  Fits<WireHold, Hold>,
  Fits<WireGate, GateFacts>,
  Fits<schemas.FeedRow, FeedRow>,
  Fits<HoldRecord, schemas.HoldRecord>,
  Fits<EvidenceRecord, schemas.EvidenceRecord>,
  Fits<ResultReport, results.ResultReport>,
];
