// Prices every command that an envelope carries, whoever wrote the envelope.
import { quoteWord } from "@/lib/core/base/shell-words";
import { commandOf, differingPreview, textAt } from "@/lib/core/protocol/envelope";
import { type ExactObject, isExactObject } from "@/lib/core/protocol/exact-json";
import { wordsOf } from "@/lib/core/protocol/normalise";
import { isCommandCut, looksCut } from "@/lib/core/protocol/not-shown";
import { combine } from "./combine";
import { isGrave } from "./effect";
import { hasSql, isSqlScript } from "./languages/detect-sql";
import type { Place, Price } from "./price";
import { cutShort, priceCommand, priceCutCommand } from "./price-command";
import { argumentWords, commandInArguments, wordOf } from "./tools/argument-words";
import { asEffect } from "./tools/effects";
import { type Arguments, stringsIn } from "./tools/tool-call";

interface Program {
  text: string;
  isCut: boolean;
  /** False for an argument that is SQL by its name. */
  mayBeShell: boolean;
}

/** Null if it has no command, or only the start of one. */
export function priceEnvelope(envelope: ExactObject, place: Place): Price | null {
  const prices = programsIn(envelope).flatMap((program) => priceProgram(program, place));
  return prices.length > 1 ? combine(prices.map(asEffect)) : (prices[0] ?? null);
}

function programsIn(envelope: ExactObject): Program[] {
  const params: Arguments = isExactObject(envelope.params) ? envelope.params : {};
  const more = argumentWords(params);
  const shell = (text: string | null, isCut: boolean, words: string[]): Program[] =>
    text ? [{ text: [text, ...words].join(" "), isCut, mayBeShell: true }] : [];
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
    ...sqlArguments(envelope, params).map((text) => ({ text, isCut: false, mayBeShell: false })),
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

/** A search for "drop table" drops nothing. */
function sqlArguments(envelope: ExactObject, params: Arguments): string[] {
  const tool = textAt(envelope, "context", "priced_as") ?? textAt(envelope, "action", "ability");
  const isSearch = (): boolean => wordsOf(tool ?? "").includes("search");
  return Object.entries(params)
    .filter(([key]) => /^(sql|query|queries|statements?)$/i.test(key))
    .flatMap(([key, value]) =>
      stringsIn(value)
        .map(([, text]) => text)
        .filter((text) => (key === "sql" ? text !== "" : hasSql(text) && !isSearch())),
    );
}

function priceProgram({ text, isCut, mayBeShell }: Program, place: Place): Price[] {
  if (!mayBeShell) return [priceSql(text, place)];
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
