// An approval in Slack is offered only for an action that a form can show whole. Whatever the
// hold's page would mask, mark, fold or warn of is approved on that page.
import type { KnownBlock } from "@slack/web-api";
import { objectionToMeans } from "@/lib/core/approval-rules/quorum";
import type { ActionView, Field, HoldDetail } from "@/lib/core/protocol/inbox-api";
import type { Person } from "@/lib/core/protocol/permissions";
import { proseSegments, type Segment, segmentsToText } from "@/lib/core/wording/segments";
import { readHold } from "@/lib/portal/holds/read-hold";
import type { Portal } from "@/lib/portal/log/log";
import { fits, literal, LONGEST_TEXT, plain } from "./blocks";

/** What is far down a form is not read. */
const MOST_LINES = 40;

/** Someone who may decide nothing, and so is shown no value that might be a secret. */
const ONLOOKER: Person = {
  id: "",
  email: "",
  role: "auditor",
  teams: [],
  via: { kind: "api_token", id: "", scopes: ["read"] },
};

export function readHoldForSlack(portal: Portal, id: string): Promise<HoldDetail> {
  return readHold(portal, ONLOOKER, id);
}

/** The blocks of the approval's form, or why there is none. */
export function showWhole(hold: HoldDetail): { blocks: KnownBlock[] } | { refused: string } {
  const objection = objectionToMeans(hold.approval.rules, "chat");
  if (objection) return { refused: objection.detail };
  const { action } = hold;
  if (hold.task_id !== null) return { refused: "A task is approved beside its plan." };
  if (!action || (!action.command && action.arguments.length === 0)) {
    return { refused: "Its gate sent no command." };
  }
  if (action.command_looks_cut || hold.not_shown.length > 0) {
    return { refused: "Only a part of the action was sent." };
  }
  if (action.masked > 0) return { refused: "The action has a likely secret, which is masked." };
  if (action.files.length > 0) return { refused: "A script or a manifest stands behind it." };
  if (hasWarning(hold, action)) return { refused: "Its page has a warning to read first." };

  const fields = fieldsOf(action);
  const sentences = sentencesOf(hold, action);
  const isMarked =
    fields.some(({ value }) => !isUnmarked(value)) ||
    [...sentences, ...fields.map(({ name }) => name)].some(
      (text) => text.includes("⟦") || !isUnmarked(proseSegments(text)),
    );
  if (isMarked) {
    return { refused: "It has characters that are invisible, or that pass for other letters." };
  }
  const values = fields.map(({ name, value }) => ({ name, text: segmentsToText(value) }));
  const blocks = [...sentences.map(plain), ...values.map(({ name, text }) => literal(name, text))];
  const isLong = values.some(
    ({ text }) => text.length > LONGEST_TEXT || text.split("\n").length > MOST_LINES,
  );
  return isLong || !fits(blocks) ? { refused: "It is too long for Slack to show." } : { blocks };
}

function hasWarning(hold: HoldDetail, action: ActionView): boolean {
  return [
    hold.altered,
    hold.understated,
    hold.unknown_tool,
    hold.claimed_environment !== null,
    hold.claim_conflict,
    hold.result,
    hold.route_to,
    hold.impact?.caveats.length,
    hold.approval.requester_unknown,
    hold.approval.too_few_approvers,
    action.differing_preview,
  ].some(Boolean);
}

function fieldsOf(action: ActionView): Field[] {
  const ifAny = (name: string, value: Segment[] | null): Field[] =>
    value?.length ? [{ name, value }] : [];
  // An argument's name is the agent's word, so it must not pass for one of the form's own.
  const argumentFields = action.arguments.map(({ name, value }) => ({
    name: `Argument: ${name}`,
    value,
  }));
  return [
    ...ifAny("Command", action.command),
    ...ifAny("Tool", action.tool),
    ...ifAny("Target", action.target),
    ...argumentFields,
    ...action.place.flatMap(({ name, value }) => ifAny(name, value)),
  ];
}

function sentencesOf(hold: HoldDetail, action: ActionView): string[] {
  const why = hold.policy === null ? hold.rule_words : hold.gate_reason;
  const labels = [hold.undo.words, ...hold.reach, `Environment: ${hold.environment}`];
  const stakes = (hold.impact?.findings ?? []).map(({ words, items, note }) =>
    [`At stake, as its machine reports: ${words}`, ...items, ...(note ? [note] : [])].join("\n"),
  );
  const isLoose = action.place.length > 0 && !action.place_is_bound;
  return [
    `${hold.sentence}\nAsked by: ${hold.asker}\n${labels.join(". ")}.`,
    ...stakes,
    ...(why ? [`Why it was held: ${why}`] : []),
    ...(hold.renews_budget ? ["Approving it gives its session a fresh allowance."] : []),
    ...(isLoose ? ["Your approval is not tied to the place below."] : []),
  ];
}

function isUnmarked(segments: Segment[]): boolean {
  return segments.every(({ kind }) => kind === "text");
}
