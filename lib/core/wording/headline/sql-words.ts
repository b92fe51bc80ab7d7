// SQL that stands in a command is worded from its text, which shows more than pricing keeps: a list
// of tables, a column, or CASCADE.
import type { Statement } from "@/lib/core/pricing/effect";
import { sqlEffects } from "@/lib/core/pricing/languages/sql";
import { entryIn, type Phrase, say, type Show, things } from "./phrase";
import type { Step } from "./step";

/** For a statement whose object cannot be told. */
const GENERAL: Record<string, string> = {
  sql_drop_database: "Drop a database",
  sql_drop_schema: "Drop a schema, or all that a role owns",
  sql_drop: "Drop or replace a table or another part of a database",
  sql_truncate: "Empty a table or a log of a database",
  sql_access: "Change who may use a database",
  sql_server: "Stop, restore or reconfigure a database server",
  sql_update_all: "Change every row of a table",
  sql_delete_all: "Delete every row of a table",
  sql_delete: "Delete rows from a table",
};

const PART = String.raw`(?:[\w$\uFDD0-\uFDD3]+|"[^"]+"|\`[^\`]+\`|\[[^\]]+\])`;
const NAME = String.raw`${PART}(?:\.${PART}){0,3}`;
export const NAMES = String.raw`${NAME}(?: ?, ?${NAME})*`;
const KINDS = `database|keyspace|schema|table|materialized view|view|index|sequence|function|trigger|type|extension|user|role`;
const TOKEN = /--[^\n]*|\/\*[^]*?(?:\*\/|$)|'[^']*'?|"[^"]*"?|`[^`]*`?|\$\$[^]*?(?:\$\$|$)|;/g;
/** Dialects differ on these, so where a statement ends is in doubt. */
const DIALECT_SIGNS = /[\\#]|\/\*!|\$\w+\$/;
const LONGEST_STATEMENT = 2000;
const MOST_STATEMENTS = 200;

type Form = [pattern: RegExp, words: (found: string[], show: Show) => Phrase];

function form(pattern: string, words: Form[1]): Form {
  return [new RegExp(`^${pattern}$`, "i"), words];
}

const FORMS: Form[] = [
  form(
    String.raw`drop (${KINDS}) (?:concurrently )?(?:if exists )?(${NAMES})( cascade)?(?: restrict| with \(force\))?`,
    ([kind = "", names, cascade], show) => {
      const dropped = things(kind.toLowerCase(), namesIn(names), show);
      return say`Drop ${dropped}${cascade ? ` and what depends on ${pronounFor(names)}` : ""}`;
    },
  ),
  form(
    `alter table (?:if exists )?(${NAME}) drop (column|constraint) (?:if exists )?(${NAME})(?: cascade)?`,
    ([table, kind = "", name], show) =>
      say`Drop ${things(kind.toLowerCase(), namesIn(name), show)} of ${tables(table, show)}`,
  ),
  form(
    `truncate (?:table )?(?:only )?(${NAMES})(?: restart identity)?( cascade)?`,
    ([names, cascade], show) =>
      say`Empty ${tables(names, show)}${cascade ? ` and the tables that refer to ${pronounFor(names)}` : ""}`,
  ),
];
const ROW_CHANGE = new RegExp(
  `^(?:delete from (?:only )?(${NAME})(?: (?:where|returning) .*)?|update (?:only )?(${NAME}) set .*)$`,
  "i",
);
const ROW_WORDS: Record<string, string> = {
  sql_update_all: "Change every row of",
  sql_delete_all: "Delete every row of",
  sql_delete: "Delete rows from",
};

export function sqlWords({ effect: { signature }, effects, origin, show }: Step): Phrase[] | null {
  const general = entryIn(GENERAL, signature);
  if (!general) return null;
  const texts = [...origin.args.map((arg) => arg.replace(/^--[\w-]+=/, "")), origin.input ?? ""];
  const statements = texts.filter((text) => !DIALECT_SIGNS.test(text)).flatMap(statementsIn);
  const phrases = statements
    .slice(0, MOST_STATEMENTS)
    .filter((statement) => sqlEffects(statement).some((one) => one.signature === signature))
    .map((statement) => wordsOfSql(statement, signature, show));
  const isWhole = phrases.length === effects.length && phrases.every((phrase) => phrase !== null);
  if (isWhole) return phrases;
  // Pricing also finds statements in files, blocks and programs, and names the object of some.
  return effects.map(
    ({ statement }) => subjectWords(statement, signature, show) ?? say`${general}`,
  );
}

function subjectWords(
  statement: Statement | undefined,
  signature: string,
  show: Show,
): Phrase | null {
  if (!statement?.object) return null;
  const { operation, object } = statement;
  const table = things("table", [object], show);
  const doing = entryIn(ROW_WORDS, signature);
  if (doing) return say`${doing} ${table}`;
  if (operation === "truncate") return say`Empty ${table}`;
  if (operation === "alter table" && signature === "sql_drop") return say`Drop a part of ${table}`;
  const kind = new RegExp(`^drop (${KINDS})$`).exec(operation)?.[1];
  return kind ? say`Drop ${things(kind, [object], show)}` : null;
}

function statementsIn(text: string): string[] {
  const marked = text.replace(TOKEN, (token) => {
    if (token === ";") return "\0";
    return /^(--|\/\*)/.test(token) ? " " : token;
  });
  return marked
    .split("\0")
    .map((statement) => statement.replace(/\s+/g, " ").trim())
    .filter((statement) => statement.includes(" "));
}

function wordsOfSql(statement: string, signature: string, show: Show): Phrase | null {
  if (statement.length > LONGEST_STATEMENT) return null;
  const doing = entryIn(ROW_WORDS, signature);
  if (doing) {
    const [, deleted, updated] = ROW_CHANGE.exec(statement) ?? [];
    const table = deleted ?? updated;
    return table ? say`${doing} ${tables(table, show)}` : null;
  }
  for (const [pattern, words] of FORMS) {
    const found = pattern.exec(statement);
    if (found) return words(found.slice(1), show);
  }
  return null;
}

function tables(list: string | undefined, show: Show): Phrase {
  return things("table", namesIn(list), show);
}

function pronounFor(list: string | undefined): string {
  return namesIn(list).length > 1 ? "them" : "it";
}

export function namesIn(list: string = ""): string[] {
  return (list.match(new RegExp(NAME, "g")) ?? []).map((name) => name.replace(/["`[\]]/g, ""));
}
