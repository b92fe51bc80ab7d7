// The secrets of a whole envelope, where one field may say what another holds.
import { quoteWord } from "@/lib/core/base/shell-words";
import { commandOf } from "@/lib/core/protocol/envelope";
import {
  compactJson,
  type ExactJson,
  type ExactObject,
  isExactObject,
} from "@/lib/core/protocol/exact-json";
import {
  findFieldSecrets,
  findSecrets,
  maskText,
  merged,
  readingOf,
  type SecretSpan,
  type View,
} from "./find-secrets";
import { kindOfName } from "./names";
import type { Reading } from "./place";
import { findRepeats, type Known, noteSecrets, occurrences } from "./repeats";
import { SearchBudget } from "./search-budget";

/** Finds the secrets in one of an envelope's texts. `name` is that of the field that holds it. */
export type Finder = (text: string, name?: string) => SecretSpan[];

/** A request's summary, target and stored form all ask, and a long command is slow to search. */
const strictFinders = new WeakMap<ExactObject, Finder>();

export function finderFor(envelope: ExactObject, view: View = "strict"): Finder {
  if (view === "decider") {
    const budget = new SearchBudget();
    return (text, name = "") => findFieldSecrets(name, text, view, budget);
  }
  const finder = strictFinders.get(envelope) ?? strictFinder(envelope);
  strictFinders.set(envelope, finder);
  return finder;
}

function strictFinder(envelope: ExactObject): Finder {
  const command = commandOf(envelope) ?? "";
  const inCommand = findSecrets(command);
  const budget = new SearchBudget();
  const known: Known = noteSecrets(new Map(), command, inCommand);
  const searched = new Map<string, SecretSpan[]>();
  const search = (text: string, name: string): SecretSpan[] => {
    if (text === command) return inCommand;
    const key = `${kindOfName(name)} ${readingOf(name)} ${text}`;
    const secrets = searched.get(key) ?? findFieldSecrets(name, text, "strict", budget);
    searched.set(key, secrets);
    return secrets;
  };
  const commands = new Set([command]);
  const fields: [text: string, name: string][] = [];
  forEachText(envelope, "", (text, name) => fields.push([text, name]));
  // Short texts go first, so that a long one does not use up their budget.
  for (const [text, name] of fields.sort(([one], [other]) => one.length - other.length)) {
    noteSecrets(known, text, search(text, name));
    if (readingOf(name) === "shell") commands.add(text);
  }
  const byNeighbours = new Map<string, SecretSpan[]>();
  noteNeighbours(envelope.params ?? null, { found: byNeighbours, budget: new SearchBudget() });
  for (const [text, secrets] of byNeighbours) noteSecrets(known, text, secrets);

  return (text, name) => {
    const reading: Reading = commands.has(text) ? "shell" : "prose";
    const unnamed = reading === "shell" ? "command" : "text";
    const neighbours = text === command ? [] : (byNeighbours.get(text) ?? []);
    const own = [...search(text, name || unnamed), ...neighbours];
    return merged([...own, ...findRepeats(text, known, reading, own)]);
  };
}

function addSecrets(found: Map<string, SecretSpan[]>, text: string, spans: SecretSpan[]): void {
  if (spans.length > 0) found.set(text, merged([...(found.get(text) ?? []), ...spans]));
}

function forEachText(
  value: ExactJson,
  name: string,
  visit: (text: string, name: string) => void,
): void {
  if (Array.isArray(value)) {
    for (const item of value) forEachText(item, name, visit);
  } else if (isExactObject(value)) {
    for (const [key, member] of Object.entries(value)) forEachText(member, key, visit);
  } else {
    visit(typeof value === "string" ? value : compactJson(value), name);
  }
}

/** A copy with every secret replaced, or the envelope itself if it holds none. */
export function maskEnvelope(envelope: ExactObject, find = finderFor(envelope)): ExactObject {
  let isChanged = false;
  const maskLeaf = (text: string, name: string): string | null => {
    const secrets = find(text, name);
    isChanged ||= secrets.length > 0;
    return secrets.length > 0 ? maskText(text, secrets) : null;
  };
  const mask = (value: ExactJson, name: string): ExactJson => {
    // An item of a list goes by the list's name, as in {"Authorization": ["Bearer …"]}.
    if (Array.isArray(value)) return value.map((item) => mask(item, name));
    if (!isExactObject(value)) {
      return maskLeaf(typeof value === "string" ? value : compactJson(value), name) ?? value;
    }
    const members = Object.entries(value);
    return Object.fromEntries(
      members.map(([key, member]) => [maskLeaf(key, "") ?? key, mask(member, key)]),
    );
  };
  const masked = mask(envelope, "") as ExactObject;
  return isChanged ? masked : envelope;
}

export function holdsSecret(envelope: ExactObject): boolean {
  return maskEnvelope(envelope) !== envelope;
}

interface Notes {
  found: Map<string, SecretSpan[]>;
  budget: SearchBudget;
}

/** Notes secrets that only their neighbours give away: in a list of arguments, or beside a name. */
function noteNeighbours(value: ExactJson, notes: Notes, program = ""): void {
  if (Array.isArray(value)) {
    if (value.every((item) => typeof item === "string")) noteArguments(program, value, notes);
    else for (const item of value) noteNeighbours(item, notes);
  }
  if (!isExactObject(value)) return;
  const textOf = (...keys: string[]): string | undefined =>
    keys.map((key) => value[key]).find((member) => typeof member === "string");
  const name = textOf("name", "Name", "key", "Key");
  const setting = textOf("value", "Value");
  if (name && setting && kindOfName(name)) {
    addSecrets(notes.found, setting, findFieldSecrets(name, setting, "strict", notes.budget));
  }
  const ownProgram = textOf("command", "cmd", "program", "executable");
  for (const member of Object.values(value)) noteNeighbours(member, notes, ownProgram);
}

function noteArguments(program: string, args: string[], { found, budget }: Notes): void {
  const words = args.map(quoteWord);
  const line = [program, ...words].join(" ");
  const secrets = findSecrets(line, "strict", "shell", budget);
  let start = program.length + 1;
  let next = 0;
  for (const [position, argument] of args.entries()) {
    const end = start + (words[position]?.length ?? 0);
    const spans: SecretSpan[] = [];
    for (; next < secrets.length; next += 1) {
      const secret = secrets[next];
      if (!secret || secret.start >= end) break;
      if (secret.end > end) {
        // The span goes on through the following arguments, as an unsearched rest does.
        spans.push({ start: 0, end: argument.length, name: secret.name });
        break;
      }
      const text = line.slice(secret.start, secret.end);
      const own = occurrences(argument, text, secret.name);
      // Quoting the argument may have changed the secret's spelling.
      spans.push(
        ...(own.length > 0 ? own : [{ start: 0, end: argument.length, name: secret.name }]),
      );
    }
    addSecrets(found, argument, spans);
    start = end + 1;
  }
}
