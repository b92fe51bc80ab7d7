// The concrete names in a model's sentence. It has seen no file and run nothing, so each is an
// invention unless the log backs it.

export type NameKind = "command" | "file" | "address" | "package" | "table" | "name";

export interface Name {
  kind: NameKind;
  start: number;
  end: number;
}

const INSTALL = String.raw`(?:npm|pnpm|yarn|bun|pip3?|pipx|poetry|uv|conda|cargo|gem|composer|brew|apt(?:-get)?|yum|dnf|apk|go)\s+(?:install|add|i|get|require|uninstall|remove|upgrade)`;
const PROGRAMS =
  "npm|npx|pnpm|yarn|pip3?|pipx|poetry|conda|cargo|composer|brew|apt-get|apt|yum|git|gh|docker|kubectl|helm|terraform|ansible|psql|mysql|sqlite3|pg_dump|mongosh|redis-cli|prisma|alembic|flyway|knex|rails|rake|django-admin|" +
  "python3?|pytest|jest|vitest|mocha|eslint|tsc|mvn|gradle|dotnet|curl|wget|ssh|scp|rsync|sudo|systemctl|chmod|chown|rm|mv|cp|ls|grep|rg|sed|awk|mkdir|gcloud|aws";
/** These are English words too, and count only before an argument that is not. */
const PLAIN_PROGRAMS = "cat|find|make|node|go|bash|sh|touch|head|tail|echo";
const PLAIN_WORDS =
  "a|an|the|and|or|but|to|in|on|at|of|for|from|with|by|as|so|that|which|then|if|when|is|are|was|were|would|will|should|could|may|might|can|has|have|had|it|its|this|these|each|every|any|all|no|not|new|existing|relevant|required|necessary|needed|proposed|affected|same|before|after|successfully|again|first|now";
const ARGUMENT = String.raw`(?!(?:${PLAIN_WORDS})\b(?![-./])|[a-z]+(?:ed|ly)\b(?![-./]))[\w@./~$*=:+-]*[\w/*]`;
const ODD_ARGUMENT = String.raw`(?:--?[a-z][\w=-]*|[\w~.-]*[./][\w./-]*[\w/]|test\b|build\b)`;
const NAMED = String.raw`(?!(?:${PLAIN_WORDS}|database|target|third-party|external|additional|requested|specified|one|another|some|which|what)\b)[\w@][\w@/.-]*(?<!\.)`;
const EXTENSIONS =
  "[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|swift|c|h|cpp|sh|sql|prisma|json|ya?ml|toml|ini|cfg|conf|xml|html|s?css|vue|md|txt|csv|log|lock|env|tf|pem|key|db|sqlite|gradle|properties|ipynb";

/** Earlier ones win where they overlap. Where there is a group, only that is the name. */
const FINDERS: [NameKind, RegExp][] = [
  ["command", /```[^]*?(?:```|$)/dg],
  ["command", /`[^`\n]*\s[^`\n]*`/dg],
  ["address", /`?\b[a-z][a-z+]{1,12}:\/\/[^\s)`"']*[\w/]`?/dgi],
  [
    "command",
    /\b(?:SELECT\s[^.;\n]{1,200}?\sFROM|(?:ALTER|CREATE|DROP|TRUNCATE)\s+(?:UNIQUE\s+)?(?:TABLE|INDEX|DATABASE|SCHEMA|VIEW)|INSERT\s+INTO|DELETE\s+FROM|UPDATE\s+\S+\s+SET)\b(?:[^.;\n]|\.(?=\w))*;?/dg,
  ],
  ["command", new RegExp(String.raw`\b${INSTALL}(?:\s+${ARGUMENT}){1,8}`, "dgi")],
  [
    "command",
    new RegExp(
      String.raw`(?<![\w./-])(?:(?:${PROGRAMS})(?: +${ARGUMENT}){1,8}|(?:${PLAIN_PROGRAMS}) +${ODD_ARGUMENT}(?: +${ARGUMENT}){0,8}|pytest|jest|vitest|psql|kubectl)(?![\w-])`,
      "dg",
    ),
  ],
  [
    "package",
    /`?(?<![\w.@/-])(?:@[\w.-]+\/[\w.-]*\w(?:@[\w.^~-]*\w)?|[\w.-]+(?:@|==|>=|~=)[\^~]?\d[\w.-]*(?<!\.))`?/dg,
  ],
  [
    "file",
    new RegExp(
      String.raw`\x60?(?<![\w./\\~-])(?!and\/or|[a-z]\/[a-z]\b|CI\/CD|read\/write|(?:Node|Next|Vue)\.js|\d+\/\d)(?:(?:[a-z]:\\|[\w.~-]*\/(?=[\w.]))[\w./\\[\]-]*[\w/\]]|[\w.-]*\.(?:${EXTENSIONS})\b|Dockerfile|Makefile|Gemfile|README)(?::\d+)*\x60?`,
      "dgi",
    ),
  ],
  [
    "package",
    new RegExp(
      String.raw`\b(?:install(?:s|ed|ing)?|(?:package|library|dependency)(?: named| called))\s+["']?(?!packages?\b|dependenc|librar|command|step)(${NAMED})`,
      "dgi",
    ),
  ],
  [
    "package",
    new RegExp(
      String.raw`(?<=\b(?:the|a|an|of|add|adds|added) )["'\x60]?${NAMED}["'\x60]? (?:package|library|gem|crate)\b`,
      "dgi",
    ),
  ],
  [
    "table",
    new RegExp(
      String.raw`(?<![\w-])(?:(?<=\b(?:the|a|an|new|existing|in|to|on|from) )["'\x60]?${NAMED}["'\x60]? (?:table|column|index|collection|schema)\b|(?:table|column|index|collection|schema) (?:named |called )?["'\x60][\w.]+["'\x60]|(?:table|column|index|collection) (?:named |called )[\w.]*\w|(?<=\b(?:added|created|dropped|altered|add|create|drop|alter|to|on|in|from) )(?:table|column) ${NAMED})`,
      "dgi",
    ),
  ],
  ["name", /`[^`\n]+`/dg],
  [
    "name",
    new RegExp(
      String.raw`(?<![\w.])(?!(?:inspect_files|draft_patch|review_command|finish_task|PLAN_READY|NEEDS_REVIEW|JavaScript|TypeScript|GitHub|GitLab|PostgreSQL|MySQL|iOS|macOS)\b)(?:\w+\.)*(?:[A-Za-z\d]+(?:_[A-Za-z\d]+)+|[A-Za-z][a-z\d]+(?:[A-Z][a-z\d]*)+|\w+(?=\(\)))(?:\(\))?`,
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
