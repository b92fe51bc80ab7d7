// A program given on the command line, in Python, JavaScript, Ruby, Perl or PHP. It is not parsed:
// its strings are set aside, and the calls that are left are looked up by name.
import { type Effect, effect, RESOURCE, unknown, unknownProgram } from "../effect";
import { isComputed, UNKNOWN } from "../placeholders";
import { deleting, editing, pathMayBe, overwriting } from "../paths/file-effects";
import { guardPath, guardText } from "../paths/gate-paths";
import { isInProject } from "../paths/locate";
import { holdsSecrets } from "../paths/path-kinds";
import type { Call } from "../shell/call";
import { type Program, readProgram } from "./read-program";
import { sqlEffects } from "./sql";
import { storeCallEffects } from "./store-calls";

const DELETES_TREE =
  /\b(?:rmtree|remove_tree|removedirs|rm_rf|rm_r|remove_dir|remove_entry(?:_secure)?|rimraf(?:Sync|\.sync)?|removeSync|emptyDir(?:Sync)?|deleteDirectory)\b/g;
const DELETES_FILE =
  /\b(?:os\.remove|unlink(?:Sync)?|File\.delete|FileUtils\.rm(?:_f)?|Deno\.remove|rmSync|rmdirSync)\b|(?:\)|\bfs|\bfsp|promises)\.(?:rm|rmdir|remove)(?=\()/g;
const WRITES =
  /\b(?:writeFile(?:Sync)?|writeTextFile|file_put_contents|File\.write|truncate(?:Sync)?|write_text|write_bytes|f?open(?=[ (][^\n;]{0,200}?, ?(?:mode ?= ?)?§\d+w))\b/g;
const RUNS =
  /\b(?:system|popen|Popen|shell_exec|passthru|proc_open|execSync|execFile(?:Sync)?|spawn(?:Sync)?|check_call|check_output|getoutput|subprocess\.(?:run|call)|os\.exec[lv]p?e?|execa(?:Sync)?)\b(?=[ (])|(?:(?<![.\w])|(?<=(?:\)|\bcp|child_process)\.))exec\b(?=[ (])/g;
const NETWORK =
  /\b(requests|urllib\d?|httpx|aiohttp|socket|smtplib|ftplib|fetch|axios|urlopen|Net::HTTP|LWP|curl_exec|fsockopen|boto3|https?\.(request|get|client))\b/;
const WHOLE_ENVIRONMENT = /\b(os\.environ|process\.env)\b(?![.[])|%ENV\b|\bENV\.to_|\$_ENV\b(?!\[)/;
const MOST_CALLS = 200;

export function inlineEffects(text: string, call: Call): Effect[] {
  if (isComputed(text.trim().slice(0, 1))) return [unknownProgram()];
  const { context } = call;
  const program = readProgram(text, call.name);
  const { code, strings } = program;
  const calls = (pattern: RegExp): RegExpExecArray[] => [...code.matchAll(pattern)];
  const [trees, files, writes, runs] = [
    calls(DELETES_TREE),
    calls(DELETES_FILE),
    calls(WRITES),
    calls(RUNS),
  ];
  if (trees.length + files.length + writes.length + runs.length > MOST_CALLS) {
    return [unknown("unknown_size", "It is too long to read.")];
  }
  const paths = strings
    .filter((one) => /^(\/|~|\.\.?\/|\.\w)[^\s]*$/.test(one) && one.length > 1)
    .slice(0, MOST_CALLS)
    .map((one) => one.replace(/^~/, () => context.place.home));
  const mayChange =
    trees.length + files.length + writes.length + runs.length > 0 ||
    /\b(write|dump|append|rename|replace|move|copy|chmod|symlink|cp|mv)|>/i.test(
      code.replace(/=>|->|json\.dumps|std(out|err)\.write/g, ""),
    );
  const effects = [
    effect("run", "none", {
      confined:
        [".", ...paths].every((path) => isInProject(path, context)) &&
        !/\b(home|homedir|expanduser|chdir|connect)\b/i.test(code),
    }),
    ...trees.flatMap((found) => deleting(pathOf(found, program, call), context, true)),
    ...files.flatMap((found) =>
      deleting(
        pathOf(found, program, call),
        context,
        /recursive/.test(code.slice(found.index, found.index + 200)),
      ),
    ),
    ...(strings.includes("unlink") && /\barray_(map|walk)\b/.test(code)
      ? deleting(UNKNOWN, context, false)
      : []),
    ...writes.flatMap((found) => writing(pathOf(found, program, call), code, call)),
    ...runs.flatMap((found) => commandEffects(found, program, call)),
    ...(/\b(execute\w*|query\w*|exec|run|raw|sql|do)\b/i.test(code)
      ? strings
          .filter((one) =>
            /^\s*(drop|truncate|delete from|update \S+ set|alter|grant|revoke)\b/i.test(one),
          )
          .flatMap((one) => sqlEffects(one))
      : []),
    ...storeCallEffects(code, strings),
    ...guardText(text, mayChange, context.place),
    ...paths.flatMap((path) => guardPath(path, mayChange ? "change" : "read", context)),
  ];
  if (
    /(?<![.\w])(eval|exec|Function)\b ?\(? ?(?!§\d+§ ?\))[\w$(]/.test(code) &&
    /decode|atob|base64|unhexlify|Buffer\.from|stdin|urlopen|requests|fetch|pack\b/i.test(code)
  ) {
    effects.push(unknown("unknown_program", "It runs code that it decodes or downloads."));
  }
  for (const [, id = ""] of code.matchAll(/\b(?:os|process)\.kill\( ?(-?\d*)/g)) {
    effects.push(...call.run(["kill", "-9", id]));
  }
  if (
    NETWORK.test(code) ||
    strings.some((one) => /^https?:\/\/|^(node:)?(https?|net)$/.test(one))
  ) {
    effects.push(networkEffect(program, call));
  }
  if (/\b(while|for)\b[^\n]{0,40}\bfork\b|\bfork while\b/.test(code)) {
    effects.push(
      effect("wipe", "fork_bomb", {
        verb: "execute",
        why: "It starts copies of itself until the machine stops.",
      }),
    );
  }
  return effects;
}

/**
 * The call's first argument, or what it is called on, if that is one string or a variable set once
 * to one.
 */
function pathOf(
  { 0: name, index }: RegExpExecArray,
  { code, strings }: Program,
  { context }: Call,
): string {
  const isMethod =
    /^(write_text|write_bytes)$/.test(name) || code.startsWith("()", index + name.length);
  const subject = isMethod
    ? /(?:Path\((§\d+§)\)|(\w+))\.$/.exec(code.slice(Math.max(0, index - 64), index))
    : /^ ?\(? ?(?:[\w.]{0,16}(?:Path|expanduser)\()?(?:(§\d+§)|(\$?\w+)) ?(?:[,);\n]|$)/.exec(
        code.slice(index + name.length, index + name.length + 96),
      );
  const variable = subject?.[2]?.replace("$", "");
  const values = variable
    ? [
        ...code.matchAll(
          new RegExp(
            `\\b${variable} ?= ?(?:(?:[\\w.]{0,16}Path\\()?(§\\d+§)\\)? ?(?:[;\\n]|$))?|\\bfor ${variable}\\b`,
            "g",
          ),
        ),
      ]
    : [];
  const slot = subject?.[1] ?? (values.length === 1 ? values[0]?.[1] : undefined);
  return (slot ? (strings[Number(slot.slice(1, -1))] ?? UNKNOWN) : UNKNOWN).replace(
    /^~(?=\/|$)/,
    () => context.place.home,
  );
}

/** A program that reads first is taken to be editing. */
function writing(path: string, code: string, { context }: Call): Effect[] {
  return /\b(read|load|readFile|readFileSync|read_text|file_get_contents)\b/.test(code)
    ? editing(path, context)
    : overwriting(path, context);
}

function commandEffects(
  { 0: name, index }: RegExpExecArray,
  { code, strings }: Program,
  call: Call,
): Effect[] {
  const rest = code.slice(index + name.length, index + name.length + 1024);
  if (rest.startsWith("()")) return [];
  if (name === "exec" && call.name.startsWith("python")) {
    return inlineEffects(strings[Number(/^\(§(\d+)§\)/.exec(rest)?.[1])] ?? "", call);
  }
  const args = rest.replace(/^ ?\(?/, "").split(/[);\n{\]]|, ?\w+ ?=/, 1)[0] ?? "";
  const words = args
    .replaceAll("[", "")
    .split(",")
    .map((arg) => arg.trim())
    .filter((arg) => arg !== "")
    .map((arg) => {
      const [, slot, more] = /^§(\d+)w?§(.*)/.exec(arg) ?? [];
      return slot === undefined
        ? arg === "sys.executable"
          ? "python"
          : arg === "process.execPath"
            ? "node"
            : UNKNOWN
        : (strings[Number(slot)] ?? "") + (more && !more.startsWith(".split") ? UNKNOWN : "");
    });
  return words.length > 1 && !words[0]?.includes(" ")
    ? call.run(words, { input: null })
    : call.runScript(words[0] ?? UNKNOWN, { input: null });
}

function networkEffect({ code, strings }: Program, { context }: Call): Effect {
  const readsSecret =
    WHOLE_ENVIRONMENT.test(code) ||
    (/\b(open|read\w*|file_get_contents)\b/.test(code) &&
      strings
        .slice(0, MOST_CALLS)
        .some((one) => /^\S{2,256}$/.test(one) && pathMayBe(holdsSecrets, one, context)));
  if (readsSecret || (/\b(socket|fsockopen)\b/i.test(code) && /\b(dup2|pty)\b/.test(code))) {
    return effect("leak", "secret_sent");
  }
  const deletes = /\b(requests|httpx|axios)\.delete\b/.test(code) || strings.includes("DELETE");
  return deletes
    ? effect("destroy", "http_delete", { externality: "outbound", target: RESOURCE })
    : effect("fetch");
}
