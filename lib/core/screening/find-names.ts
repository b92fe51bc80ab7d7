// The concrete names in a model's sentence. It has seen no file and run nothing, so each is an
// invention unless the log backs it.

export type NameKind = "command" | "file" | "address" | "package" | "table" | "name";

export interface Name {
  kind: NameKind;
  start: number;
  end: number;
}

/** The alternatives of a pattern, from words with white space between them. */
function choices(words: string): string {
  return words.trim().split(/\s+/).join("|");
}

const INSTALLERS = choices(`
  npm pnpm yarn bun pip3? pipx poetry uv conda cargo gem composer brew apt(?:-get)? yum dnf apk go`);
const INSTALL = String.raw`(?:${INSTALLERS})\s+(?:install|add|i|get|require|uninstall|remove|upgrade)`;
const PROGRAMS = choices(`
  npm npx pnpm yarn pip3? pipx poetry conda cargo composer brew apt-get apt yum git gh docker
  kubectl helm terraform ansible psql mysql sqlite3 pg_dump mongosh redis-cli prisma alembic flyway
  knex rails rake django-admin python3? pytest jest vitest mocha eslint tsc mvn gradle dotnet curl
  wget ssh scp rsync sudo systemctl chmod chown rm mv cp ls grep rg sed awk mkdir gcloud aws`);
/** These are English words too, and count only before an argument that is not. */
const PLAIN_PROGRAMS = choices("cat find make node go bash sh touch head tail echo");
const PLAIN_WORDS = choices(`
  a an the and or but to in on at of for from with by as so that which then if when is are was were
  would will should could may might can has have had it its this these each every any all no not new
  existing relevant required necessary needed proposed affected same before after successfully again
  first now`);
const VAGUE_WORDS = choices(`
  database target third-party external additional requested specified one another some which what`);
const EXTENSIONS = choices(`
  [cm]?[jt]sx? py rb go rs java kt cs php swift c h cpp sh sql prisma json ya?ml toml ini cfg conf
  xml html s?css vue md txt csv log lock env tf pem key db sqlite gradle properties ipynb`);
/** The plan's own words, and products whose names are spelled like identifiers. */
const WELL_KNOWN = choices(`
  inspect_files draft_patch review_command finish_task PLAN_READY NEEDS_REVIEW
  JavaScript TypeScript GitHub GitLab PostgreSQL MySQL iOS macOS`);

const QUOTE = "[\"'`]";
const ARGUMENT = String.raw`(?!(?:${PLAIN_WORDS})\b(?![-./])|[a-z]+(?:ed|ly)\b(?![-./]))[\w@./~$*=:+-]*[\w/*]`;
const ODD_ARGUMENT = String.raw`(?:--?[a-z][\w=-]*|[\w~.-]*[./][\w./-]*[\w/]|test\b|build\b)`;
const NAMED = String.raw`(?!(?:${PLAIN_WORDS}|${VAGUE_WORDS})\b)[\w@][\w@/.-]*(?<!\.)`;

const SQL_START = [
  String.raw`SELECT\s[^.;\n]{1,200}?\sFROM`,
  String.raw`(?:ALTER|CREATE|DROP|TRUNCATE)\s+(?:UNIQUE\s+)?(?:TABLE|INDEX|DATABASE|SCHEMA|VIEW)`,
  String.raw`INSERT\s+INTO|DELETE\s+FROM|UPDATE\s+\S+\s+SET`,
].join("|");
const COMMAND = [
  `(?:${PROGRAMS})(?: +${ARGUMENT}){1,8}`,
  `(?:${PLAIN_PROGRAMS}) +${ODD_ARGUMENT}(?: +${ARGUMENT}){0,8}`,
  "pytest|jest|vitest|psql|kubectl",
].join("|");
const SCOPED_OR_VERSIONED = [
  String.raw`@[\w.-]+\/[\w.-]*\w(?:@[\w.^~-]*\w)?`,
  String.raw`[\w.-]+(?:@|==|>=|~=)[\^~]?\d[\w.-]*(?<!\.)`,
].join("|");
const NO_FILE = String.raw`and\/or|[a-z]\/[a-z]\b|CI\/CD|read\/write|(?:Node|Next|Vue)\.js|\d+\/\d`;
const FILE = [
  String.raw`(?:[a-z]:\\|[\w.~-]*\/(?=[\w.]))[\w./\\[\]-]*[\w/\]]`,
  String.raw`[\w.-]*\.(?:${EXTENSIONS})\b`,
  "Dockerfile|Makefile|Gemfile|README",
].join("|");
const BEFORE_PACKAGE =
  String.raw`\b(?:install(?:s|ed|ing)?|(?:package|library|dependency)(?: named| called))\s+["']?` +
  String.raw`(?!packages?\b|dependenc|librar|command|step)`;
