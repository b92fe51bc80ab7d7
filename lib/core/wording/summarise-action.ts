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
  const target = textAt(envelope, "target", "ref");
  const command = commandOf(envelope);
  const verb = textAt(envelope, "action", "verb") ?? "";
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
  const parts =
    command === null ? gistOf(envelope) : [textAt(envelope, "context", "tool"), command];
  const find = finderFor(envelope);
  const line = parts
    .flatMap((text) => (text ? masked(text, find) : []))
    .join(" ")
    .replace(/\s*\n\s*/g, " ⏎ ");
  return line.length > SUMMARY_CHARACTERS
    ? `${line.slice(0, SUMMARY_CHARACTERS).replace(/\p{Surrogate}$/u, "")}…`
    : line;
}

/** What describes an action that has no command. */
function gistOf(envelope: ExactObject): (string | null)[] {
  const isTransaction = knownVerb(textAt(envelope, "action", "verb") ?? "") === "transact";
  return [
    textAt(envelope, "action", "ability"),
    textAt(envelope, "target", "ref"),
    isTransaction ? moneyWords(envelope) : null,
    ...GIST_KEYS.map((key) => textAt(envelope, "params", key)),
  ];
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
