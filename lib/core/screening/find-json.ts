const PLAN_KEYS = ["simulated_events", "status", "task_type", "final_tool"];
/** Each opening brace starts a scan, so a reply of nothing else would take long. */
const MOST_TRIES = 200;
const MOST_UNCLOSED = 8;

/**
 * The JSON object in a model's reply that is most like a plan, inside fences or prose. A later one
 * wins a tie, since drafts come first.
 */
export function findPlanJson(reply: string): Record<string, unknown> | null {
  const text = reply.replace(/^[^]*<\/think>/, "");
  let best: Record<string, unknown> | null = null;
  let bestScore = 1;
  let unclosed = 0;
  let start = text.indexOf("{");
  for (let tries = 0; tries < MOST_TRIES && unclosed < MOST_UNCLOSED && start >= 0; tries += 1) {
    const end = endOfObject(text, start);
    if (end === null) unclosed += 1;
    const value = end === null ? null : objectOrNull(text.slice(start, end));
    const score = value ? PLAN_KEYS.filter((key) => key in value).length : 0;
    if (score >= bestScore) {
      best = value;
      bestScore = score;
    }
    start = text.indexOf("{", score > 0 && end !== null ? end : start + 1);
  }
  return best;
}

function endOfObject(text: string, start: number): number | null {
  let depth = 0;
  let isInString = false;
  for (let position = start; position < text.length; position += 1) {
    const character = text[position];
    if (isInString && character === "\\") position += 1;
    else if (character === '"') isInString = !isInString;
    else if (!isInString && character === "{") depth += 1;
    else if (!isInString && character === "}") depth -= 1;
    if (depth === 0) return position + 1;
  }
  return null;
}

function objectOrNull(text: string): Record<string, unknown> | null {
  try {
    return JSON.parse(text) as Record<string, unknown>;
  } catch {
    return null;
  }
}
