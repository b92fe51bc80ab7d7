// Where a command takes a credential: in an assignment, an option, an operand or its input.
import { kindOfName } from "./names";
import { type Excerpt, type Kind, partOf, type Place, placeOf } from "./place";
import { type Usage, USAGES } from "./programs";
import type { Call } from "./read-calls";
import { isName, looksMadeUp, looksRandom } from "./values";

/** A usage, with the words that follow its program. */
interface Use {
  usage: Usage;
  args: Excerpt[];
  /** The words after the last one that the usage names. */
  rest: Excerpt[];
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

const ASSIGNMENT = /^([A-Za-z_][\w.:/[\]-]{0,127})=/;
const PREFIX = /^(?:export|env|sudo|local|readonly|time|ENV|ARG|-[Eu])$/;
const RUNS_A_CLIENT = /^(?:docker|podman|kubectl|ssh)$/;
const SETS_VARIABLES =
  /^(?:docker|podman|docker-compose|kubectl|helm|heroku|fly|flyctl|terraform)$/;
const GIVES_A_VARIABLE = /^(?:-e|--env|--build-arg|--from-literal|--set|-var|config:set|set)$/;
/** Elsewhere the next word may be a target: psql prompts, and takes that word as the database. */
const TAKES_NEXT_WORD =
  /^(?:docker|podman|kubectl|oc|helm|az|wget|twine|mongo\w*|redis-cli|svn|vercel|holdpoint)$/;
const TAKES_A_FILE = /^(?:-o|-T|--output|--upload-file)$/;
const ACTS_ON_CREDENTIALS = /(?:^|[-:])(?:delete|destroy|revoke|remove|rotate|disable)(?:-|$)/;
const INPUT_OPTION = /^--(?:[\w-]*(?:pass\w*|token|secret|key)-(?:stdin|fd)|with-token)(?:=|$)/;
const SECRET_FILE = /(?:pass(?:word|wd|phrase)?|token|secret|key)(?:\.txt)?$|\/secrets\/[\w-]+$/i;

export function namesKnownProgram(text: string): boolean {
  return text.match(/[\w-]+/g)?.some((word) => BY_PROGRAM.has(word)) ?? false;
}

/** The position of the program among the words, after assignments and plain wrappers. */
export function programPosition({ words }: Call): number {
  const isInFront = ({ text }: Excerpt, position: number): boolean =>
    /^[A-Za-z_]\w*=/.test(text) || PREFIX.test(text) || words[position - 1]?.text === "-u";
  const position = words.findIndex((word, index) => !isInFront(word, index));
  return position < 0 ? words.length : position;
}

export function programOf(call: Call): string {
  return (call.words[programPosition(call)]?.text ?? "").replace(
    /^(?:\/usr(?:\/local)?)?\/bin\//,
    "",
  );
}

export function commandPlaces(call: Call): Place[] {
  const uses = usesIn(call);
  const kind = inputKind(call, uses);
  return [
    ...namedPlaces(call),
    ...uses.flatMap(usagePlaces),
    ...(kind ? call.inputs.flatMap((input) => linePlaces(input, kind, "yes")) : []),
    ...printedPlaces(call),
  ];
}

/** The kind of credential that the command reads from its input, if it reads one. */
export function inputKind(call: Call, uses: Use[] = usesIn(call)): Kind | undefined {
  const reading = uses.find(({ usage }) => usage.input);
  if (reading) return reading.usage.kind ?? "password";
  const option = call.words.find(({ text }) => INPUT_OPTION.test(text));
  if (!option) return undefined;
  return option.text.includes("pass") ? "password" : "token";
}

/** A program counts wherever it stands, which covers every wrapper: sudo, xargs, ssh, timeout. */
function usesIn(call: Call): Use[] {
  const { words } = call;
  const uses: Use[] = [];
  const counts = new Map<string, number>();
  const first = programPosition(call);
  const runsClient = RUNS_A_CLIENT.test(programOf(call));
  for (const [position, { text }] of words.entries()) {
    const program = text.slice(text.lastIndexOf("/") + 1).replace(/\.exe$/, "");
    const count = counts.get(program) ?? 0;
    const known = BY_PROGRAM.get(program);
    if (!known || count >= MOST_USES_OF_A_PROGRAM) continue;
    counts.set(program, count + 1);
    const args = words.slice(position + 1, position + 1 + MOST_ARGUMENTS);
    const isCertain = position === first || (runsClient && position > first);
    for (const { subcommands, usage } of known) {
      const rest = after(args, subcommands);
      if (rest) uses.push({ usage, args, rest, isCertain });
    }
  }
  return uses;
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

function usagePlaces(use: Use): Place[] {
  const { operand, pairs, kind = "password" } = use.usage;
  const places = optionPlaces(use);
  const operands = use.rest.filter(({ text }) => !text.startsWith("-"));
  const secret = operand === undefined ? undefined : operands.at(operand);
  // In `vault login -method=ldap username=ana` no operand is the token.
  if (secret && !/^[a-z_]+=[^=]/.test(secret.text)) {
    places.push(...placeOf(secret, kind, use.isCertain ? "for a token" : "no"));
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
    if (value)
      places.push(...valuePlaces(value, usage, followsFileOption(args, position) ? "no" : certain));
  }
  return places;
}

function attachedValue(word: Excerpt, options: string[]): Excerpt | undefined {
  const leads = options.map((option) => (option.startsWith("--") ? `${option}=` : option));
  const lead = leads.find((one) => word.text.startsWith(one));
  // `openssl -keyout` is another option, and not `-k eyout`.
  if (!lead || options.includes(word.text) || /^-key|^-kdf|^-pass/.test(word.text))
    return undefined;
  return partOf(word, lead.length);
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

/** In `curl -o -u a:b` the option is a file's name, and its value a URL. */
function followsFileOption(words: Excerpt[], position: number): boolean {
  const [earlier = "", previous = ""] = [words[position - 2]?.text, words[position - 1]?.text];
  return TAKES_A_FILE.test(previous) || (previous.startsWith("-") && TAKES_A_FILE.test(earlier));
}

/** Values that their own name gives away, whatever the program. */
function namedPlaces(call: Call): Place[] {
  const { words } = call;
  const first = programPosition(call);
  const program = programOf(call);
  const optionsEnd = words.findIndex(({ text }) => text === "--");
  const actsOnCredentials = words.some(({ text }) => ACTS_ON_CREDENTIALS.test(text));
  return words.flatMap((word, position) => {
    if (position < first) return assignmentPlaces(word, "yes");
    const previous = words[position - 1]?.text ?? "";
    const lead = /^(--?[\w-]{1,40})=(?=[\w.-]+=)/.exec(word.text);
    const givesVariable =
      SETS_VARIABLES.test(program) && GIVES_A_VARIABLE.test(lead?.[1] ?? previous);
    const places = [
      ...assignmentPlaces(partOf(word, lead?.[0].length ?? 0), givesVariable ? "yes" : "no"),
      ...namedOptionPlaces(word, previous, TAKES_NEXT_WORD.test(program)),
      ...settingPlaces(words, position),
    ];
    const isOperand =
      (optionsEnd >= 0 && position > optionsEnd) || followsFileOption(words, position);
    // In `revoke --token=x` the token is the target. A password never is.
    const isTarget = ({ kind }: Place): boolean =>
      isOperand || (actsOnCredentials && kind !== "password");
    return places.map((place): Place => (isTarget(place) ? { ...place, certain: "no" } : place));
  });
}

function assignmentPlaces(word: Excerpt, certain: Place["certain"]): Place[] {
  const [lead, variable] = ASSIGNMENT.exec(word.text) ?? [];
  const kind = variable === undefined ? undefined : kindOfName(variable);
  if (!lead || !kind) return [];
  // A form such as `password=x&user=a` has further fields, which the patterns for text read.
  if (/[&,][\w.-]+=|;[\w ]+=/.test(word.text) && !opensQuote(word, lead.length)) return [];
  // `sh -c 'PASSWORD=x run'` is a script, which is searched in its own right.
  if (certain === "no" && /\s/.test(word.text) && !opensQuote(word, lead.length)) return [];
  return placeOf(partOf(word, lead.length), kind, certain).map((place) => ({ ...place, variable }));
}

function opensQuote(word: Excerpt, position: number): boolean {
  const [start, end] = word.locate(position - 1, position + 1);
  return end - start > 2;
}

function namedOptionPlaces(word: Excerpt, previous: string, takesNextWord: boolean): Place[] {
  const [lead, attachedName] = /^--?([A-Za-z][\w.-]{1,64})=/.exec(word.text) ?? [];
  const name = attachedName ?? /^--?([A-Za-z][\w-]{1,64})$/.exec(previous)?.[1];
  const named = name === undefined ? undefined : kindOfName(name);
  if (!named) return [];
  // `--secret x` nearly always says which secret.
  const kind =
    name === "secret" && (isName(word.text.slice(lead?.length)) || word.text.includes("id="))
      ? "key"
      : named;
  if (lead)
    return placeOf(partOf(word, lead.length), kind, name === "secret" ? "for a token" : "yes");
  return placeOf(word, kind, takesNextWord && previous.startsWith("--") ? "yes" : "for a token");
}

/** `aws configure set aws_secret_access_key X`, and the like for npm, git, redis and others. */
function settingPlaces(words: Excerpt[], position: number): Place[] {
  const [word, name = ""] = [words[position], words[position - 1]?.text];
  const kind = /^[-\s]|[\s=]/.test(name) ? undefined : kindOfName(name);
  if (!word || !kind) return [];
  const earlier = words.slice(Math.max(0, position - 4), position - 1);
  const isSet = earlier.some(({ text }) => /^(?:\w+:)?(?:set|setx|setenv|config|ENV)$/i.test(text));
  return isSet && !/^(?:secret|token|password)s?$/.test(name) ? placeOf(word, kind, "no") : [];
}

/** What `echo` or `cat` hands to a command that reads a credential, or to a file named for one. */
function printedPlaces(call: Call): Place[] {
  if (!/^(?:echo|printf|cat|yes)$/.test(programOf(call))) return [];
  const args = call.words.slice(programPosition(call) + 1);
  const words =
    programOf(call) === "cat"
      ? []
      : args.filter(({ text }) => !/^(?:-[neE]+|(?:%s|\\n)+)$/.test(text));
  const printed = [...words, ...call.inputs];
  const stages = [call.pipedTo, call.pipedTo?.pipedTo].flatMap((stage) => stage ?? []);
  for (const stage of stages) {
    const kind = inputKind(stage);
    const certain = stage === call.pipedTo && takesOnlyCredential(stage) ? "yes" : "no";
    if (kind) return printed.flatMap((text) => linePlaces(text, kind, certain));
  }
  const teed = stages.filter((stage) => programOf(stage) === "tee").flatMap((stage) => stage.words);
  const files = [call, ...stages].flatMap(({ outputs }) => outputs);
  const isSaved = [...files, ...teed.map(({ text }) => text)].some((file) =>
    SECRET_FILE.test(file),
  );
  const isEncoded = stages.some(
    (stage) => stage.words.length === 1 && programOf(stage) === "base64",
  );
  const isWord = ({ value }: Place): boolean =>
    isSaved ? !/\s|=./.test(value) || looksRandom(value) : looksMadeUp(value);
  return isSaved || isEncoded
    ? printed.flatMap((text) => linePlaces(text, "secret", "no")).filter(isWord)
    : [];
}

/** `sudo -S` hands the rest of its input to the command, so that could be anything. */
export function takesOnlyCredential(call: Call): boolean {
  const isSudo = call.words.some(({ text }) => text === "sudo");
  return (
    !isSudo &&
    /^(?:docker|podman|helm|gh|glab)$/.test(programOf(call)) &&
    inputKind(call) !== undefined
  );
}

function linePlaces(input: Excerpt, kind: Kind, certain: Place["certain"]): Place[] {
  return [...input.text.matchAll(/\S(?:.*\S)?/g)].flatMap(({ 0: line, index }) =>
    placeOf(partOf(input, index, index + line.length), kind, certain),
  );
}
