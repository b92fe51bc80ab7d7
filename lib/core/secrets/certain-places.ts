// What may be masked from a person who decides. The command's author may be hostile, so a value
// must stand where only a credential goes, be unable to act, and be used for nothing else.
import { runsComputedText, takesTargets, variablesInUse } from "./indirect-use";
import { takesOnlyCredential } from "./input-places";
import { kindOfName } from "./names";
import { type Excerpt, type Kind, type Place, wholeText } from "./place";
import { type Call, programOf, programPosition, readScript } from "./read-calls";
import { tokenName } from "./token-shapes";
import { looksRandom } from "./values";

type Span = [start: number, end: number];

/** Far more than anyone reviews, and few enough that a hostile text cannot stall the page. */
const MOST_PLACES = 2000;
const LONGEST_SECRET = 8192;
/** No white space, quotes, operators, expansions or globs, and no start of an option or a path. */
const INERT = /^\w[\w+=.@%^!#/-]*$/;
const HOST_OR_FILE =
  /\.(?:[a-z][a-z0-9]{1,11}|[A-Z]{2,12})\.?$|(?:^|@)(?:localhost|\d{1,3}(?:\.\d{1,3}){3})$/;
const RESOURCE_NAME = /^[a-z]+\d{0,3}(?:[-_](?:[a-z]+\d{0,3}|\d{1,4}))+$/;
const URL_WORD = /^(?:--[\w-]{1,40}=|\w+=)?[a-z][\w+:]{0,40}:\/\/\S*$/;
const HTTP_CLIENT = /^(?:curl|wget|gh|grpcurl)$/;
const HTTP_DATA =
  /^(?:-[sSLfk]{0,4}[HdF]|--header|--json|--form|--post-data|--data(?:-raw|-binary|-urlencode)?)$/;
/** A name that starts a line or a field, and what parts it from its value. */
const LABEL = new RegExp(
  String.raw`(?:^|[\n{,&?"'])[ \t]*(?:(?:export|const|let|var|-) |--header=)?` +
    String.raw`([\w.-]+)\\?["']? ?[:=] ?\\?["']?(?:(?:Bearer|Basic|Token|Bot) )?$`,
  "i",
);
const ONLY_PRINTS = /^(?:echo|printf|cat|tee|chmod|)$/;

/** `places` are those that the strict view masks, tokens among them. */
export function certainPlaces(text: string, places: Place[]): Place[] {
  if (places.length === 0 || places.length > MOST_PLACES || runsComputedText(text)) return [];
  const isData = isJson(text);
  const script = isData ? null : readScript(wholeText(text));
  if (!isData && !script?.isExact) return [];
  const calls = script?.calls ?? [];
  const data: Span[] = isData ? [[0, text.length]] : dataSpans(calls);
  const inertData = data.filter((span) => !takesTargets(text.slice(...span)));
  const targets = calls
    .filter(mayTakeTargets)
    .map((call) => spanOf(call.words.slice(programPosition(call))));
  const isInData = (place: Place): boolean =>
    inertData.some((span) => contains(span, place) && isCredentialInData(text, span, place));
  const isInCommand = (place: Place): boolean => {
    if (place.kind === "private key") return isBareKey(calls, place);
    if (place.certain === "for a token") return tokenName(place.value) !== undefined;
    return place.certain === "yes";
  };
  const standing = places
    .filter((place) => !targets.some((span) => overlaps(span, place)))
    .filter((place) => isInData(place) || (!isData && isInCommand(place)));

  const names = variablesInUse(text, standing);
  const used = places.filter(({ variable }) => variable !== undefined && names.has(variable));
  return standing
    .filter((place) => !used.some(({ start, end }) => overlaps([start, end], place)))
    .filter(({ start, end, kind }) => isInert(text.slice(start, end), kind));
}

/** Whether the value could not be a command, a path, a host or the name of something to act on. */
export function isInert(value: string, kind: Kind): boolean {
  if (value.length > LONGEST_SECRET) return false;
  if (kind === "private key") return isKeyMaterial(value);
  const token = tokenName(value);
  // A key's id says which key a command acts on.
  if (token) return token !== "AWS key id";
  if (!INERT.test(value) || HOST_OR_FILE.test(value)) return false;
  // Base64 has slashes, but so has a path.
  if (value.includes("/") && !(/^[^.]{32,}$/.test(value) && looksRandom(value))) return false;
  if (kind === "key" || (kind !== "password" && /^\d{1,9}$/.test(value))) return false;
  return kind !== "secret" || !RESOURCE_NAME.test(value);
}

/** In data, a bare "secret" or "token" often says which one to act on. */
export function isVagueName(name: string, value: string): boolean {
  const isBare =
    /^(?:secret|token|Secret|Token)$/.test(name) && !looksRandom(value) && !tokenName(value);
  return isBare || /^keys?$/i.test(name);
}

/** Data is free text, so a secret in it must be a whole value, under a label or in a URL. */
function isCredentialInData(text: string, [from, to]: Span, place: Place): boolean {
  const { start, end, value, kind } = place;
  if (kind === "private key") return true;
  if (start === from && end === to) return tokenName(value) !== undefined;
  const before =
    start - from > 300 ? `…${text.slice(start - 300, start)}` : text.slice(from, start);
  const following = text.slice(end, Math.min(end + 1, to));
  if (following === "@") return /:\/\/(?:[\w.%+-]*:)?$/.test(before) && !/[#@/?]/.test(value);
  const label = LABEL.exec(before)?.[1];
  if (label === undefined || !/^["'&\\\r\n]?$/.test(following)) return false;
  return kindOfName(label) !== undefined && !isVagueName(label, value);
}

/** The parts of a script that are handed on as data, and that nothing in it could go on to run. */
function dataSpans(calls: Call[]): Span[] {
  // What is printed to a file could be read back by any later command that does real work.
  const lastWorker = calls.findLastIndex((call) => !ONLY_PRINTS.test(programOf(call)));
  return calls.flatMap((call, index) => {
    const { words, inputs, pipedTo } = call;
    const program = programOf(call);
    const first = programPosition(call);
    const args = words.slice(first + 1);
    const assigned = words
      .slice(0, first)
      .filter(({ text }) => URL_WORD.test(text) || /^\w+=-----BEGIN/.test(text));
    const isInertOutput = pipedTo ? takesOnlyCredential(pipedTo) : index >= lastWorker;
    const spans = (parts: Excerpt[]): Span[] =>
      [...assigned, ...parts].map((part) => spanOf([part]));
    if (/^(?:cat|tee)$/.test(program)) return spans(isInertOutput ? inputs : []);
    if (/^(?:echo|printf)$/.test(program)) return spans(isInertOutput ? args : []);
    if (isSetting(words)) return [spanOf(words)];
    const isHttpData = ({ text }: Excerpt, position: number): boolean =>
      HTTP_CLIENT.test(program) &&
      (HTTP_DATA.test(words[position - 1]?.text ?? "") || text.startsWith("--header="));
    return spans(
      words.filter((word, position) => URL_WORD.test(word.text) || isHttpData(word, position)),
    );
  });
}

/**
 * A line of YAML, headers or source code, such as `password: x`, which is no program to a shell.
 */
function isSetting(words: Excerpt[]): boolean {
  const skipped = /^(?:const|let|var)$/.test(words[0]?.text ?? "") ? 1 : 0;
  const [name = "", next] = words.slice(skipped, skipped + 2).map(({ text }) => text);
  const label = /^([\w.-]+):$/.exec(name)?.[1] ?? (next === "=" ? name : "");
  return kindOfName(label) !== undefined;
}

/** Whether any of the command's arguments may be a thing to act on, however it looks. */
function mayTakeTargets(call: Call): boolean {
  const program = programOf(call);
  const words = call.words.slice(programPosition(call)).map(({ text }) => text);
  if (program === "" || URL_WORD.test(program)) return false;
  // A program named by a variable or a glob could be anything.
  if (!/^[\w./-][\w./:+-]*$/.test(program) || /^(?:set|read)$/.test(program)) return true;
  return (program === "printf" && words[1]?.startsWith("-v")) || takesTargets(words.join(" "));
}

/** A key on lines of its own, as in the content of a file. */
function isBareKey(calls: Call[], { start }: Place): boolean {
  const index = calls.findIndex(({ words }) => spanOf(words)[0] === start);
  return calls[index - 1]?.words[0]?.text === "-----BEGIN";
}

/** A short line could be a command such as `poweroff`, and a path is valid base64 too. */
function isKeyMaterial(body: string): boolean {
  const lines = body.split(/(?:\r?\n {0,16}|\\n)/);
  return lines.every((line, index) => {
    const count = (pattern: RegExp): number => line.match(pattern)?.length ?? 0;
    if (!/^[A-Za-z0-9+/]{1,76}={0,2}$/.test(line)) return false;
    if (count(/[A-Z]/g) < line.length / 8 || count(/\//g) > line.length / 5) return false;
    const mayEnd = line.endsWith("==") || (line.length >= 16 && /^[^/].*\d/.test(line));
    return line.length >= 60 || (index === lines.length - 1 && mayEnd);
  });
}

function isJson(text: string): boolean {
  if (!/^\s*[{[]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function spanOf(parts: Excerpt[]): Span {
  const first = parts[0];
  const last = parts.at(-1);
  if (!first || !last) return [0, 0];
  return [first.locate(0, first.text.length)[0], last.locate(0, last.text.length)[1]];
}

function contains([from, to]: Span, { start, end }: Place): boolean {
  return from <= start && end <= to;
}

function overlaps([from, to]: Span, { start, end }: Place): boolean {
  return from < end && start < to;
}
