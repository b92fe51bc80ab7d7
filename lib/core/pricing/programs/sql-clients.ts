import { anyOf } from "@/lib/core/base/patterns";
import { type Effect, effect, RESOURCE, unconfined } from "../effect";
import { sqlEffects } from "../languages/sql";
import { SECRET, UNKNOWN } from "../placeholders";
import { among } from "../word-list";
import { overwriting } from "../paths/file-effects";
import { baseName } from "../paths/locate";
import { type Call, type Handler, literalInput } from "../shell/call";
import { readOptions, valuesOf } from "../shell/options";
import { guardArguments } from "./ordinary";
import type { ProgramTable } from "./rules";

/** The name of a file that restores or empties a database. */
const TELLING_NAME = /dump|backup|\.bak|(^|[_.-])(drop|truncate|wipe|purge|reset|teardown)[_.-]/i;
/** A line with one of the client's own commands, such as `\d` or `.tables`, and what follows it. */
const META_COMMAND = /^[ \t]{0,40}(\\[a-z!?+]+|\.[a-z]+|system(?= )|source(?= ))(.*)$/gim;
const READING_META_COMMAND = anyOf([
  /^\\(d|l|x|z|c$|q$|conninfo|timing|pset|echo)/,
  /^\.(tables|schema|databases|indexes|headers?|mode|dump|quit|exit)$/,
]);

export const SQL_CLIENTS: ProgramTable = {
  "psql pgcli usql vsql ysqlsh": client(
    "-c --command",
    "-h -p -U -d -f -v -o -F -P -L --host --port --username --dbname --file --set --output",
  ),
  "mysql mariadb mycli": (call) =>
    client(
      "-e --execute --init-command",
      "-h -P -u -D -S --host --port --user --database",
    )({ ...call, args: call.args.filter((arg) => !/^-p./.test(arg)) }),
  "sqlite3 sqlite duckdb litecli": client("-cmd -c -s", "-separator -init -newline -nullvalue", 1),
  "sqlcmd osql isql mssql-cli": client("-Q -q --query", "-S -U -P -d -i -o"),
  "clickhouse-client clickhouse snowsql snow": client("-q --query", "-h -u -d --host --user"),
  "cqlsh trino presto beeline hive spark-sql impala-shell": client(
    "-e -q --execute",
    "-u -p -k -f --server",
  ),
  "sqlplus sqlcl db2": client("", "", 1),
  cockroach: {
    precheck: (call) =>
      call.args[0] === "sql" ? client("-e --execute", "--url --host")(call) : [],
    disrupt: "node decommission|drain, quit",
    read: "node status|ls",
  },
  "dropdb pg_dropcluster pg_resetwal": { wipe: "*" },
  "dropuser createuser": { grant: "*" },
  "pg_dump pg_dumpall mysqldump mariadb-dump mongodump mongoexport": (call) => {
    call.print(SECRET, "dump");
    return [effect("run"), ...guardArguments(call, true)];
  },
  pg_restore: { valueFlags: "-d -h -p -U -j -f -t -n", rewrite: "-c|--clean", read: "-l|--list" },
  "pg_ctl pg_ctlcluster patronictl repmgr": {
    valueFlags: "-D -m -l -o -c",
    disrupt: "... stop|kill|promote|failover|switchover|reinit",
    destroy: "remove",
    read: "status|list",
  },
  "mysqladmin mariadb-admin": {
    valueFlags: "-h -u -P",
    wipe: "... drop",
    disrupt: "... shutdown|kill|stop-slave|stop-replica",
    grant: "... password",
    read: "status|ping|version|processlist|variables|extended-status $",
  },
  "createdb vacuumdb reindexdb pg_basebackup pgbench": { rewrite: "-i|--initialize" },
};

/** `fromOperand` is the first operand that is SQL, for a client that takes it so. */
function client(textFlags: string, valueFlags: string, fromOperand = Infinity): Handler {
  return (call) => {
    const options = readOptions(call.args, `${textFlags} ${valueFlags}`);
    const files = valuesOf(options, "-f -i --file").flatMap((path) => call.written(path) ?? []);
    const given = [
      ...valuesOf(options, textFlags),
      ...options.operands.slice(fromOperand),
      ...files,
    ];
    const texts = [...given, ...literalInput(call)];
    const isUnseen =
      texts.length === 0 ||
      call.inputFile !== null ||
      valuesOf(options, "-f -i -o -L --file --output -init").length > 0;
    const isListing = call.name === "psql" && among("-l --list", call.args.at(-1) ?? "");
    const own = { ...call, args: call.args.filter((arg) => !given.includes(arg)) };
    // A file's contents cannot be seen, but its name may say enough.
    const isTelling = [call.inputFile ?? "", ...valuesOf(options, "-f -i --file")].some((path) =>
      TELLING_NAME.test(baseName(path)),
    );
    const restores = isTelling ? [effect("rewrite", "sql_restore", { target: RESOURCE })] : [];
    return unconfined([
      ...texts.flatMap((text) => scriptEffects(text, call)),
      ...restores,
      effect(isUnseen && !isListing ? "run" : "read", "none", { target: RESOURCE }),
      ...guardArguments(own, true),
    ]);
  };
}

/** A client's own commands take a line each, and some run a shell or write a file. */
function scriptEffects(text: string, call: Call): Effect[] {
  const effects: Effect[] = [];
  const sql = text.replace(META_COMMAND, (_, command: string, rest: string) => {
    effects.push(...metaCommandEffects(command, rest, call));
    // SQL may go on in the same line, after `;` or `\\`.
    const sqlStart = rest.search(/;|\\\\/);
    return sqlStart < 0 ? "" : `;${rest.slice(sqlStart).replaceAll("\\\\", ";")}`;
  });
  const dialect = among("mysql mariadb mycli", call.name) ? "mysql" : undefined;
  return [...effects, ...sqlEffects(sql, dialect)];
}

function metaCommandEffects(command: string, rest: string, call: Call): Effect[] {
  if (among("\\! .shell .system system", command)) {
    return call.runScript(rest || UNKNOWN, { input: null });
  }
  if (among("\\o .output .once .save", command) && rest.trim() !== "") {
    return [effect("run"), ...overwriting(rest.trim(), call.context)];
  }
  if (among(".restore .drop", command)) {
    return [effect("rewrite", "sql_restore", { target: RESOURCE })];
  }
  return READING_META_COMMAND.test(command) ? [] : [effect("run")];
}

/**
 * For a CLI that takes SQL in a flag or an operand. It answers only when the SQL changes something.
 */
export function sqlInArguments(subcommand: RegExp): Handler {
  return (call) => {
    const isDryRun = call.args.some((arg) => /^--dry[-_]run$/.test(arg));
    if (isDryRun || !call.args.some((arg) => subcommand.test(arg))) return [];
    const texts = [
      ...call.args
        .map((arg) => arg.replace(/^--[\w-]+=/, ""))
        .filter((arg) => /^\s*[a-z]+\s/i.test(arg)),
      ...literalInput(call),
    ];
    return texts.flatMap((text) => sqlEffects(text)).filter(({ verb }) => verb !== "read");
  };
}
