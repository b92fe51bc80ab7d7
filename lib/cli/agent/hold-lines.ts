import type { ActionView, HoldItem } from "@/lib/core/protocol/inbox-api";
import type { InboxDetail } from "@/lib/core/protocol/tasks-api";
import { withLocalTimes } from "@/lib/core/system/local-times";
import { omissionWords } from "@/lib/core/wording/file-words";
import { resultLines } from "@/lib/core/wording/result-words";
import { type Segment, segmentsToText } from "@/lib/core/wording/segments";
import { behindBar, planLines } from "./task-lines";

/**
 * A hold as the inbox tells it. Each line of an agent's text stands behind a bar, so that none can
 * pass for one of ours.
 */
export function holdLines(hold: InboxDetail, url: string): string[] {
  const { approval } = hold;
  const facts = {
    Status: `${statusWords(hold)}${hold.reason ? `: ${hold.reason}` : ""}`,
    Result: resultWords(hold),
    Warning: hold.altered,
    "Riskier than described": hold.understated?.found,
    "The gate said": hold.understated?.described,
    "You are not shown all of it": hold.not_shown.join(" "),
    Effect: [hold.undo.words, ...hold.reach].join("; "),
    "Held by": [hold.rule, hold.rule_words].filter(Boolean).join(": "),
    "Asked by": hold.task_id ? null : hold.asker,
    Environment: hold.task_id ? null : hold.environment,
    Gate: hold.gate.name,
    Agent: hold.agent_id,
    Requester: approval.requester,
    Votes: approval.votes.map(({ email, decision }) => `${email}: ${decision}`).join("; "),
    You: hold.status === "pending" ? approval.cannot_approve : null,
    Link: `${url}/app/holds?hold=${hold.id}`,
  };
  return [
    hold.sentence,
    ...impactLines(hold),
    ...subjectLines(hold),
    ...Object.entries(facts).flatMap(([name, value]) => (value ? `${name}: ${value}` : [])),
    ...hold.ran.flatMap(({ action }) => [
      "What ran instead, as reported:",
      ...actionLines(action).map((line) => `  ${line}`),
    ]),
  ];
}

/** Empty for a hold that has no result and awaits none. */
export function resultWords(hold: HoldItem): string {
  const isPastDeadline = hold.expires_at !== null && Date.parse(hold.expires_at) <= Date.now();
  return resultLines(hold, isPastDeadline).join(" ");
}

export function statusWords({ status, approvals, expires_at, decided_by }: HoldItem): string {
  if (status !== "pending") {
    return `${status.replaceAll("_", " ")}${decided_by ? ` by ${decided_by}` : ""}`;
  }
  const deadline = expires_at ? withLocalTimes(` until ${expires_at}`) : "";
  if (!approvals || approvals.needed <= 1) return `pending${deadline}`;
  return `pending${deadline}, with ${approvals.given} of ${approvals.needed} approvals`;
}

function impactLines({ impact }: InboxDetail): string[] {
  if (!impact) return [];
  const lines = impact.findings.flatMap(({ words, items, note }) => [
    words,
    ...items.map((item) => `  ${item}`),
    ...(note ? [`  ${note}`] : []),
  ]);
  return [
    "At stake, as the agent's machine reports:",
    ...behindBar(lines.join("\n")),
    ...impact.caveats,
  ];
}

/** What is held: a task or an action, or else why neither can be shown. */
function subjectLines({ task, action, erased }: InboxDetail): string[] {
  if (task && action?.command) {
    return ["Task:", ...behindBar(segmentsToText(action.command)), ...planLines(task)];
  }
  if (action) return actionLines(action);
  if (erased) return [`Its ${task ? "task" : "command"} has been erased.`];
  return ["The gate sent no command, so you cannot see exactly what would run."];
}

function actionLines(action: ActionView): string[] {
  const block = (name: string, value: Segment[] | null): string[] =>
    value ? [`${name}:`, ...behindBar(segmentsToText(value))] : [];
  const field = (name: string, value: Segment[]): string[] =>
    segmentsToText(value).includes("\n")
      ? block(name, value)
      : [`${name}: ${segmentsToText(value)}`];
  const whoseWord = action.priced_by === "portal" ? "" : ", its client reports";
  return [
    ...(action.tool ? field("Tool", action.tool) : []),
    ...block(
      action.command_looks_cut
        ? "Command, of which the gate may have sent only the start"
        : "Command",
      action.command,
    ),
    ...block("The gate's preview, which differs from it", action.differing_preview),
    ...(action.priced_because ? field(`Why it is risky${whoseWord}`, action.priced_because) : []),
    ...(action.target ? field("Target", action.target) : []),
    ...action.arguments.flatMap(({ name, value }) => field(`Argument ${name}`, value)),
    ...action.files.flatMap((file) => [
      ...field("File, as reported", file.path),
      ...(file.real_path ? field("It is a link to", file.real_path) : []),
      ...[omissionWords(file) ?? []].flat(),
      ...(file.text ? behindBar(segmentsToText(file.text)) : []),
    ]),
    ...action.place.flatMap(({ name, value }) => field(`${name}, as reported`, value)),
    ...block("The developer's request, as reported", action.prompt),
    ...block("The agent's explanation, not checked", action.explanation),
  ];
}
