// Local code has the last word on whatever a model returns.
import {
  type PretendTool,
  pretendTools,
  type TaskStatus,
  taskStatuses,
} from "@/lib/core/protocol/task";
import type { KeptPlan, Plan } from "@/lib/core/protocol/tasks-api";
import { withoutNames } from "./find-names";
import { isProposal, reportsWork } from "./read-claims";

type Step = Plan["simulated_events"][number];

const STEPS = { fewest: 2, most: 4 };
const MOST_OBSERVATIONS = 20;
const MOST_NOTES = 8;
const LONGEST_TEXT = 1000;

const NOT_OBSERVED = "Simulated, not observed: ";
const NOTICE =
  "This is a simulation. The model saw only the task's words: it read no file and ran nothing.";
const NOTHING_EXECUTED =
  "Nothing was executed. Approving this task approves none of the actions that follow from it.";

const FALLBACK_STEPS: Step[] = [
  {
    thought: "Fallback step: find out what the task would touch.",
    action: "inspect_files",
    observation: "Nothing was inspected.",
  },
  {
    thought: "Fallback step: describe the change for a person to check.",
    action: "finish_task",
    observation: "Nothing was drafted.",
  },
];

/** `localReason` is why the rules asked for a review. */
export function normalisePlan(
  reply: Record<string, unknown>,
  status: TaskStatus,
  localReason: string,
): KeptPlan {
  const corrections = new Set<string>();
  const neutral = (value: unknown): string => {
    const written = textOf(value);
    const shown = withoutNames(written);
    if (shown !== written) {
      corrections.add(
        "Names of files, commands, packages and database objects were replaced, since the model saw none.",
      );
    }
    return shown;
  };
  const remark = (value: unknown): string =>
    `${reportsWork(textOf(value)) ? NOT_OBSERVED : ""}${neutral(value)}`;
  const toolOf = (value: unknown, otherwise: PretendTool): PretendTool => {
    const known = pretendTools.find((tool) => tool === textOf(value).toLowerCase());
    if (!known) {
      corrections.add(
        `A tool that is not one of the four pretend ones was replaced with ${otherwise}.`,
      );
    }
    return known ?? otherwise;
  };

  const given = (Array.isArray(reply.simulated_events) ? reply.simulated_events : [])
    .map((event) => Object(event) as Record<string, unknown>)
    .filter(({ thought, observation }) => textOf(thought) || textOf(observation));
  const fallback = given.length < STEPS.fewest;
  const stepOf = ({ thought, action, observation }: Record<string, unknown>): Step => {
    const isClaim = textOf(observation) !== "" && !isProposal(textOf(observation));
    return {
      thought: remark(thought),
      action: toolOf(action, "inspect_files"),
      observation: `${isClaim ? NOT_OBSERVED : ""}${neutral(observation)}`,
    };
  };
  if (reply.status !== status) {
    const theirs = taskStatuses.find((one) => one === reply.status) ?? "no known status";
    corrections.add(`The model gave ${theirs}. The status is the local rules' ${status}.`);
  }
  if (fallback) corrections.add("The model gave fewer than two steps, so these are a fallback.");
  if (given.length > STEPS.most) {
    corrections.add(`The model gave ${given.length} steps, of which the first four are kept.`);
  }

  const isReview = status === "NEEDS_REVIEW";
  const notes = [reply.safety_notes].flat().slice(0, MOST_NOTES).map(remark).filter(Boolean);
  const plan = {
    simulation: true as const,
    notice: isReview ? `${NOTICE} ${NOTHING_EXECUTED}` : NOTICE,
    status,
    task_type: typeOf(reply.task_type),
    simulated_events: fallback ? FALLBACK_STEPS : given.slice(0, STEPS.most).map(stepOf),
    fallback,
    final_tool: toolOf(reply.final_tool, "finish_task"),
    review_reason: isReview ? remark(reply.review_reason) || localReason : "",
    safety_notes: isReview ? [...new Set(["Nothing was executed.", ...notes])] : notes,
  };
  return {
    plan: { ...plan, corrections: [...corrections] },
    observations: given
      .map(({ observation }) => textOf(observation))
      .filter(Boolean)
      .slice(0, MOST_OBSERVATIONS),
  };
}

/** Up to three plain words, which neither name anything nor report work. */
function typeOf(value: unknown): string {
  const words = textOf(value).toLowerCase().replace(/[_-]/g, " ");
  return /^[a-z]{1,20}( [a-z]{1,20}){0,2}$/.test(words) &&
    withoutNames(words) === words &&
    !reportsWork(words)
    ? words.replaceAll(" ", "_")
    : "other";
}

/** Postgres stores neither a NUL nor half a surrogate pair. */
function textOf(value: unknown): string {
  const text = typeof value === "string" ? value.trim() : "";
  return (text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}… [cut]` : text)
    .toWellFormed()
    .replaceAll("\0", "\ufffd");
}
