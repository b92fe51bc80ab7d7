// Where a credential is handed over as input: by a pipe, a here-document or a file.
import { type Excerpt, type Kind, partOf, type Place, placeOf } from "./place";
import { usesIn } from "./program-places";
import { type Call, lineOf, programOf, programPosition } from "./read-calls";
import { looksMadeUp, looksRandom } from "./values";

const INPUT_OPTION = /^--(?:[\w-]*(?:pass\w*|token|secret|key)-(?:stdin|fd)|with-token)(?:=|$)/;
const SECRET_FILE = /(?:pass(?:word|wd|phrase)?|token|secret|key)(?:\.txt)?$|\/secrets\/[\w-]+$/i;
const TAKES_ONLY_CREDENTIAL =
  /^(?:(?:docker|podman|helm registry|gh auth|glab auth) login|gh secret set)(?: |$)/;
const PRINT_FORMAT = /^(?:-[neE]+|(?:%s|\\n)+)$/;

export function inputPlaces(call: Call): Place[] {
  return [...placesReadBy(call, call.inputs, true), ...printedPlaces(call)];
}

/** Whether the command's input is a credential and nothing else, unlike that of `sudo -S sh`. */
export function takesOnlyCredential(call: Call): boolean {
  return TAKES_ONLY_CREDENTIAL.test(lineOf(call)) && inputKind(call) !== undefined;
}

/** The kind of credential that the command reads from its input, if it reads one. */
function inputKind(call: Call): Kind | undefined {
  const reading = usesIn(call).find(({ usage }) => usage.input);
  if (reading) return reading.usage.kind ?? "password";
  const option = call.words.find(({ text }) => INPUT_OPTION.test(text));
  if (!option) return undefined;
  return option.text.includes("pass") ? "password" : "token";
}

function placesReadBy(reader: Call, inputs: Excerpt[], isDirect: boolean): Place[] {
  const kind = inputs.length > 0 ? inputKind(reader) : undefined;
  if (!kind) return [];
  const certain = isDirect && takesOnlyCredential(reader) ? "yes" : "no";
  const places = inputs.flatMap((input) => linePlaces(input, kind, certain));
  // `sudo -S` takes one line, and hands the rest to its command.
  const uses = usesIn(reader).filter(({ usage }) => usage.input);
  const isSudo = uses.length === 1 && uses[0]?.usage.command.startsWith("sudo ");
  return isSudo ? places.slice(0, 1) : places;
}

/** What `echo` or `cat` hands to a command that reads a credential, or to a file named for one. */
function printedPlaces(call: Call): Place[] {
  const position = printerPosition(call);
  if (position < 0) return [];
  const args = programOf(call) === "cat" ? [] : call.words.slice(position + 1);
  const printed = [...args.filter(({ text }) => !PRINT_FORMAT.test(text)), ...call.inputs];
  const stages = [call.pipedTo, call.pipedTo?.pipedTo].flatMap((stage) => stage ?? []);
  const isProgram = position === programPosition(call);
  const read = stages.flatMap((stage) =>
    placesReadBy(stage, printed, isProgram && stage === call.pipedTo),
  );
  if (read.length > 0) return read;

  const lines = printed.flatMap((text) => linePlaces(text, "secret", "no"));
  const teed = stages.filter((stage) => programOf(stage) === "tee").flatMap(({ words }) => words);
  const written = [call, ...stages].flatMap(({ outputs }) => outputs);
  if ([...written, ...teed.map(({ text }) => text)].some((file) => SECRET_FILE.test(file))) {
    return lines.filter(({ value }) => !/\s|=./.test(value) || looksRandom(value));
  }
  // This is how a value is made ready for a Kubernetes Secret or a Basic header.
  const isEncoded = stages.some((stage) => /^base64(?: -w ?0)?$/.test(lineOf(stage)));
  return isEncoded ? lines.filter(({ value }) => looksMadeUp(value)) : [];
}

/** Where the printing program stands, or -1. A sentence or a wrapper may come before `echo`. */
function printerPosition(call: Call): number {
  if (/^(?:echo|printf|cat|yes)$/.test(programOf(call))) return programPosition(call);
  return call.words.findIndex(({ text }) => text === "echo" || text === "printf");
}

function linePlaces(input: Excerpt, kind: Kind, certain: Place["certain"]): Place[] {
  return [...input.text.matchAll(/\S(?:.*\S)?/g)].flatMap(({ 0: line, index }) =>
    placeOf(partOf(input, index, index + line.length), kind, certain),
  );
}