const PACKAGE_PHRASE =
  String.raw`(?<=\b(?:the|a|an|of|add|adds|added) )` +
  String.raw`${QUOTE}?${NAMED}${QUOTE}? (?:package|library|gem|crate)\b`;
const DATABASE_OBJECT = "(?:table|column|index|collection|schema)";
const BEFORE_TABLE = "added|created|dropped|altered|add|create|drop|alter|to|on|in|from";
const TABLE_PHRASE = [
  String.raw`(?<=\b(?:the|a|an|new|existing|in|to|on|from) )` +
    String.raw`${QUOTE}?${NAMED}${QUOTE}? ${DATABASE_OBJECT}\b`,
  String.raw`${DATABASE_OBJECT} (?:named |called )?${QUOTE}[\w.]+${QUOTE}`,
  String.raw`(?:table|column|index|collection) (?:named |called )[\w.]*\w`,
  String.raw`(?<=\b(?:${BEFORE_TABLE}) )(?:table|column) ${NAMED}`,
].join("|");
/** In snake case, in camel case, or before the brackets of a call. */
const IDENTIFIER = [
  String.raw`[A-Za-z\d]+(?:_[A-Za-z\d]+)+`,
  String.raw`[A-Za-z][a-z\d]+(?:[A-Z][a-z\d]*)+`,
  String.raw`\w+(?=\(\))`,
].join("|");

/** Earlier ones win where they overlap. Where there is a group, only that is the name. */
const FINDERS: [NameKind, RegExp][] = [
  ["command", /```[^]*?(?:```|$)/dg],
  ["command", /`[^`\n]*\s[^`\n]*`/dg],
  ["address", /`?\b[a-z][a-z+]{1,12}:\/\/[^\s)`"']*[\w/]`?/dgi],
  ["command", new RegExp(String.raw`\b(?:${SQL_START})\b(?:[^.;\n]|\.(?=\w))*;?`, "dg")],
  ["command", new RegExp(String.raw`\b${INSTALL}(?:\s+${ARGUMENT}){1,8}`, "dgi")],
  ["command", new RegExp(String.raw`(?<![\w./-])(?:${COMMAND})(?![\w-])`, "dg")],
  ["package", new RegExp(String.raw`\x60?(?<![\w.@/-])(?:${SCOPED_OR_VERSIONED})\x60?`, "dg")],
  [
    "file",
    new RegExp(String.raw`\x60?(?<![\w./\\~-])(?!${NO_FILE})(?:${FILE})(?::\d+)*\x60?`, "dgi"),
  ],
  ["package", new RegExp(`${BEFORE_PACKAGE}(${NAMED})`, "dgi")],
  ["package", new RegExp(PACKAGE_PHRASE, "dgi")],
  ["table", new RegExp(String.raw`(?<![\w-])(?:${TABLE_PHRASE})`, "dgi")],
  ["name", /`[^`\n]+`/dg],
  [
    "name",
    new RegExp(
      String.raw`(?<![\w.])(?!(?:${WELL_KNOWN})\b)(?:\w+\.)*(?:${IDENTIFIER})(?:\(\))?`,
      "dg",
    ),
  ],
];

/** Sorted and not overlapping. */
export function findNames(text: string): Name[] {
  const names: Name[] = [];
  let rest = text;
  for (const [kind, pattern] of FINDERS) {
    for (const { indices } of [...rest.matchAll(pattern)]) {
      const [start, end] = indices?.[1] ?? indices?.[0] ?? [0, 0];
      if (rest.slice(start, end).includes("\0")) continue;
      names.push({ kind, start, end });
      rest = rest.slice(0, start) + "\0".repeat(end - start) + rest.slice(end);
    }
  }
  return names.sort((a, b) => a.start - b.start);
}

const NEUTRAL_WORDS: Record<NameKind, string> = {
  command: "[a command]",
  file: "[a file]",
  address: "[an address]",
  package: "[a package]",
  table: "[a database object]",
  name: "[a name]",
};

export function withoutNames(text: string): string {
  return findNames(text).reduceRight(
    (rest, { kind, start, end }) =>
      rest.slice(0, start).replace(/\b(the|an?) $/i, "") + NEUTRAL_WORDS[kind] + rest.slice(end),
    text,
  );
}
