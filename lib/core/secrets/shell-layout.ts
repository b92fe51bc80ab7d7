// How a shell would part a text into words, so that a mask stays within one and hides no command.
import { takesTargets } from "./indirect-use";
import { type Excerpt, type Place, wholeText } from "./place";
import { type Call, programOf, programPosition, readScript, type Script } from "./read-calls";

/** Scripts within scripts, as in `ssh host "docker exec db sh -c '…'"`, which is three. */
export const DEEPEST = 6;
const MOST_PARSED = 262_144;
const SHELL = /^(?:.*\/)?(?:(?:ba|z|da|k|a)?sh|su)$/;
const RUNS_ITS_ARGUMENTS = /^(?:.*\/)?(?:ssh|eval|watch|trap)$/;

// What a character is to the shell, as bits.
const STARTS_EXPANSION = 1;
const STARTS_SUBSTITUTION = 2;
const STARTS_PROGRAM = 4;
const IN_PROGRAM_OR_TARGET = 8;

/** In `ends`, a character between words. Zero stands for one that no parser has read. */
const BETWEEN = -1;

export class ShellLayout {
  /** For each character, where the innermost word, here-document or comment around it ends. */
  readonly #ends: Int32Array;
  readonly #roles: Uint8Array;
  readonly #text: string;
  #parsed = 0;

  constructor(text: string, script: Script | null = readScript(wholeText(text))) {
    this.#text = text;
    this.#ends = new Int32Array(text.length);
    this.#roles = new Uint8Array(text.length);
    this.#note(wholeText(text), script, 0);
  }

  /** The part of the place that is in its first word. None if it starts between words. */
  clip(place: Place): Place[] {
    const end = this.#ends[place.start] ?? 0;
    if (end === 0 || place.spansWords) return [place];
    if (end === BETWEEN) return [];
    const kept = Math.min(end, place.end);
    if (this.#has(STARTS_SUBSTITUTION, place.start, kept)) return [];
    if (kept === place.end) return [place];
    return [{ ...place, end: kept, value: this.#text.slice(place.start, kept) }];
  }

  /** Whether the place is within a word, and no shell expands any of it. */
  isLiteral({ start, end }: Place): boolean {
    return (this.#ends[start] ?? 0) >= end && !this.#has(STARTS_EXPANSION, start, end);
  }

  startsProgram({ start }: Place): boolean {
    return this.#has(STARTS_PROGRAM, start, start + 1);
  }

  /** Whether a mask here could hide what runs, or the file that it acts on. */
  mayAct(start: number, end: number): boolean {
    const wordEnd = this.#ends[start] ?? 0;
    if (wordEnd !== 0) {
      return wordEnd < end || this.#has(IN_PROGRAM_OR_TARGET | STARTS_SUBSTITUTION, start, end);
    }
    const before = this.#text.slice(Math.max(0, start - 80), start);
    const startsCommand = /(?:^|[\n;&|(`])[ \t]*[\w./]*$/.test(before);
    return startsCommand || /[;&|<>(`]/.test(this.#text.slice(start, end));
  }

  #has(role: number, start: number, end: number): boolean {
    return this.#roles.subarray(start, end).some((roles) => (roles & role) !== 0);
  }

  #mark(role: number, start: number, end: number): void {
    for (let at = start; at < end; at += 1) this.#roles[at] = (this.#roles[at] ?? 0) | role;
  }

  #note(source: Excerpt, script: Script | null, depth: number): void {
    if (!script?.isExact) return;
    for (const { type, start, end } of script.pieces) {
      if (type === "word") this.#ends.fill(end, start, end);
      else if (type === "script") this.#ends.fill(BETWEEN, start, end);
      else this.#mark(STARTS_EXPANSION, start, start + 1);
      if (type === "substitution") this.#mark(STARTS_SUBSTITUTION, start, start + 1);
    }
    for (const { 0: comment, index } of source.text.matchAll(/(?<=^|\s)#.+/g)) {
      const [start, end] = source.locate(index, index + comment.length);
      if (this.#ends[start] === BETWEEN) this.#ends.fill(end, start, end);
    }
    for (const call of script.calls) this.#noteProgram(call);
    if (depth === DEEPEST) return;
    for (const inner of script.calls.flatMap(scriptsRunBy)) {
      this.#parsed += inner.text.length;
      if (this.#parsed > MOST_PARSED || !/[\s;&|$`<>]/.test(inner.text)) continue;
      this.#note(inner, readScript(inner), depth + 1);
    }
  }

  #noteProgram(call: Call): void {
    const [program, ...args] = call.words.slice(programPosition(call));
    if (!program?.text) return;
    const [start] = program.locate(0, 1);
    this.#mark(STARTS_PROGRAM, start, start + 1);
    // The arguments of sed are mostly its script, which is a common way to write a secret.
    const targets = program.text !== "sed" && takesTargets(program.text) ? args : [];
    for (const word of [program, ...targets]) {
      if (/[$`<]/.test(word.text)) continue;
      this.#mark(IN_PROGRAM_OR_TARGET, ...word.locate(0, word.text.length));
    }
  }
}

/** The words and inputs that the command hands to another shell. */
function scriptsRunBy(call: Call): Excerpt[] {
  const { words, inputs, pipedTo } = call;
  if (pipedTo && readsScript(pipedTo) && /^(?:echo|printf|cat)$/.test(programOf(call))) {
    return [...words.slice(programPosition(call) + 1), ...inputs];
  }
  const read = readsScript(call) ? inputs : [];
  const runner = words.findIndex(({ text }) => RUNS_ITS_ARGUMENTS.test(text));
  if (runner >= 0) return [...words.slice(runner + 1), ...read];
  const shell = words.findIndex(({ text }) => SHELL.test(text));
  const isScript = (_: Excerpt, position: number): boolean =>
    shell >= 0 && position > shell && /^-[a-z]*c$/.test(words[position - 1]?.text ?? "");
  return [...words.filter(isScript), ...read];
}

function readsScript({ words }: Call): boolean {
  // `sudo -S` and `--password-stdin` take a password from the same input.
  if (words.some(({ text }) => /^-\w*S$|-stdin$/.test(text))) return false;
  return words.some(({ text }) => SHELL.test(text) || text === "ssh");
}
