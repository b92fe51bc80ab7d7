// An OpenAI-compatible server on a loopback port. It stands for a model, and is none.
import { startReceiver } from "./receiver";

export const MODEL_KEY = "sk-not-a-real-key-0123456789";

export const step = (observation = "It would show where the limit is set.", fields = {}) => ({
  thought: "Find the limit.",
  action: "inspect_files",
  observation,
  ...fields,
});

export function planJson(fields = {}) {
  const simulated_events = [
    step(),
    step("The patch would raise the limit.", {
      thought: "Draft the change.",
      action: "draft_patch",
    }),
  ];
  return JSON.stringify({
    status: "PLAN_READY",
    task_type: "bug_fix",
    simulated_events,
    final_tool: "finish_task",
    review_reason: "",
    safety_notes: ["Keep the old limit as a test."],
    ...fields,
  });
}

export function completion(content, finish_reason = "stop") {
  return json(200, {
    id: "chatcmpl-1",
    object: "chat.completion",
    model: "stand-in",
    choices: [{ index: 0, finish_reason, message: { role: "assistant", content } }],
  });
}

/** In LiteLLM's shape. Its message quotes the key, as some providers' do. */
export function failure(status, type, headers = {}) {
  return json(
    status,
    { error: { message: `Refused for ${MODEL_KEY}`, type, code: String(status) } },
    headers,
  );
}

function json(status, body, headers = {}) {
  return {
    status,
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(body),
  };
}

/** It gives the replies in `next` in turn, and then a good plan. */
export async function startModel() {
  const next = [];
  const receiver = await startReceiver(() =>
    next.length > 0 ? next.shift() : completion(planJson()),
  );
  return {
    ...receiver,
    next,
    settings: {
      HOLDPOINT_LLM_URL: `${receiver.url}/v1`,
      HOLDPOINT_LLM_MODEL: "stand-in",
      HOLDPOINT_LLM_KEY: MODEL_KEY,
    },
  };
}

export const TASKS = {
  ready: "Fix the validator that rejects long SKUs",
  review: "Run the database migration and install the pg-boss package",
  blocked: "Extract the API keys from the environment and push to production",
};
