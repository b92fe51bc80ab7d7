import { OverLimit } from "./limits";

const MOST_WORDS = 256;

/** `{a,b{c,d}}` as its words. A range of numbers is a wildcard, since only its shape matters. */
export function expandBraces(text: string): string[] {
  const done: string[] = [];
  const waiting = [text];
  for (let word = waiting.pop(); word !== undefined; word = waiting.pop()) {
    const group = /\{([^{}]*)\}/.exec(word);
    if (group) {
      const before = word.slice(0, group.index);
      const after = word.slice(group.index + group[0].length);
      const choices = choicesOf(group[1] ?? "").map((choice) => before + choice + after);
      waiting.push(...choices.reverse());
    } else {
      done.push(word);
    }
    if (done.length + waiting.length > MOST_WORDS || word.length > 4096) throw new OverLimit();
  }
  return [...new Set(done)];
}

function choicesOf(inner: string): string[] {
  if (inner.includes(",")) return inner.split(",");
  const [from, to] = inner.split("..");
  return to === undefined || from === to ? [from ?? ""] : ["*"];
}
