// Prices every command, statement and file that an envelope carries, whoever wrote the envelope.
import { quoteWord } from "@/lib/core/base/shell-words";
import { commandOf, differingPreview, textAt } from "@/lib/core/protocol/envelope";
import { type ExactObject, isExactObject } from "@/lib/core/protocol/exact-json";
import { isCommandCut, looksCut } from "@/lib/core/protocol/not-shown";
import { combine } from "./combine";
import { type Effect, isGrave } from "./effect";
import { hasSql, isSqlScript } from "./languages/detect-sql";
import { nameWords } from "./languages/store-effect";
import type { Place, Price } from "./price";
import { cutShort, priceCommand, priceCutCommand } from "./price-command";
import { argumentWords, commandInArguments, wordOf } from "./tools/argument-words";
import { builtInPricer, mappedPricer, shellWithUnseenInput } from "./tools/built-in-tools";
import { asEffect } from "./tools/effects";
import { fileArguments } from "./tools/file-arguments";
import { statementArgumentEffects } from "./tools/statement-arguments";
import type { Arguments } from "./tools/tool-call";
import { among } from "./word-list";

/** The prices that do not depend on whether a file exists. */
const SEEN_WITHOUT_DISK = "secret_read secret_sent access_file gate_tools unknown_later_input";

interface Program {
  text: string;
  isCut: boolean;
}

/** Null if it has none of those, or only the start of a command. */
export function priceEnvelope(envelope: ExactObject, place: Place): Price | null {
  const params: Arguments = isExactObject(envelope.params) ? envelope.params : {};
  const prices = [
    // Each program would get a new allowance of work for the same files.
    ...programsIn(envelope, params).flatMap((program, at) =>
      priceProgram(program, at === 0 ? place : { ...place, files: undefined }),
    ),
    ...argumentEffects(envelope, params, place).map((one) => combine([one])),
  ];
  return prices.length > 1 ? combine(prices.map(asEffect)) : (prices[0] ?? null);
}

function programsIn(envelope: ExactObject, params: Arguments): Program[] {
  const more = argumentWords(params);
  const shell = (text: string | null, isCut: boolean, words: string[]): Program[] =>
    text ? [{ text: [text, ...words].join(" "), isCut }] : [];
  const joined = (list: unknown): string => (Array.isArray(list) ? list.map(wordOf).join(" ") : "");
  const isCut = isCommandCut(envelope);
  const preview = differingPreview(envelope);
  const command = more.length === 0 && isOperation(envelope) ? null : commandOf(envelope);
  // `commandOf` takes a list only if all its words are text.
  const listed = joined(params.command);
  return [
    ...shell(command, isCut, isCut ? [] : more),
    ...shell(listed === command ? null : listed, false, more),
    ...shell(textAt(envelope, "params", "cmd") ?? joined(params.cmd), false, more),
    ...shell(commandInArguments(params), false, []),
    ...shell(preview, preview !== null && looksCut(preview), []),
  ];
}

/** An editor or a tracker, under whatever name, calls its operation `command`. */
function isOperation(envelope: ExactObject): boolean {
  const isRead = textAt(envelope, "action", "verb") === "read";
  const operations = isRead ? /^(view|plan)$/ : /^(view|create|str_replace|insert|undo_edit)$/;
  const isSuchTool =
    textAt(envelope, "params", "path") !== null ||
    textAt(envelope, "context", "priced_as") === "task_tracker";
  return isSuchTool && operations.test(textAt(envelope, "params", "command") ?? "");
}

/** What the arguments show beside a command: statements, and the files that a tool names. */
function argumentEffects(envelope: ExactObject, params: Arguments, place: Place): Effect[] {
  const ability = textAt(envelope, "action", "ability") ?? "";
  const namespace = ability.slice(0, Math.max(0, ability.indexOf("/")));
  const tool = ability.slice(ability.indexOf("/") + 1);
  const pricedAs = textAt(envelope, "context", "priced_as");
  const builtIn = pricedAs === null ? builtInPricer(namespace, tool) : mappedPricer(pricedAs);
  // An agent may pass on an MCP tool that has a built-in one's name, so `sql` always counts.
  const given = builtIn ? { sql: params.sql } : params;
  const statements = statementArgumentEffects(tool, given, place);
  const hasPath = ["file_path", "path", "notebook_path", "patch"].some((key) => key in params);
  const words = nameWords(tool.replace(/^mcp__.+?__/, ""));
  const isRepriced = hasPath || (builtIn === shellWithUnseenInput && !isCommandCut(envelope));
  const files =
    builtIn && isRepriced ? builtIn(params, place) : fileArguments(words, given, place).effects;
  return [
    ...statements.filter(({ signature }) => signature !== "unread_statement"),
    ...files.filter(({ signature }) => among(SEEN_WITHOUT_DISK, signature)),
  ];
}

function priceProgram({ text, isCut }: Program, place: Place): Price[] {
  const asShell = isCut ? priceCutCommand(text, place) : priceCommand(text, place);
  if (!isSqlScript(text)) return asShell ? [asShell] : [];
  // SQL is seldom sound shell, so only a danger that the shell's reading can name counts beside it.
  const isDanger = asShell && isGrave(asShell) && asShell.signature !== "unknown_syntax";
  const asSql = isCut ? priceCutSql(text, place) : [priceSql(text, place)];
  return [...asSql, ...(isDanger ? [asShell] : [])];
}

function priceCutSql(start: string, place: Place): Price[] {
  const end = start.lastIndexOf(";") + 1;
  const complete = end > 0 ? [priceSql(start.slice(0, end), place)] : [];
  // Only the last statement's whole words are known.
  const last = start.slice(end, Math.max(end, start.search(/\s\S*$/)));
  const { verb } = priceSql(last, place);
  return verb === "read" || !hasSql(last) ? complete : [...complete, combine([cutShort(verb)])];
}

function priceSql(statements: string, place: Place): Price {
  return { ...priceCommand(`psql -c ${quoteWord(statements)}`, place), span: null };
}
