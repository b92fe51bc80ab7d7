// The secrets of a whole envelope, where one field may say what another holds.
import { quoteWord } from "@/lib/base/shell-words";
import { commandOf } from "@/lib/protocol/envelope";
import {
  compactJson,
  type ExactJson,
  type ExactObject,
  isExactObject,
} from "@/lib/protocol/exact-json";
import {
  findFieldSecrets,
  findSecrets,
  maskText,
  merged,
  type SecretSpan,
  type View,
} from "./find-secrets";
import { looksMadeUp } from "./values";

/** Finds the secrets in one of an envelope's texts. `name` is that of the field that holds it. */
export type Finder = (text: string, name?: string) => SecretSpan[];

const MOST_REPEATED = 32;
/** A request's summary, target and stored form all ask, and a long command is slow to search. */
const strictFinders = new WeakMap<ExactObject, Finder>();

export function finderFor(envelope: ExactObject, view: View = "strict"): Finder {
  if (view === "decider") return (text, name = "") => findFieldSecrets(name, text, view);
  const finder = strictFinders.get(envelope) ?? strictFinder(envelope);
  strictFinders.set(envelope, finder);
  return finder;
}

function strictFinder(envelope: ExactObject): Finder {
  const command = commandOf(envelope) ?? "";
  const inCommand = findSecrets(command);
  const repeated = inCommand
    .map(({ start, end, name }) => ({ secret: command.slice(start, end), name }))
    .filter(({ secret }) => looksMadeUp(secret))
    .slice(0, MOST_REPEATED);
  const byNeighbours = new Map<string, SecretSpan[]>();
  noteNeighbours(envelope.params ?? null, byNeighbours);
  return (text, name = "") => {
    if (text === command) return inCommand;
    // A target or an explanation may repeat the command's secret, with nothing to give it away.
    const repeats = repeated.flatMap((one) => occurrences(text, one.secret, one.name));
    return merged([...findFieldSecrets(name, text), ...(byNeighbours.get(text) ?? []), ...repeats]);
  };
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

/** Notes secrets that only their neighbours give away: in a list of arguments, or beside a name. */
function noteNeighbours(value: ExactJson, found: Map<string, SecretSpan[]>, program = ""): void {
  if (Array.isArray(value)) {
    if (value.every((item) => typeof item === "string")) noteArguments(program, value, found);
    else for (const item of value) noteNeighbours(item, found);
  }
  if (!isExactObject(value)) return;
  const textOf = (...keys: string[]): string | undefined =>
    keys.map((key) => value[key]).find((member) => typeof member === "string");
  const name = textOf("name", "Name", "key", "Key");
  const setting = textOf("value", "Value");
  if (name && setting) found.set(setting, findFieldSecrets(name, setting));
  const ownProgram = textOf("command", "cmd", "program", "executable");
  for (const member of Object.values(value)) noteNeighbours(member, found, ownProgram);
}

function noteArguments(program: string, args: string[], found: Map<string, SecretSpan[]>): void {
  const words = args.map(quoteWord);
  const line = [program, ...words].join(" ");
  const secrets = findSecrets(line);
  let start = program.length + 1;
  let next = 0;
  for (const [position, argument] of args.entries()) {
    const end = start + (words[position]?.length ?? 0);
    const spans: SecretSpan[] = [];
    for (let secret = secrets[next]; secret && secret.start < end; secret = secrets[++next]) {
      const text = line.slice(secret.start, secret.end);
      const own = occurrences(argument, text, secret.name);
      // Quoting the argument may have changed the secret's spelling.
      spans.push(
        ...(own.length > 0 ? own : [{ start: 0, end: argument.length, name: secret.name }]),
      );
    }
    if (spans.length > 0) found.set(argument, spans);
    start = end + 1;
  }
}

function occurrences(text: string, secret: string, name: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (
    let start = text.indexOf(secret);
    start >= 0;
    start = text.indexOf(secret, start + secret.length)
  ) {
    spans.push({ start, end: start + secret.length, name });
  }
  return spans;
}
