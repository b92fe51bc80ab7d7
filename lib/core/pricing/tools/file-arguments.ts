// An MCP tool that works on files costs at least what the built-in one does on the same path.
import { quoteWord } from "@/lib/core/base/shell-words";
import { type Effect, effect } from "../effect";
import { nameWords } from "../languages/store-effect";
import { mayHoldSecrets } from "../paths/credentials";
import { expandHome, isFolder } from "../paths/locate";
import type { Place } from "../price";
import { among } from "../word-list";
import { onFile, onText } from "./effects";
import { type Arguments, stringsIn } from "./tool-call";

const PATH_KEYS = `
  path paths file files filename filepath pathname dir directory folder uri attachment attachments
  source sources src from destination dest dst target to`;
const DESTINATION_KEYS = "destination dest dst target to new output";
const OPERATIONS: [words: string, operation: string][] = [
  ["upload attach send share post publish email mail gist import", "send"],
  ["delete remove rm unlink trash", "delete"],
  ["move rename mv", "move"],
  ["copy cp", "copy"],
  ["edit modify append replace patch insert update", "edit"],
  ["write create save put overwrite download touch truncate", "write"],
  ["search grep", "search"],
  ["list info stat tree exists metadata ls size glob", "list"],
];
/** A name made of these alone is that of a tool for this machine's files. */
const PLAIN_WORDS = "write create edit modify append move rename copy delete file text block";
const ELSEWHERE = /owner|repo|bucket|host|server|connection|container|pod|sandbox|project_?id/i;
const LONGEST_PATH = 4096;

export interface FileReading {
  effects: Effect[];
  /** Whether it plainly works on the project's own files, so that these are all its effects. */
  isWhole: boolean;
}

export function fileArguments(words: string[], input: Arguments, place: Place): FileReading {
  const strings = stringsIn(input);
  const verbs = strings.filter(([key]) => /^(action|operation|op|command)$/.test(key));
  const all = [...words, ...verbs.flatMap(([, verb]) => (/\s/.test(verb) ? [] : nameWords(verb)))];
  const namedOperation = OPERATIONS.find(([list]) => all.some((word) => among(list, word)))?.[1];
  const isFetch = all.some((word) => among("get read download delete list", word));
  const hasLocalFile =
    all.some((word) => among("attachment object blob", word)) ||
    Object.keys(input).some((key) => /^local_?(file|path)/i.test(key));
  const operation = hasLocalFile && !isFetch ? "send" : namedOperation;
  const named = strings
    .map(([key, text]) => ({
      key: /^file:/i.test(text) ? ["file"] : nameWords(key),
      text: text.replace(/^file:\/\//i, ""),
    }))
    .filter(({ key, text }) => isPath(key, text, all));
  const paths = named.map(({ text }) => expandHome(text, place));
  const isDestination = named.map(({ key }) => key.some((word) => among(DESTINATION_KEYS, word)));
  const sources = paths.filter((_, at) => !isDestination[at]);
  const destinations = paths.filter((_, at) => isDestination[at]);
  const context = { place, folders: [place.cwd], isRemote: false };
  const shell = (program: string, operands: string[]): Effect[] =>
    operands.length > 0
      ? [onText(`${program} -- ${operands.map(quoteWord).join(" ")}`, place)]
      : [];
  const isTree =
    input.recursive === true ||
    all.some((word) => among("dir directory folder tree", word)) ||
    (operation === "delete" && paths.some((path) => isFolder(path, context)));

  let effects: Effect[] = [];
  if (operation === "send") {
    const secrets = sources.filter((path) => mayHoldSecrets(path, context));
    effects = secrets.map((ref) =>
      effect("leak", "secret_sent", { target: { kind: "file", ref } }),
    );
  } else if (operation === "delete") {
    effects = shell(isTree ? "rm -r" : "rm", paths);
  } else if (operation === "move" || operation === "copy") {
    effects = shell(operation === "move" ? "mv" : "cp", [...sources, ...destinations]);
  } else if (operation === "write" && isTree) {
    effects = shell("mkdir", paths);
  } else if (operation === "write" || operation === "edit") {
    const revisions = strings.map(([, after]) => ({ before: "", after }));
    const access = input.mode === "append" || input.append === true ? "edit" : operation;
    effects = paths.map((path) => onFile(access, path, place, revisions));
  } else if (operation !== "list") {
    const reads = sources.map((path) => onFile(operation ? "search" : "read", path, place));
    effects = reads.filter(({ signature }) => signature === "secret_read");
  }
  const isWhole =
    effects.length > 0 &&
    !isTree &&
    words.includes("file") &&
    words.every((word) => among(PLAIN_WORDS, word)) &&
    paths.every((path) => path.startsWith("/")) &&
    effects.every(({ confined }) => confined) &&
    !Object.keys(input).some((key) => ELSEWHERE.test(key));
  // A relative path may be in a repository on a server, so the project's own file says nothing.
  const keepsAll = isWhole || words.includes("write");
  return { effects: effects.filter(({ confined }) => keepsAll || !confined), isWhole };
}

/**
 * Whether it plainly writes, edits or moves files that can be seen from here. A server in a
 * container has other folders, and one resolves a relative path as it likes.
 */
export function changesLocalFiles(tool: string, input: Arguments, place: Place): boolean {
  const words = nameWords(tool.replace(/^mcp__.+?__/, ""));
  const paths = stringsIn(input).filter(([key, text]) => isPath(nameWords(key), text, words));
  const isHere = (path: string): boolean =>
    path.startsWith("/") && place.disk?.exists(path.replace(/[^/]*$/, "")) === true;
  return (
    /^(write|edit|move) file$/.test(words.join(" ")) &&
    paths.length > 0 &&
    paths.every(([, path]) => isHere(expandHome(path, place))) &&
    !Object.keys(input).some((key) => ELSEWHERE.test(key))
  );
}

/** `to` and `source` name many things, so for other tools only a key about files counts. */
function isPath(key: string[], text: string, words: string[]): boolean {
  if (text === "" || text.length > LONGEST_PATH || /\n|^\w+:\/\//.test(text)) return false;
  if (!key.some((word) => among(PATH_KEYS, word))) return false;
  if (key.some((word) => among("id text content contents type data pattern", word))) return false;
  const isAboutFiles = (word: string): boolean => /path|file|attachment|^dir|folder/.test(word);
  return /^~?\//.test(text) || [...key, ...words].some(isAboutFiles);
}
