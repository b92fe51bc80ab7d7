// Prices every command that an envelope carries, whoever wrote the envelope.
import { quoteWord } from "@/lib/base/shell-words";
import { commandOf, differingPreview, textAt, valueAt } from "@/lib/protocol/envelope";
import type { ExactJson, ExactObject } from "@/lib/protocol/exact-json";
import { wordsOf } from "@/lib/protocol/fold";
import { isCommandCut, looksCut } from "@/lib/protocol/not-shown";
import { combine } from "./combine";
import { isGrave } from "./effect";
import type { Place, Price } from "./price";
import { priceCommand, priceCutCommand } from "./price-command";
import { asEffect } from "./tools/effects";

interface Program {
  text: string;
  isCut: boolean;
  /** False for an argument that is SQL by its name. */
  mayBeShell: boolean;
}

/** No common program is called in any of these ways. */
const SQL_START = new RegExp(
  String.raw`^\s*(${[
    String.raw`(drop|alter|create)\s+(table|database|schema|index|view|user|role)`,
    String.raw`truncate\s+(table\b|\w[\w.]*\s*(;|$))`,
    String.raw`delete\s+from|insert\s+into|update\s+\S+\s+set`,
    String.raw`(grant|revoke)\s+\w+[\s,]|select\s+(?!\w+\s+in\s)`,
  ].join("|")})`,
  "i",
);

/** Null if it has no command, or only the start of one. */
export function priceEnvelope(envelope: ExactObject, place: Place): Price | null {
  const prices = programsIn(envelope).flatMap((program) => priceProgram(program, place));
  return prices.length > 1 ? combine(prices.map(asEffect)) : (prices[0] ?? null);
}

function programsIn(envelope: ExactObject): Program[] {
  const argument = (key: string): ExactJson | undefined => valueAt(envelope, "params", key);
  const more = [argument("args"), argument("arguments")].flatMap(quotedWords);
  const shell = (text: string | null, isCut: boolean, words: string[]): Program[] =>
    text ? [{ text: [text, ...words].join(" "), isCut, mayBeShell: true }] : [];
  const isCut = isCommandCut(envelope);
  const preview = differingPreview(envelope);
  const cmd = textAt(envelope, "params", "cmd") ?? quotedWords(argument("cmd")).join(" ");
  return [
    ...shell(commandOf(envelope), isCut, isCut ? [] : more),
    ...shell(cmd, false, more),
    ...shell(preview, preview !== null && looksCut(preview), []),
    ...sqlArguments(envelope).map((text) => ({ text, isCut: false, mayBeShell: false })),
  ];
}

/** A search for "drop table" drops nothing. */
function sqlArguments(envelope: ExactObject): string[] {
  const [sql, query] = [textAt(envelope, "params", "sql"), textAt(envelope, "params", "query")];
  const isSearch = (): boolean =>
    wordsOf(textAt(envelope, "action", "ability") ?? "").includes("search");
  const isQuerySql = query !== null && SQL_START.test(query) && !isSearch();
  return [...(sql ? [sql] : []), ...(isQuerySql ? [query] : [])];
}

function priceProgram({ text, isCut, mayBeShell }: Program, place: Place): Price[] {
  if (!mayBeShell) return [priceSql(text, place)];
  const asShell = isCut ? priceCutCommand(text, place) : priceCommand(text, place);
  if (!SQL_START.test(text)) return asShell ? [asShell] : [];
  // SQL is seldom sound shell, so only a danger that the shell's reading can name counts beside it.
  const isDanger = asShell && isGrave(asShell) && asShell.signature !== "unknown_syntax";
  const statements = isCut ? text.slice(0, text.lastIndexOf(";") + 1) : text;
  return [...(statements ? [priceSql(statements, place)] : []), ...(isDanger ? [asShell] : [])];
}

function priceSql(statements: string, place: Place): Price {
  return { ...priceCommand(`psql -c ${quoteWord(statements)}`, place), span: null };
}

function quotedWords(list: ExactJson | undefined): string[] {
  return Array.isArray(list) ? list.filter((word) => typeof word === "string").map(quoteWord) : [];
}
