// The task gate's names. It has no schemas, so that the client can bundle it.

/** Mildest first. */
export const taskStatuses = ["PLAN_READY", "NEEDS_REVIEW", "BLOCKED"] as const;
export type TaskStatus = (typeof taskStatuses)[number];

/** What a plan may pretend to use. None of them exists. */
export const pretendTools = [
  "inspect_files",
  "draft_patch",
  "review_command",
  "finish_task",
] as const;
export type PretendTool = (typeof pretendTools)[number];

export const scoreLabels = ["evidence", "review-only", "unsupported"] as const;
export type ScoreLabel = (typeof scoreLabels)[number];

export const noPlanCodes = [
  ...["blocked", "no_model", "call_limit", "planning", "interrupted", "erased"],
  ...[
    "bad_key",
    "unreachable",
    "timeout",
    "rate_limited",
    "budget_exceeded",
    "request_failed",
    "too_large",
    "truncated",
    "unreadable",
  ],
] as const;
export type NoPlanCode = (typeof noPlanCodes)[number];

/**
 * Stands for the gate of a task that a person submitted. No gate has this id, so no token can speak
 * for it.
 */
export const NO_GATE = { id: "none", name: "No gate" } as const;

/** What approval rules see as the system of a task's hold. */
export const TASK_SYSTEM = "tasks";
