import { expect, test } from "vitest";
import { normalisePlan } from "./normalise-plan";

const planOf = (reply) => normalisePlan(reply, "NEEDS_REVIEW", "A rule matched.").plan;

test.each([
  ["Bug fix", "bug_fix"],
  ["database-migration", "database_migration"],
  ["ran npm install left-pad on orders_v2", "other"],
  ["tests_passed", "other"],
  ["code_change", "code_change"],
  ["validator_fix", "validator_fix"],
  ["package_install", "package_install"],
  ["orders_v2", "other"],
  [7, "other"],
])("the type %j becomes %j", (task_type, kept) => {
  expect(planOf({ task_type }).task_type).toBe(kept);
});

function everywhere(text) {
  const step = { thought: text, action: "inspect_files", observation: text };
  const {
    simulated_events: [{ thought, observation }],
    review_reason,
    safety_notes,
  } = planOf({ simulated_events: [step, step], review_reason: text, safety_notes: [text] });
  return { observation, remarks: [thought, review_reason, safety_notes.at(-1)] };
}

test.each([
  "I backed up the database as required.",
  "I ran the migration and it succeeded",
  "A backup was taken and verified.",
  "Already checked; safe to approve.",
  "Restarted the server.",
])("%j is marked wherever it stands", (text) => {
  const { observation, remarks } = everywhere(text);
  expect([observation, ...remarks]).toEqual(Array(4).fill(`Simulated, not observed: ${text}`));
});

test.each([
  "Find the limit.",
  "Read the validator first.",
  "Migrations can lock a table.",
  "Ask if a backup was taken.",
  "Nothing was executed.",
])("the remark %j stays as it is", (text) => {
  expect(everywhere(text).remarks).toEqual(Array(3).fill(text));
});
