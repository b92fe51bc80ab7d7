// Finds the commands that a sentence, a comment or source code quotes. Such text is not shell: the
// parser takes `don't` for an open quote, `then` for a keyword and `run(["mysql", "-pX"])` for an
// error, and drops the words after each. So it is only split into words here, with no grammar.
import { type Excerpt, partOf } from "./place";
import { type Call, unquoted } from "./read-calls";

/** A run of `|`, `;` and `&`, or a word. Brackets, commas and stray quotes part words. */
const TOKEN = /[|;&]+|(?:"[^"]{0,4096}"|'[^']{0,4096}'|\[masked\]|[^\s"'`()[\],|;&]){1,8192}/g;

export function callsInProse(line: Excerpt): Call[] {
  const calls: Call[] = [];
  let call: Call = { words: [], inputs: [], outputs: [] };
  for (const { 0: token, index } of line.text.matchAll(TOKEN)) {
    if (/^[|;&]+$/.test(token)) {
      calls.push(call);
      const next: Call = { words: [], inputs: [], outputs: [] };
      if (token === "|") call.pipedTo = next;
      call = next;
      continue;
    }
    const value = token.replace(/"([^"]*)"|'([^']*)'/g, "$1$2");
    call.words.push(unquoted(partOf(line, index, index + token.length), value));
  }
  return [...calls, call];
}
