/** A stretch of the text that is being searched, perhaps with a shell's quoting taken off. */
export interface Excerpt {
  text: string;
  /** Where the characters from `from` up to `to` stand in the whole text. */
  locate(from: number, to: number): [start: number, end: number];
}

/** A `key` may as well be a key's name or id, so its value must look generated. */
export type Kind = "password" | "token" | "API key" | "secret" | "private key" | "key";

/** A place where a credential goes, with what stands there. */
export interface Place {
  start: number;
  end: number;
  value: string;
  kind: Kind;
  /**
   * Whether the value can be nothing but a credential. If only `for a token`, it must also have a
   * known token's shape. A decider is shown whatever is not certain.
   */
  certain: "yes" | "for a token" | "no";
  /** The name by which later commands could read the value. */
  variable?: string;
  /** Whether the parser says that no shell expands the value, whatever `$` it holds. */
  isLiteral?: boolean;
  /** Whether the value has a grammar of its own that a shell would take for several words. */
  spansWords?: boolean;
}

/** Whether a text may be run by a shell. Prose and data may quote a command, but are none. */
export type Reading = "shell" | "prose";

export function wholeText(text: string): Excerpt {
  return { text, locate: (from, to) => [from, to] };
}

export function partOf(excerpt: Excerpt, start: number, end = excerpt.text.length): Excerpt {
  return {
    text: excerpt.text.slice(start, end),
    locate: (from, to) => excerpt.locate(start + from, start + to),
  };
}

export function placeOf(excerpt: Excerpt, kind: Kind, certain: Place["certain"]): Place[] {
  const { text: value } = excerpt;
  if (value === "") return [];
  const [start, end] = excerpt.locate(0, value.length);
  return [{ start, end, value, kind, certain }];
}
