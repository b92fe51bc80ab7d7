// A release promises only what its manual and its OpenAPI document show.

/** For each kind of fact, the names in it that the manual must show. */
const NAMES = [
  // The document shows the API, and the manual sends its reader to each command's --help.
  [/^(route|webhook|error|command) /, () => []],
  [/^entry \w+\.(\w+)/, ([, event]) => [event]],
  [/^setting (\w+?)(_FILE)?$/, ([, name]) => [name]],
  [/^policy (rule \S+\/|variable )(\w+)/, ([, , name]) => [name]],
  [/^client (\w+)(?:\.(\w+))?/, ([, name, method]) => [name, method]],
  [/^metric (\w+?)(_bucket|_count|_sum)?(:| label (\w+))/, ([, name, , , label]) => [name, label]],
  [/^export (\S+)(?: column (\w+))?/, ([, file, column]) => [...file.split("."), column]],
];

/** The facts whose names stand as words in the manual's code. */
export function shownIn(manual, facts) {
  const code = manual.match(/```[^]*?```|`[^`\n]+`/g).join(" ");
  const words = new Set(code.match(/[\w-]+/g));
  return facts.filter((fact) => {
    const [pattern, namesOf] = NAMES.find(([one]) => one.test(fact));
    return namesOf(pattern.exec(fact)).every((name) => !name || words.has(name));
  });
}
