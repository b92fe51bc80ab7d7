// What a hold's page says of its action. It is made afresh from the sealed envelope, because the
// stored summary is a search copy that no seal covers.
import type { GateScope } from "@/lib/core/approval-rules/match-rules";
import { declaredTool } from "@/lib/core/policy/declared-tool";
import { type CommandReading, readCommand } from "@/lib/core/policy/read-command";
import { textAt, valueAt } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import type { HoldDetail, HoldItem } from "@/lib/core/protocol/inbox-api";
import type { ToolEntry } from "@/lib/core/protocol/policy";
import type { View } from "@/lib/core/secrets/find-secrets";
import { actionSentence, reachWords, undoWords } from "@/lib/core/wording/action-sentence";
import { stakesLines, viewImpact } from "@/lib/core/wording/impact-words";
import { notShownWords } from "@/lib/core/wording/not-shown-words";
import { namedTarget, summariseAction } from "@/lib/core/wording/summarise-action";
import { viewAction } from "@/lib/core/wording/view-action";
import { sentenceOf, wordAction } from "@/lib/core/wording/word-action";

type Heading = Pick<HoldDetail, "undo" | "reach">;
type Description = Heading & Pick<HoldDetail, "sentence" | "verb" | "understated" | "not_shown">;

const TASK_UNDO = {
  kind: "reversible",
  words: "Approves the task, and none of its actions",
} as const;

/** `tools` are those of the policy under which the engine held it. */
export function describeHold(
  envelope: ExactObject | null,
  item: HoldItem,
  gate: GateScope,
  view: View,
  tools?: ToolEntry[],
): Description & Pick<HoldDetail, "summary" | "action" | "impact" | "stakes"> {
  const shown = {
    summary: (envelope && summariseAction(envelope)) || null,
    action: envelope && viewAction(envelope, view),
    impact: envelope && viewImpact(envelope),
    stakes: envelope && stakesLines(envelope).stakes,
  };
  const plain = { ...shown, verb: item.verb, reach: [], understated: null, not_shown: [] };
  if (item.task_id !== null) {
    const words = envelope && namedTarget(envelope);
    const sentence = actionSentence({ ...item, taskId: item.task_id }, words);
    return { ...plain, sentence, undo: TASK_UNDO };
  }
  if (!envelope) {
    return { ...plain, sentence: actionSentence(item), undo: undoWords(null, item.rule) };
  }
  const judged = declaredTool(envelope, tools)?.envelope ?? envelope;
  // The client's reason is for a price that the policy has replaced.
  if (shown.action && judged !== envelope) shown.action.priced_because = null;
  const reading = readCommand(judged, gate);
  // A target that the command does not bear out is shown only as what the gate said.
  const isBorneOut =
    !reading || textAt(reading.envelope, "target", "ref") === textAt(envelope, "target", "ref");
  if (shown.action && !isBorneOut) shown.action.target = null;
  return { ...shown, ...describeAction(item, judged, reading) };
}

/** Where the command is worse than its description, the command leads. */
function describeAction(
  item: HoldItem,
  envelope: ExactObject,
  reading: CommandReading | null,
): Description {
  const worse = reading?.envelope ?? envelope;
  const verb = reading?.understated.includes("verb") ? verbOf(worse) : item.verb;
  return {
    verb,
    sentence: sentenceOf({ ...item, verb }, wordAction(worse)),
    ...headingOf(item.rule, worse),
    understated:
      reading && contradicts(reading, envelope) ? understatement(item, envelope, reading) : null,
    not_shown: notShownWords(envelope),
  };
}

/** A sender that says only "run this command" has described nothing, and so understated nothing. */
function contradicts({ understated }: CommandReading, envelope: ExactObject): boolean {
  const hasDescription =
    verbOf(envelope) !== "execute" ||
    textAt(envelope, "target", "ref") !== null ||
    valueAt(envelope, "context", "confined") === true ||
    ["reversibility", "blast_radius", "externality"].some((axis) => textAt(envelope, "axes", axis));
  return hasDescription && understated.length > 0;
}

function headingOf(rule: string, envelope: ExactObject): Heading {
  const axis = (name: string): string | null => textAt(envelope, "axes", name);
  return {
    undo: undoWords(axis("reversibility"), rule),
    reach: reachWords([axis("blast_radius"), axis("externality")]),
  };
}

function understatement(
  item: HoldItem,
  envelope: ExactObject,
  { price, understated }: CommandReading,
): HoldDetail["understated"] {
  // With no rule, the heading has the gate's own word on undoing it.
  const { undo, reach } = headingOf("", envelope);
  const sentence = actionSentence({ ...item, verb: verbOf(envelope) }, namedTarget(envelope));
  const leavesProject = understated.includes("confined");
  const claims = [
    sentence,
    ...(undo.kind === "unknown" ? [] : [undo.words]),
    ...reach,
    ...(leavesProject ? ["Stays inside the project"] : []),
  ];
  const holdReason = understated.includes("hold") ? price.holdReason : null;
  const findings = new Set([
    ...(holdReason?.includes(price.why) ? [] : [price.why]),
    ...(holdReason ? [holdReason] : []),
    ...(understated.includes("externality") ? ["It may reach other machines."] : []),
    ...(leavesProject ? ["It is not confined to the project’s folder."] : []),
  ]);
  return { described: `${claims.join(". ")}.`, found: [...findings].join(" ") };
}

function verbOf(envelope: ExactObject): string {
  return textAt(envelope, "action", "verb") ?? "";
}
