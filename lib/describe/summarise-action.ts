import { commandOf, textAt, valueAt } from "@/lib/protocol/envelope";
import type { ExactJson, ExactObject } from "@/lib/protocol/exact-json";
import { knownVerb } from "@/lib/protocol/fold";
import { TASK_SYSTEM } from "@/lib/protocol/task";
import { moneyWords } from "./action-sentence";
import { codeSegments, segmentsToText, shortenMiddle } from "./segments";

const SUMMARY_CHARACTERS = 2000;
const RECIPIENT_KEYS = ["to", "cc", "bcc", "recipient", "recipients", "channel"];
/** More are counted first, since a sentence shortens the list. */
const MOST_UNCOUNTED_RECIPIENTS = 2;
/** What tells one call of a tool from the next, where there is no command. */
const GIST_KEYS = ["sql", "query", "subject"];

/** What the sentence names, masked: the target unless it only repeats the command, else a send's recipients or a task's words. */
export function namedTarget(envelope: ExactObject): string | null {
  const [target, command, verb] = [textAt(envelope, "target", "ref"), commandOf(envelope), textAt(envelope, "action", "verb") ?? ""];
  if (target !== null) return target === command ? null : shortened(target);
  if (verb === "task" && textAt(envelope, "action", "namespace") === TASK_SYSTEM) return command && shortened(command);
  // A command sends where its own words say, whatever arguments come with it.
  return command === null && knownVerb(verb) === "emit" ? recipientsOf(envelope) : null;
}

/** The action in one masked line, for lists and search. */
export function summariseAction(envelope: ExactObject): string {
  const command = commandOf(envelope);
  const money = knownVerb(textAt(envelope, "action", "verb") ?? "") === "transact" ? moneyWords(envelope) : null;
  const parts =
    command === null
      ? [[textAt(envelope, "action", "ability"), textAt(envelope, "target", "ref")], [money], ...GIST_KEYS.map((key) => [textAt(envelope, "params", key)])]
      : [[textAt(envelope, "context", "tool"), command]];
  const line = parts.map((words) => masked(words.filter(Boolean).join(" "))).filter(Boolean).join(" ").replace(/\s*\n\s*/g, " ⏎ ");
  return line.length > SUMMARY_CHARACTERS ? `${line.slice(0, SUMMARY_CHARACTERS).replace(/\p{Surrogate}$/u, "")}…` : line;
}

/** All of them or none: naming some would pass for naming all. */
function recipientsOf(envelope: ExactObject): string | null {
  const recipients = RECIPIENT_KEYS.flatMap((key): ExactJson[] | ExactJson => valueAt(envelope, "params", key) ?? []).filter((recipient) => recipient !== "");
  if (recipients.length === 0 || !recipients.every((recipient) => typeof recipient === "string")) return null;
  // One string may itself be a list, so there can be more.
  const count = recipients.length > MOST_UNCOUNTED_RECIPIENTS && !recipients.some((recipient) => /[,;\s]/.test(recipient)) ? `${recipients.length} recipients: ` : "";
  return count + shortened(recipients.join(", "));
}

function masked(text: string): string {
  return segmentsToText(codeSegments(text));
}

function shortened(text: string): string {
  return shortenMiddle(masked(text), SUMMARY_CHARACTERS);
}
