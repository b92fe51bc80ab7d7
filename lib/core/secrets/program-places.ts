// Where a known program takes a credential, by the table in programs.ts.
import { type Excerpt, partOf, type Place, placeOf } from "./place";
import { type Usage, USAGES } from "./programs";
import { type Call, mayBeOperand, programOf, programPosition } from "./read-calls";
import { looksMadeUp } from "./values";

/** A usage, with the words that follow its program. */
export interface Use {
  usage: Usage;
  args: Excerpt[];
  /** The words after the last one that the usage names. */
  rest: Excerpt[];
  /** Whether the program is surely the one that runs, with this very subcommand. */
  isCertain: boolean;
}

const BY_PROGRAM = new Map<string, { subcommands: string[][]; usage: Usage }[]>();
for (const usage of USAGES) {
  const [programs = [], ...subcommands] = usage.command.split(" ").map((list) => list.split("|"));
  for (const program of programs) {
    BY_PROGRAM.set(program, [...(BY_PROGRAM.get(program) ?? []), { subcommands, usage }]);
  }
}

/** These keep the work linear in a line that repeats a program's name. */
const MOST_USES_OF_A_PROGRAM = 8;
const MOST_ARGUMENTS = 256;

/** What may stand between a wrapper and the command that it surely runs. */
const RUNS_WHAT_FOLLOWS =
  /^(?:(?:docker|podman|kubectl)(?: compose)? exec(?: -[itT]+)* [^\s-]\S*(?: --)?|ssh [^\s-]\S*)$/;
const SUBCOMMAND_GROUP = /^(?:registry|acr|auth)$/;

export function namesKnownProgram(text: string): boolean {
  return text.match(/[\w-]+(?::set)?/g)?.some((word) => BY_PROGRAM.has(word)) ?? false;
}

/** A program counts wherever it stands, which covers every wrapper: sudo, xargs, ssh, timeout. */
export function usesIn(call: Call): Use[] {
  const { words } = call;
  const uses: Use[] = [];
  const counts = new Map<string, number>();
  for (const [position, { text }] of words.entries()) {
    const program = text.replace(/^(?:.*bin|\.)\//, "").replace(/\.exe$/, "");
    const count = counts.get(program) ?? 0;
    const known = BY_PROGRAM.get(program);
    if (!known || count >= MOST_USES_OF_A_PROGRAM) continue;
    counts.set(program, count + 1);
    const args = words.slice(position + 1, position + 1 + MOST_ARGUMENTS);
    const grouped = SUBCOMMAND_GROUP.test(args[0]?.text ?? "") ? 1 : 0;
    for (const { subcommands, usage } of known) {
      const rest = after(args, subcommands);
      if (!rest) continue;
      const isDirect = args.length - rest.length <= subcommands.length + grouped;
      uses.push({ usage, args, rest, isCertain: isDirect && surelyRuns(call, position) });
    }
  }
  return uses;
}

function surelyRuns(call: Call, position: number): boolean {
  const first = programPosition(call);
  if (position === first) return BY_PROGRAM.has(programOf(call));
  const wrapper = call.words.slice(first, position).map(({ text }) => text);
  return RUNS_WHAT_FOLLOWS.test(wrapper.join(" "));
}

function after(args: Excerpt[], subcommands: string[][]): Excerpt[] | null {
  let rest = args;
  for (const names of subcommands) {
    const position = rest.findIndex(({ text }) => names.includes(text));
    if (position < 0) return null;
    rest = rest.slice(position + 1);
  }
  return rest;
}

export function usagePlaces(use: Use): Place[] {
  const { operand, pairs, kind = "password" } = use.usage;
  const places = optionPlaces(use);
  const operands = use.rest.filter(({ text }) => !text.startsWith("-"));
  const secret = operand === undefined ? undefined : operands.at(operand);
  // In `vault login -method=ldap username=ana` no operand is the token.
  if (secret && !/^(?:[a-z_]+|[A-Z_]+)=[^=]/.test(secret.text)) {
    places.push(...placeOf(secret, kind, use.isCertain ? "for a token" : "no"));
  }
  // In a sentence that quotes the command, more words follow its last operand.
  if (operand === -1) {
    const earlier = operands.slice(2, -1).filter(({ text }) => looksMadeUp(text));
    places.push(...earlier.flatMap((word) => placeOf(word, kind, "no")));
  }
  for (const word of pairs ? use.rest : []) {
    const lead = /^(?:--from-literal=)?\w[\w.-]*=/.exec(word.text)?.[0];
    if (lead) places.push(...placeOf(partOf(word, lead.length), kind, "no"));
  }
  return places;
}

function optionPlaces({ usage, args, isCertain }: Use): Place[] {
  const separate = usage.options?.split(" ") ?? [];
  const joined = [...separate, ...(usage.attached?.split(" ") ?? [])];
  const places: Place[] = [];
  let certain: Place["certain"] = isCertain ? "yes" : "no";
  for (const [position, word] of args.entries()) {
    const previous = args[position - 1]?.text ?? "";
    if (word.text === "--" && position > 0) certain = "no";
    // `curl -su ana:X` ends a cluster of switches with the option.
    const option = previous.replace(/^-[sSLfkiv]{1,5}(?=[uU]$)/, "-");
    const isValue = separate.includes(option) || usage.leading?.split(" ").includes(previous);
    if (usage.leading && !isValue && !word.text.startsWith("-")) break;
    const value = separate.includes(option) ? word : attachedValue(word, joined);
    if (!value) continue;
    // A value that starts with a user's name is no target, even behind another option.
    const isInDoubt = mayBeOperand(args, position) && !usage.afterUser;
    places.push(...valuePlaces(value, usage, isInDoubt ? "no" : certain));
  }
  return places;
}

function attachedValue(word: Excerpt, options: string[]): Excerpt | undefined {
  const leads = options.map((option) => (option.startsWith("--") ? `${option}=` : option));
  const lead = leads.find((one) => word.text.startsWith(one));
  // `openssl -keyout` is another option, and not `-k eyout`.
  const isOption = options.includes(word.text) || /^-(?:key|kdf)/.test(word.text);
  return lead && !isOption ? partOf(word, lead.length) : undefined;
}

function valuePlaces(value: Excerpt, usage: Usage, certain: Place["certain"]): Place[] {
  const { afterUser, kind = "password" } = usage;
  if (!afterUser) return placeOf(value, kind, certain);
  const end = value.text.indexOf(afterUser);
  if (end < 0) return [];
  // Stripe and others take the key as the user name, with no password.
  if (end === value.text.length - 1) {
    return placeOf(partOf(value, 0, end), "key", certain === "yes" ? "for a token" : "no");
  }
  return placeOf(partOf(value, end + 1), kind, certain);
}
