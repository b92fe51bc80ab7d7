import { inputPlaces } from "./input-places";
import { namedPlaces } from "./named-places";
import { NAME_STEMS } from "./names";
import { type Excerpt, partOf, type Place, placeOf, wholeText } from "./place";
import { namesKnownProgram, usagePlaces, usesIn } from "./program-places";
import { type Call, readLoosely, readScript, type Script } from "./read-calls";
import { textPlaces } from "./text-places";

/** Scripts within scripts, as in `ssh host "docker exec db sh -c '…'"`, which is three. */
const DEEPEST = 6;
/** Each level may read the text again, so the sum is bounded too. */
const MOST_REREAD = 2_000_000;

/** Every place in the text where a credential goes, down through the scripts that it quotes. */
export function findPlaces(text: string): Place[] {
  const whole = wholeText(text);
  const found: Place[][] = [textPlaces(whole)];
  const everyCall: Call[][] = [];
  let reread = 0;

  const search = (source: Excerpt, depth: number): void => {
    const parsed = readScript(source);
    const exact = parsed?.calls ?? [];
    const loose = looseCalls(source, parsed);
    everyCall.push(exact);
    found.push(exact.flatMap(commandPlaces).map(depth === 0 ? (place) => place : inDoubt));
    found.push(loose.flatMap(commandPlaces).map(inDoubt));
    if (depth === DEEPEST) return;
    const seen = new Set<string>();
    for (const inner of [...exact, ...loose].flatMap(({ words, inputs }) => [
      ...words,
      ...inputs,
    ])) {
      if (inner.text.length >= source.text.length || !mayHoldCommand(inner.text)) continue;
      const [start, end] = inner.locate(0, inner.text.length);
      if (seen.has(`${start} ${end}`) || reread > MOST_REREAD) continue;
      seen.add(`${start} ${end}`);
      reread += inner.text.length;
      // Quoting that has been taken off may have stood between a name and its value.
      if (end - start !== inner.text.length) found.push(textPlaces(inner));
      if (/\s/.test(inner.text)) search(inner, depth + 1);
    }
  };

  if (!mayHoldCommand(text)) return found.flat();
  search(whole, 0);
  const places = found.flat();
  return [...places, ...sourcesOf(places, everyCall.flat())];
}

function commandPlaces(call: Call): Place[] {
  return [...namedPlaces(call), ...usesIn(call).flatMap(usagePlaces), ...inputPlaces(call)];
}

function mayHoldCommand(text: string): boolean {
  return (
    /[\s=]/.test(text) &&
    (NAME_STEMS.test(text) || /base64|:\/\//.test(text) || namesKnownProgram(text))
  );
}

/** The parser skips comments, and stops at an error. Those lines may quote a command still. */
function looseCalls(source: Excerpt, script: Script | null): Call[] {
  const lines = source.text.matchAll(script?.isExact ? /(?<=^|\s)#.+/g : /(?:\\\n|.){1,65536}/g);
  return [...lines]
    .filter(([line]) => mayHoldCommand(line))
    .flatMap(({ 0: line, index }) => readLoosely(partOf(source, index, index + line.length)));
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
