import fc from "fast-check";
import { expect } from "vitest";
import { checkStorable } from "@/lib/core/protocol/check-input";
import { keptPlan } from "@/lib/core/protocol/tasks-api";
import { findPlanJson } from "@/lib/core/screening/find-json";
import { normalisePlan } from "@/lib/core/screening/normalise-plan";
import { fuzz } from "./fuzz";
import { byteEdits, editBytes, editValue, valueEdits } from "./mutations";

const REPLY = {
  status: "PLAN_READY",
  task_type: "refactor",
  simulated_events: [
    {
      thought: 'Look at src/app.ts, where "{" opens the users table.',
      action: "inspect_files",
      observation: "I ran `npm test` and 3 tests passed.",
    },
    {
      thought: "Install the left-pad package from https://example.test/a",
      action: "draft_patch",
      observation: "The patch would rename getUser().",
    },
  ],
  final_tool: "finish_task",
  review_reason: "It runs DROP TABLE users;",
  safety_notes: ["Check .env first."],
};

const prose = fc.constantFrom(
  "",
  "Here is the plan:\n```json\n",
  "\n```",
  '<think>{"status": "draft"} or {</think>',
  'Use {braces} and "quotes".',
  '{"note": 1}',
);
const edits = byteEdits([
  "</think>",
  "```",
  '{"status":',
  "a.",
  "a/",
  "a_",
  "aB",
  "the ",
  "npm ",
  "SELECT ",
  "-",
  "@",
  "`",
]);

function checkPlan(reply, status) {
  const kept = normalisePlan(reply, status, "A rule asked for it.");
  expect(keptPlan.parse(kept).plan).toMatchObject({ simulation: true, status });
  expect([2, 3, 4]).toContain(kept.plan.simulated_events.length);
  checkStorable(kept);
  return kept.plan.fallback ? "fallback" : "plan";
}

const status = fc.constantFrom("PLAN_READY", "NEEDS_REVIEW");

fuzz(
  "any reply gives no plan, or one that can be stored and has the local status",
  { runs: 300, reaches: ["plan", "no plan"] },
  fc.tuple(prose, edits, status),
  ([before, changes, local]) => {
    const reply = findPlanJson(String(editBytes(before + JSON.stringify(REPLY, null, 1), changes)));
    return reply ? checkPlan(reply, local) : "no plan";
  },
);

fuzz(
  "a plan of any shape is found amid prose",
  { runs: 300, reaches: ["plan", "fallback"] },
  fc.tuple(prose, valueEdits, prose, status),
  ([before, changes, after, local]) => {
    const reply = { ...Object(editValue(REPLY, changes)), status: "PLAN_READY" };
    expect(
      findPlanJson(before + JSON.stringify(reply) + (after.includes("think") ? "" : after)),
    ).toEqual(JSON.parse(JSON.stringify(reply)));
    return checkPlan(reply, local);
  },
);
