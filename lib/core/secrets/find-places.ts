import { inputPlaces } from "./input-places";
import { namedPlaces } from "./named-places";
import { NAME_STEMS } from "./names";
import { type Excerpt, partOf, type Place, placeOf, type Reading, wholeText } from "./place";
import { namesKnownProgram, usagePlaces, usesIn } from "./program-places";
import { callsInProse } from "./prose-calls";
import { type Call, readScript, type Script } from "./read-calls";
import { DEEPEST, ShellLayout } from "./shell-layout";
import { textPlaces } from "./text-places";
import { WELL_FORMED_REFERENCE } from "./values";

/** Each level may read the text again, so the sum is bounded too. */
const MOST_REREAD = 400_000;

/** Every place in the text where a credential goes, down through the scripts that it quotes. */
export function findPlaces(text: string, reading: Reading): Place[] {
  if (text === "") return [];
  const whole = wholeText(text);
  const inText: Place[][] = [textPlaces(whole)];
  const inCommands: Place[][] = [];
  const everyCall: Call[][] = [];
  let reread = 0;

  const search = (source: Excerpt, parsed: Script | null, outer: Set<number>[]): void => {
    const depth = outer.length;
    const exact = parsed?.calls ?? [];
    const loose = looseCalls(source, parsed);
    const expansions = [...outer, expansionsOf(parsed)];
    const isLiteral = (place: Place): boolean => !!parsed?.isExact && !expands(place, expansions);
    const own = exact.flatMap(commandPlaces).map((one) => ({ ...one, isLiteral: isLiteral(one) }));
    everyCall.push(exact);
    inCommands.push(depth === 0 ? own : own.map(inDoubt));
    inCommands.push(loose.flatMap(commandPlaces).map(inDoubt));
    if (depth === DEEPEST) return;
    const seen = new Set<string>();
    const parts = [...exact, ...loose].flatMap(({ words, inputs }) => [...words, ...inputs]);
    for (const inner of parts) {
      if (inner.text.length >= source.text.length || !mayHoldCommand(inner.text)) continue;
      const [start, end] = inner.locate(0, inner.text.length);
      if (seen.has(`${start} ${end}`) || reread > MOST_REREAD) continue;
      seen.add(`${start} ${end}`);
      reread += inner.text.length;
      // Quoting that has been taken off may have stood between a name and its value.
      if (end - start !== inner.text.length) inText.push(textPlaces(inner));
      if (/\s/.test(inner.text)) search(inner, readScript(inner), expansions);
    }
  };

  const isSearched = mayHoldCommand(text);
  if (!isSearched && inText[0]?.length === 0) return [];
  const script = readScript(whole);
  if (isSearched) search(whole, script, []);
  const ofText = inText.flat();
  const ofCommands = inCommands.flat();
  if (ofText.length + ofCommands.length === 0) return [];

  const layout = new ShellLayout(text, script);
  const isShell = reading === "shell";
  const clip = (place: Place): Place[] => (isShell ? layout.clip(place) : [place]);
  const quoted = [...ofText, ...sourcesOf([...ofText, ...ofCommands], everyCall.flat())]
    .filter((place) => !isShell || place.spansWords || !layout.startsProgram(place))
    .flatMap(clip)
    .map((place) => ({ ...place, isLiteral: !WELL_FORMED_REFERENCE.test(place.value) }));
  return [...quoted, ...ofCommands.flatMap(clip)].map((place) => ({
    ...place,
    isLiteral: place.isLiteral && layout.isLiteral(place),
  }));
}

function expansionsOf(script: Script | null): Set<number> {
  const pieces = script?.pieces.filter(({ type }) => type !== "word" && type !== "script");
  return new Set(pieces?.map(({ start }) => start));
}

function expands({ start, end }: Place, expansions: Set<number>[]): boolean {
  for (let position = start; position < end; position += 1) {
    if (expansions.some((starts) => starts.has(position))) return true;
  }
  return false;
}

function commandPlaces(call: Call): Place[] {
  return [...namedPlaces(call), ...usesIn(call).flatMap(usagePlaces), ...inputPlaces(call)];
}

function mayHoldCommand(text: string): boolean {
  return /[\s=]/.test(text) && hasCue(text);
}

/** Whether the text has a word or a sign that goes with secrets. */
export function hasCue(text: string): boolean {
  return NAME_STEMS.test(text) || /base64|:\/\//.test(text) || namesKnownProgram(text);
}

/** The parser skips comments, and stops at an error. Those lines may quote a command still. */
function looseCalls(source: Excerpt, script: Script | null): Call[] {
  const lines = source.text.matchAll(script?.isExact ? /(?<=^|\s)#.+/g : /(?:\\\n|.){1,65536}/g);
  return [...lines]
    .filter(([line]) => mayHoldCommand(line))
    .flatMap(({ 0: line, index }) => callsInProse(partOf(source, index, index + line.length)));
}

/** In `P=hunter2; mysql -p$P` the secret is where the variable got its value. */
function sourcesOf(places: Place[], calls: Call[]): Place[] {
  const kinds = new Map(
    places.map(({ value, kind }) => [/^\$\{?(\w+)\}?$/.exec(value)?.[1], kind]),
  );
  return calls
    .flatMap(({ words }) => words)
    .flatMap((word) => {
      const [lead, variable] = /^(\w+)=/.exec(word.text) ?? [];
      const kind = variable === undefined ? undefined : kinds.get(variable);
      return lead && kind ? placeOf(partOf(word, lead.length), kind, "no") : [];
    });
}

function inDoubt(place: Place): Place {
  return { ...place, certain: "no" };
}
