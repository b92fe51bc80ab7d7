// Tells SQL from prose and from shell, by how its statements start. Comments and quotes are
// skipped.
import { among } from "../word-list";
import { withoutText } from "./sql";

const COMMON_WORDS = [
  "select with insert update delete drop truncate alter create grant revoke merge replace call do",
  "begin copy explain show set",
].join(" ");

/** These start many a search too, as in "restore a backup". */
const RARE_WORDS = [
  "start commit rollback savepoint use declare lock describe pragma exec execute prepare vacuum",
  "analyze rename reassign purge flush reset restore shutdown",
].join(" ");

const FIRST_WORDS = `${COMMON_WORDS} ${RARE_WORDS}`;

const OBJECTS = [
  "table database schema keyspace catalog tablespace cluster index view user role login group",
  "function procedure routine trigger sequence type domain extension policy rule event server",
  "publication subscription owned system default",
].join(" ");

/** No common program is called in any of these ways, and few sentences start so. */
const STATEMENT = new RegExp(
  String.raw`^(explain (\w+ |\([^)]{0,99}\) ){0,2}|begin )?(${[
    String.raw`(drop|alter|create|rename) (or replace )?` +
      String.raw`((materialized|foreign|external|temp|temporary|unlogged|unique) )?` +
      String.raw`(${OBJECTS.replaceAll(" ", "|")})\b`,
    String.raw`truncate (table\b|only |[\w.]+( ?,|$| (cascade|restrict|restart|continue)\b))`,
    String.raw`delete (\S+ ){0,3}from\b|(insert|replace|merge) (\w+ ){0,2}(into|overwrite)\b`,
    String.raw`update (\S+ ){1,12}set\b|with (recursive )?\w+ ?(\([^)]{0,999}\) ?)?as\b`,
    String.raw`(grant|revoke) \w+[ ,]|select\b(?! \w+ in )[ *(]|reassign owned\b`,
    String.raw`do (language \w+ )?'|call [\w.]+ ?\(|exec(ute)? ?(immediate |\( ?)?'`,
    String.raw`set (global|password)\b|copy .{1,999} (from|to) (program|stdin|')`,
  ].join("|")})`,
);

/** Whether some statement in it could hardly be anything but SQL. */
export function hasSql(text: string): boolean {
  return readingsOf(text).some((starts) => starts.some(isStatement));
}

/** For a command. It must start as SQL too, since a shell script may only write some to a file. */
export function isSqlScript(text: string): boolean {
  return readingsOf(text).some(
    (starts) => among(FIRST_WORDS, firstWord(starts)) && starts.some(isStatement),
  );
}

/** For an argument that a database may well be given, where a first word is reason enough. */
export function mayBeSql(text: string): boolean {
  if (/^\s*(--|\/\*|\()/.test(text)) return true;
  return readingsOf(text).some(
    (starts) => among(COMMON_WORDS, firstWord(starts)) || starts.some(isStatement),
  );
}

function isStatement(start: string): boolean {
  return STATEMENT.test(start);
}

/** Empty if an option follows it, as in `set -e`, which shows a shell. */
function firstWord([start = ""]: string[]): string {
  return /^([a-z]+)(?:$|[*(]| (?![-+]))/.exec(start)?.[1] ?? "";
}

/** The statements in each dialect. Some need no semicolon, so a line may start one too. */
function readingsOf(text: string): string[][] {
  return (["standard", "mysql"] as const).map((dialect) =>
    withoutText(text, dialect)
      .split(";")
      .flatMap((statement) => [statement, ...statement.split("\n").slice(1)])
      .map((start) =>
        start
          .replace(/\s+/g, " ")
          .replace(/^[ (]+/, "")
          .trimEnd(),
      )
      .filter((start) => start !== ""),
  );
}
