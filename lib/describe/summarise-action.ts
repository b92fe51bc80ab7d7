import { commandOf, textAt } from "@/lib/protocol/envelope";
import type { ExactObject } from "@/lib/protocol/exact-json";
import { knownVerb } from "@/lib/protocol/fold";
import { TASK_SYSTEM } from "@/lib/protocol/task";
import { moneyWords } from "./action-sentence";
import { recipientsOf } from "./recipients";
import { codeSegments, segmentsToText, shortenMiddle } from "./segments";

const SUMMARY_CHARACTERS = 2000;
/** More are counted first, since a sentence shortens the list. */
const MOST_UNCOUNTED_RECIPIENTS = 2;
/** What tells one call of a tool from the next, where there is no command. */
const GIST_KEYS = ["sql", "query", "subject"];

/** What the sentence names, masked: a send's recipients, else the target unless it only repeats the command, else a task's words. */
export function namedTarget(envelope: ExactObject): string | null {
  const [target, command, verb] = [textAt(envelope, "target", "ref"), commandOf(envelope), textAt(envelope, "action", "verb") ?? ""];
  // A command sends where its own words say, whatever arguments come with it.
  if (command === null && knownVerb(verb) === "emit") return recipientWords(recipientsOf(envelope, target));
  if (target !== null) return target === command ? null : shortened(target);
  return verb === "task" && textAt(envelope, "action", "namespace") === TASK_SYSTEM ? command && shortened(command) : null;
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

function recipientWords(recipients: string[]): string | null {
  if (recipients.length === 0) return null;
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
