// A sentence that quotes one argument passes for the whole story, so it quotes none if another
// could tell a different one.
import { type ExactJson, type ExactObject, isExactObject } from "@/lib/core/protocol/exact-json";

type Argument = [key: string, value: ExactJson];

interface Signs {
  /** Tested against a key's words, in lower case with spaces between. */
  key: RegExp;
  isSuspectText?(text: string): boolean;
  /** What the sentence says already. */
  said?: string[];
}

export function argumentsOf({ params }: ExactObject): Argument[] {
  return isExactObject(params) ? Object.entries(params) : [];
}

/** Whether any of these shows one of the signs, at any depth. An empty value says nothing. */
export function hasSuspect(others: Argument[], { key, isSuspectText, said = [] }: Signs): boolean {
  const isSuspectKey = (name: string): boolean =>
    key.test(wordsOf(name)) || isSuspectText?.(name) === true;
  const isSaid = new Set<ExactJson>([null, false, "", ...said]);
  const pending = others.map(([name, value]) => ({ value, isSuspect: isSuspectKey(name) }));
  for (const { value, isSuspect } of pending) {
    if (Array.isArray(value)) {
      for (const item of value) pending.push({ value: item, isSuspect });
    } else if (isExactObject(value)) {
      for (const [name, member] of Object.entries(value)) {
        pending.push({ value: member, isSuspect: isSuspect || isSuspectKey(name) });
      }
    } else if (
      !isSaid.has(value) &&
      (isSuspect || (typeof value === "string" && isSuspectText?.(value)))
    ) {
      return true;
    }
  }
  return false;
}

function wordsOf(key: string): string {
  return key
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ")
    .trim();
}
