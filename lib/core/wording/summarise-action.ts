import { commandOf, textAt } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import { knownVerb } from "@/lib/core/protocol/normalise";
import { TASK_SYSTEM } from "@/lib/core/protocol/task";
import { type Finder, finderFor } from "@/lib/core/secrets/envelope-secrets";
import { moneyWords } from "./action-sentence";
import { recipientsOf } from "./recipients";
import { codeSegments, segmentsToText, shortenMiddle } from "./segments";

const SUMMARY_CHARACTERS = 2000;
/** More are counted first, since a sentence shortens the list. */
const MOST_UNCOUNTED_RECIPIENTS = 2;
/** What tells one call of a tool from the next, where there is no command. */
const GIST_KEYS = ["sql", "query", "subject"];

/**
 * What the sentence names, masked: a send's recipients, else the target unless it only repeats the
 * command, else a task's words.
 */
export function namedTarget(envelope: ExactObject): string | null {
  const [target, command, verb] = [
    textAt(envelope, "target", "ref"),
    commandOf(envelope),
    textAt(envelope, "action", "verb") ?? "",
  ];
  // A command sends where its own words say, whatever arguments come with it.
  if (command === null && knownVerb(verb) === "emit") {
    return recipientWords(envelope, recipientsOf(envelope, target));
  }
  if (target !== null) return target === command ? null : shortened(envelope, target);
  return verb === "task" && textAt(envelope, "action", "namespace") === TASK_SYSTEM
    ? command && shortened(envelope, command)
    : null;
}

/** The action in one masked line, for lists and search. */
export function summariseAction(envelope: ExactObject): string {
  const command = commandOf(envelope);
  const money =
    knownVerb(textAt(envelope, "action", "verb") ?? "") === "transact"
      ? moneyWords(envelope)
      : null;
  const parts =
    command === null
      ? [
          [textAt(envelope, "action", "ability"), textAt(envelope, "target", "ref")],
          [money],
          ...GIST_KEYS.map((key) => [textAt(envelope, "params", key)]),
        ]
      : [[textAt(envelope, "context", "tool"), command]];
  const find = finderFor(envelope);
  const line = parts
    .flat()
    .flatMap((text) => (text ? masked(text, find) : []))
    .join(" ")
    .replace(/\s*\n\s*/g, " ⏎ ");
  return line.length > SUMMARY_CHARACTERS
    ? `${line.slice(0, SUMMARY_CHARACTERS).replace(/\p{Surrogate}$/u, "")}…`
    : line;
}

function recipientWords(envelope: ExactObject, recipients: string[]): string | null {
  if (recipients.length === 0) return null;
  // One string may itself be a list, so there can be more.
  const count =
    recipients.length > MOST_UNCOUNTED_RECIPIENTS &&
    !recipients.some((recipient) => /[,;\s]/.test(recipient))
      ? `${recipients.length} recipients: `
      : "";
  return count + shortened(envelope, recipients.join(", "));
}

function masked(text: string, find: Finder): string {
  return segmentsToText(codeSegments(text, find(text)));
}

function shortened(envelope: ExactObject, text: string): string {
  return shortenMiddle(masked(text, finderFor(envelope)), SUMMARY_CHARACTERS);
}
