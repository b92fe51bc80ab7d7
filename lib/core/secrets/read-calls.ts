// Finds every simple command in a text, with its words as the program would receive them.
import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";
import { type Excerpt, partOf } from "./place";

export interface Call {
  /** With the assignments in front, and without redirections. */
  words: Excerpt[];
  /** Here-documents and here-strings. */
  inputs: Excerpt[];
  /** The files that it writes to. */
  outputs: string[];
  /** The command that reads what this one prints. */
  pipedTo?: Call;
}

/** A stretch of the whole text. A `word` may also be a here-document. */
export interface Piece {
  type: "script" | "word" | "expansion" | "substitution";
  start: number;
  end: number;
}

const PIECE_TYPES: Partial<Record<SyntaxNode["type"], Piece["type"]>> = {
  Script: "script",
  Word: "word",
  Assignment: "word",
  HereDocBody: "word",
  SimpleExpansion: "expansion",
  ParameterExpansion: "expansion",
  ArithmeticExpansion: "expansion",
  CommandExpansion: "substitution",
  ProcessSubstitution: "substitution",
};

export interface Script {
  calls: Call[];
  /** Each comes before those within it. */
  pieces: Piece[];
  /** Whether the parser read all of it, without an error. If not, the calls are a best guess. */
  isExact: boolean;
}

/** The parser's time grows with the square of its openers, so both are capped. */
const LONGEST_PARSED = 131_072;
const MOST_OPENERS = 1024;
const OPENER = /\$[({[]|[<>]\(|<</g;

/** Null for a text that is too large or too deeply nested to parse. */
export function readScript(source: Excerpt): Script | null {
  const { text } = source;
  if (text.length > LONGEST_PARSED || (text.match(OPENER)?.length ?? 0) > MOST_OPENERS) return null;
  const script: Script = { calls: [], pieces: [], isExact: true };
  const calls = new Map<SyntaxNode, Call>();
  const visit = (node: SyntaxNode, within: Excerpt): void => {
    let own = within;
    if (node.type === "Script") {
      if (node.errors?.length) script.isExact = false;
      // Positions within escaped backticks count in a decoded copy.
      if (node.source !== undefined) own = unquoted(within, node.source);
    }
    const type = PIECE_TYPES[node.type];
    if (type && node.end > node.pos) {
      const [start, end] = own.locate(node.pos, node.end);
      script.pieces.push({ type, start, end });
    }
    if (node.type === "Command") calls.set(node, callOf(node, own));
    forEachChild(node, (child) => visit(child, own));
    if (node.type !== "Pipeline") return;
    const stages = node.commands.flatMap((command) => calls.get(command) ?? []);
    for (const [position, stage] of stages.entries()) stage.pipedTo = stages[position + 1];
  };
  try {
    visit(parse(text), source);
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
  script.calls = [...calls.values()];
  return script;
}

function callOf(command: Command, source: Excerpt): Call {
  const wordOf = (word: { pos: number; end: number }, value: string): Excerpt =>
    unquoted(partOf(source, word.pos, word.end), value);
  const call: Call = { words: [], inputs: [], outputs: [] };
  const parts = [...command.prefix, ...(command.name ? [command.name] : []), ...command.suffix];
  for (const part of parts) {
    if (part.type === "Word") {
      call.words.push(wordOf(part, part.value));
    } else if (part.type === "Assignment") {
      const { name, value, text } = part;
      call.words.push(wordOf(part, value.type === "Word" ? `${name}=${value.value}` : text));
    } else if (part.type === "HereDoc") {
      call.inputs.push(partOf(source, part.body.pos, part.body.end));
    } else if (part.type === "HereString" && part.target) {
      call.inputs.push(wordOf(part.target, part.target.value));
    } else if (part.target && part.operator.includes(">")) {
      call.outputs.push(part.target.value);
    }
  }
  return call;
}

/** `value` is `written` without its quoting, so its characters are found there in their order. */
export function unquoted(written: Excerpt, value: string): Excerpt {
  if (written.text === value) return written;
  let positions: number[] | undefined;
  const locate = (from: number, to: number): [number, number] => {
    positions ??= align(written.text, value);
    // An escape such as $'\x41' is not there to find, so the span takes in the rest of the word.
    const start = positions[from] ?? (positions.at(-1) ?? -1) + 1;
    const last = positions[to - 1] ?? written.text.length - 1;
    return written.locate(start, last + 1);
  };
  return { text: value, locate };
}

function align(written: string, value: string): number[] {
  const positions: number[] = [];
  let position = 0;
  while (positions.length < value.length) {
    position = written.indexOf(value.charAt(positions.length), position);
    if (position < 0) break;
    positions.push(position);
    position += 1;
  }
  return positions;
}

const WRAPPER = /^(?:export|env|sudo|local|readonly|time|ENV|ARG|-[Eu])$/;

/** The position of the program among the words, after assignments and plain wrappers. */
export function programPosition({ words }: Call): number {
  const isInFront = ({ text }: Excerpt, position: number): boolean =>
    /^[A-Za-z_]\w*=/.test(text) || WRAPPER.test(text) || words[position - 1]?.text === "-u";
  const position = words.findIndex((word, index) => !isInFront(word, index));
  return position < 0 ? words.length : position;
}

export function programOf(call: Call): string {
  const path = call.words[programPosition(call)]?.text ?? "";
  return path.replace(/^(?:\/usr(?:\/local)?)?\/bin\//, "");
}

/** The program and its arguments as one line, to test against a pattern. */
export function lineOf(call: Call): string {
  const args = call.words.slice(programPosition(call) + 1).map(({ text }) => text);
  return [programOf(call), ...args].join(" ");
}

/** In `ldapdelete -D -w uid=ana` the option is another's value, and its own value the target. */
export function mayBeOperand(words: Excerpt[], position: number): boolean {
  const isOption = (at: number): boolean => /^(?:-\w|--[\w-]*)$/.test(words[at]?.text ?? "");
  return isOption(position - 1) && isOption(position - 2);
}
