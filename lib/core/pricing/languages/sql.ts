// SQL, statement by statement. Dialects differ on quotes and comments, so it is read both ways and
// the worse counts.
import { type Effect, effect, type Kind, RESOURCE, unknown } from "../effect";
import { isComputed } from "../placeholders";
import { among } from "../word-list";

const TOKENS = {
  standard:
    /--[^\n]*|\/\*[^]*?(?:\*\/|$)|'[^']*(?:'|$)|"[^"]*(?:"|$)|\$([a-z_]{0,32})\$[^]*?(?:\$\1\$|$)/gi,
  mysql:
    /--\s[^\n]*|#[^\n]*|\/\*(?!!)[^]*?(?:\*\/|$)|'(?:\\[^]|[^'\\])*(?:'|\\?$)|"(?:\\[^]|[^"\\])*(?:"|\\?$)|`[^`]*(?:`|$)/g,
};

const DANGERS: [RegExp, Kind, signature: string, why: string][] = [
  [
    /\bdrop (database|keyspace|catalog|tablespace|cluster)\b/,
    "wipe",
    "sql_drop_database",
    "It drops a whole database.",
  ],
  [/\bdrop (schema|owned)\b/, "destroy", "sql_drop_schema", "It drops a schema and what is in it."],
  [
    /^(create|alter|drop|rename) (user|role|login|group)\b|^(grant|revoke|deny|reassign owned|set password|alter default privileges)\b|\bdisable row level\b|\bowner to\b|^(update|insert into|delete from) (mysql\.user|pg_authid)/,
    "grant",
    "sql_access",
    "It changes who may use the database.",
  ],
  [
    /^drop (?!temp)|\bdrop table\b|^create or replace (table|database|schema)\b|^alter table .*\b(drop (?!default|not null|identity|expression)|truncate |detach partition)/,
    "destroy",
    "sql_drop",
    "It drops a table, a column or another object.",
  ],
  [
    /^truncate\b|^insert overwrite\b|^(purge|reset) (binary|master|replica|slave)\b|^flashback\b/,
    "destroy",
    "sql_truncate",
    "It empties a table or a log.",
  ],
  [
    /^(shutdown|alter system|restore|set global|stop (slave|replica)|system (shutdown|drop|kill)|alter database .* (offline|single_user|allow_connections))\b|\b(pg_drop_replication_slot|pg_promote|xp_cmdshell)\b|\bpg_terminate_backend ?\( ?\D|\b(to|from) program\b|\bdisable trigger\b/,
    "disrupt",
    "sql_server",
    "It stops, restores or reconfigures the database server.",
  ],
];
const HARMLESS_CALLS =
  "count sum avg min max now coalesce nullif lower upper length round abs floor ceil date date_trunc date_part date_sub date_add to_char to_timestamp extract cast concat substring substr trim left right age version current_database database interval strftime datetime ifnull " +
  "array_agg string_agg group_concat json_agg row_number rank lag lead percentile_cont pg_size_pretty pg_database_size pg_relation_size pg_total_relation_size pg_is_in_recovery " +
  "select from where and or not in exists as on join using over filter any all values by group having when then else union explain table_info";

export function sqlEffects(text: string, dialect?: keyof typeof TOKENS, depth = 0): Effect[] {
  if (dialect === undefined) {
    return [
      ...sqlEffects(text, "standard", depth),
      ...(/\\'|(^|;)[ \t]{0,40}#/m.test(text) ? sqlEffects(text, "mysql", depth) : []),
    ];
  }
  const quoted: string[] = [];
  const statements = withoutText(text, dialect, quoted)
    .split(/;|\\g\b|^go$/m)
    .map((one) => one.replace(/\s+/g, " ").trim())
    .filter((one) => one !== "");
  // A block, or a statement made from text, runs what is in its quotes.
  const runsText =
    depth < 3 &&
    (statements.some((one) => /^(do|exec|execute|prepare)\b|\b(execute|dblink_exec)\b/.test(one)) ||
      text.includes("\\gexec"));
  const inner = runsText
    ? quoted.flatMap((token) =>
        sqlEffects(
          token
            .replace(/^(\$\w*\$|')|(\$\w{0,32}\$|')$/g, "")
            .replace(/\b(begin|then|loop|else)\b/gi, ";"),
          dialect,
          depth + 1,
        ),
      )
    : [];
  return [...statements.map(statementEffect), ...inner];
}

/** In lower case, with no comments, and one word for each quote. Strings are added to `quoted`. */
export function withoutText(
  text: string,
  dialect: keyof typeof TOKENS,
  quoted: string[] = [],
): string {
  const bare = text.replace(TOKENS[dialect], (token) => {
    if (/^["`]/.test(token)) return ` ${plain(token)} `;
    if (!/^['$]/.test(token)) return " ";
    quoted.push(token);
    return ` '${plain(token)}' `;
  });
  return bare.toLowerCase().replace(/\/\*!\d*|\*\//g, " ");
}

/** Quoted text as one word that is no keyword, and still differs from other text. */
function plain(token: string): string {
  return `_${token
    .slice(1, -1)
    .slice(0, 32)
    .replace(/\W/g, (sign) => sign.charCodeAt(0).toString(16))}`;
}

function statementEffect(whole: string): Effect {
  const statement = whole.replace(
    /^explain (analy[sz]e |\([^)]*analy[sz]e[^)]*\) )(verbose )?|^begin (?=\w+ )/,
    "",
  );
  const on = (kind: Kind, signature = "none", rest: Partial<Effect> = {}): Effect =>
    effect(kind, signature, { target: RESOURCE, ...rest });
  if (isComputed(statement.slice(0, 1))) {
    return unknown("unknown_sql", "Its SQL is known only when it runs.");
  }
  if (/^(explain|show)\b/.test(statement)) return on("read");
  const danger = DANGERS.find(([pattern]) => pattern.test(statement.slice(0, 4096)));
  if (danger) return on(danger[1], danger[2], { why: danger[3] });
  const change = /(?:^|[()] ?)(delete|update) (?!set\b|\()|^alter table \S+ (delete) /.exec(
    statement,
  );
  if (change) {
    const isDelete = change[1] !== "update";
    if (!isNarrowed(statement.slice(change.index + 1))) {
      return on(isDelete ? "destroy" : "rewrite", isDelete ? "sql_delete_all" : "sql_update_all", {
        why: `It ${isDelete ? "deletes" : "changes"} every row of a table.`,
      });
    }
    return isDelete
      ? on("remove", "sql_delete", {
          blast_radius: "scoped",
          why: "It deletes the rows that match.",
        })
      : on("change");
  }
  const callsOnlyHarmless = [...statement.matchAll(/\b(\w+) ?\(/g)].every(([, name = ""]) =>
    among(HARMLESS_CALLS, name),
  );
  const isRead =
    /^(select|with|table|values|desc|describe|use|begin|commit|rollback|pragma [^=]*$)\b/.test(
      statement,
    ) && !/\b(into|insert|merge|for update)\b/.test(statement);
  return on(isRead && callsOnlyHarmless && !isComputed(statement) ? "read" : "change");
}

/** Whether it has a WHERE of its own that leaves some rows out. */
function isNarrowed(statement: string): boolean {
  let depth = 0;
  for (const { 0: token, index } of statement.matchAll(/[()]|\bwhere\b/g)) {
    depth += token === "(" ? 1 : token === ")" ? -1 : 0;
    if (depth < 0) return false;
    if (token !== "where" || depth > 0) continue;
    const condition = statement
      .slice(index + 5)
      .replace(/\) select\b.*| returning\b.*/, "")
      .replace(/[()]/g, " ");
    return !condition
      .split(" or ")
      .some((choice) =>
        choice
          .split(" and ")
          .every((test) =>
            /^(true|1|(\w+|'\w*') ?= ?\2|\S+ i?like '_25'|id ?(>=? ?(0|-1)|is not null)|1 ?(<>|!=|>) ?0)$/.test(
              test.replace(/\s+/g, " ").trim(),
            ),
          ),
      );
  }
  return false;
}
