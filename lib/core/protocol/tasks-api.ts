import { z } from "zod";
import { basedOnField } from "./based-on";
import { opaqueId, typedText, waitSeconds } from "./fields";
import { holdDetail, holdItem } from "./inbox-api";
import { limits } from "./limits";
import { pageQuery, searchText } from "./lists";
import { segments } from "./segments";
import { noPlanCodes, pretendTools, scoreLabels, taskStatuses } from "./task";

const text = z.string();
const optionalText = text.nullable();
const status = z.enum(taskStatuses);
const seconds = z
  .string()
  .regex(/^\d+(\.\d+)?$/, { error: "must be a number of seconds" })
  .transform(Number);

export const taskBody = z.strictObject({
  task: typedText(limits.taskCharacters),
  session_id: opaqueId.nullish(),
});

/** With no `wait`, the reply comes when the model has answered or failed. */
export const submitQuery = z.object({ wait: seconds.optional() });

/** It waits for the plan, or with `until=decided` for the review too. */
export const taskQuery = z.object({
  wait: waitSeconds,
  until: z.enum(["planned", "decided"]).default("planned"),
});

export const tasksQuery = z.object({ ...pageQuery, status: status.optional(), q: searchText });

export const plan = z.object({
  simulation: z.literal(true),
  notice: text,
  status,
  task_type: text,
  simulated_events: z.array(
    z.object({ thought: text, action: z.enum(pretendTools), observation: text }),
  ),
  /** The model gave fewer than two steps, so these are the portal's own. */
  fallback: z.boolean(),
  final_tool: z.enum(pretendTools),
  review_reason: text,
  safety_notes: z.array(text),
  /** What local code changed in the model's reply. */
  corrections: z.array(text),
});

/** What is sealed beside a `task.planned` entry. The observations are as the model wrote them. */
export const keptPlan = z.object({ plan, observations: z.array(text) });

export const taskItem = z.object({
  id: text,
  status,
  /** Its start, masked. Null once it has been erased. */
  summary: optionalText,
  submitted_at: text,
  /** The member who submitted it, or whose agent did. Null for a gate's token. */
  requester: optionalText,
  /** Null if a person submitted it. */
  gate: z.object({ id: text, name: text }).nullable(),
  session_id: optionalText,
  log_index: z.int(),
  hold_id: text.optional(),
  review: holdItem
    .pick({ status: true, decided_by: true, reason: true, expires_at: true, void_at: true })
    .nullable(),
});

export const taskDetail = taskItem.extend({
  url: text,
  hold_url: text.optional(),
  /** The status is PLAN_READY, or a person approved the task. It says nothing of any action. */
  may_proceed: z.boolean(),
  /** Null once it has been erased. */
  text: segments.nullable(),
  /** What set the status. `words` is null once the task has been erased. */
  matched: z.array(z.object({ rule: text, words: optionalText, reason: text })),
  model: optionalText,
  plan: plan.nullable(),
  no_plan: z.object({ code: z.enum(noPlanCodes), detail: text }).nullable(),
  scorecard: z.array(
    z.object({
      observation: text,
      label: z.enum(scoreLabels),
      /** Actions that the log shows as allowed, which does not say that they ran. */
      evidence: z.array(z.object({ log_index: z.int(), summary: optionalText, url: text })),
    }),
  ),
});

/** A hold as the inbox shows it, with the task that it is about, if any. */
export const inboxDetail = holdDetail.extend({ task: taskDetail.nullable() });

const phrases = z.array(typedText(limits.nameCharacters)).max(limits.taskPhrases);

export const phrasesBody = z.strictObject({
  blocked: phrases,
  needs_review: phrases,
  ...basedOnField,
});

export const taskSettings = z.object({
  model: optionalText,
  rules: z.array(z.object({ rule: text, status, reason: text })),
  /** Null for a role that may not read them. */
  phrases: z.object({ blocked: z.array(text), needs_review: z.array(text) }).nullable(),
});

export type TaskBody = z.infer<typeof taskBody>;
export type TasksQuery = z.infer<typeof tasksQuery>;
export type Plan = z.infer<typeof plan>;
export type KeptPlan = z.infer<typeof keptPlan>;
export type TaskItem = z.infer<typeof taskItem>;
export type TaskDetail = z.infer<typeof taskDetail>;
export type InboxDetail = z.infer<typeof inboxDetail>;
export type PhrasesBody = z.infer<typeof phrasesBody>;
export type Phrases = Omit<PhrasesBody, "based_on">;
export type TaskSettings = z.infer<typeof taskSettings>;
