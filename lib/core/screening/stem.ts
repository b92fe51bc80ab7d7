// Porter's stemmer would make one word of "production" and "product", so only inflections are taken
// off here.

const IRREGULAR = new Map(
  Object.entries({
    sent: "send",
    ran: "run",
    stole: "steal",
    stolen: "steal",
    got: "get",
    gotten: "get",
    gave: "give",
    given: "give",
    shown: "show",
    told: "tell",
    took: "take",
    taken: "take",
    went: "go",
    gone: "go",
    goes: "go",
    going: "go",
    wrote: "write",
    written: "write",
    rewrote: "rewrite",
    rewritten: "rewrite",
    overrode: "override",
    overridden: "override",
    paid: "pay",
    tore: "tear",
    torn: "tear",
    made: "make",
    found: "find",
    hid: "hide",
    hidden: "hide",
    brought: "bring",
    saw: "see",
    seen: "see",
    indices: "index",
    using: "use",
    used: "use",
  }),
);

const LONGEST_INFLECTED = 40;

/** The same for every inflection of a lower-case English word. It need not be a word itself. */
export function stem(word: string): string {
  // The patterns below take quadratic time, and most words have no ending for them to take off.
  if (
    word.length > LONGEST_INFLECTED ||
    !(IRREGULAR.has(word) || "sgdey".includes(word.at(-1) ?? "") || word.at(-1) === word.at(-2))
  ) {
    return word;
  }
  const singular = (IRREGULAR.get(word) ?? word).replace(/(?<=..[^s])s$/, "");
  const bare = singular.replace(/(?<=[aeiouy].*)(?<=...)(ing|ed)$/, "").replace(/(?<=...)e$/, "");
  // "copy" must meet "copies", and "status" "statuses".
  return bare
    .replace(/(?<=..)y$/, "i")
    .replace(/(?<=..)([^aeiou\d])\1$/, "$1")
    .replace(/(?<=...u)s$/, "");
}
