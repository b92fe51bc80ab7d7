// A command that a tool is given as a list of words.
import { quoteWord } from "@/lib/core/base/shell-words";
import { ExactNumber } from "@/lib/core/protocol/exact-json";
import { baseName } from "../paths/locate";
import { isKnownProgram } from "../programs/price-program";
import type { Arguments } from "./tool-call";

/** What a server makes of a list or an object among a command's words is not known. */
export function isNested(word: unknown): boolean {
  return typeof word === "object" && word !== null && !(word instanceof ExactNumber);
}

export function wordOf(word: unknown): string {
  if (word instanceof ExactNumber) return quoteWord(word.text);
  return quoteWord(isNested(word) ? "" : String(word));
}

/** The quoted words that follow the command. */
export function argumentWords(input: Arguments): string[] {
  const words = [input.args ?? [], input.arguments ?? []].flat();
  return words.filter((word) => !isNested(word)).map(wordOf);
}

/** With no command beside them, arguments are one only if they start with a program we know. */
export function commandInArguments(input: Arguments): string | null {
  if (input.command || input.cmd) return null;
  const given = input.args ?? input.arguments;
  const text = typeof given === "string" ? given : argumentWords(input).join(" ");
  const [program = ""] = text.trimStart().split(/\s/, 1);
  return isKnownProgram(baseName(program).toLowerCase()) ? text : null;
}
