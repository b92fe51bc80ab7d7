// holdpoint/client. Every name here is part of the package's interface.
export type { ToolCall, ToolSettings } from "@/lib/core/pricing/tools/tool-call";
export type { AgentIdentity } from "@/lib/core/pricing/tools/call-envelope";
export { type EngineAccess, EngineClient } from "./engine-client";
export {
  type ApprovalOptions,
  forLangGraph,
  forOpenAiAgents,
  forVercel,
  type LangGraphCall,
  type NamedTool,
  type OpenAiCall,
  type VercelCall,
} from "./frameworks";
export { type FollowOptions, GateClient, type GateCredentials } from "./gate-client";
export type { FailMode, HeldAction } from "./govern";
export { type Action, Holdpoint, type HoldpointOptions } from "./holdpoint";
export type { AskOptions, KeyedOutcome, ResumeOptions } from "./keyed";
export { ActionRefused, type Outcome, type OutcomeStatus } from "./outcome";
export {
  decidedAction,
  type DecidedAction,
  evidenceRecordOf,
  heldEvidenceOf,
  holdRecordOf,
} from "./records";
export type { ActionResult, Delivery } from "./reporting";
export { PortalError, type Reply, type Send, type Sent } from "./request";
export { type Resolver, terminalPrompt } from "./resolver";
export { type PlanOptions, TaskClient } from "./task-client";
export type {
  Decider,
  Decision,
  Envelope,
  EvidenceRecord,
  FeedRow,
  GateFacts,
  Grant,
  Hold,
  HoldRecord,
  ResultStatus,
  ScreenedTask,
  Verdict,
} from "./wire";
export type { GovernOptions, WrappedTool } from "./wrap-tool";
