// The language of the tables. A rule is a list of patterns with commas between them, and a pattern
// is a list of terms:
//
//   volume rm|prune   operands, in order from the first; `|` gives choices, and `*` is a wildcard
//   ...               any operands
//   $                 no more operands
//   ?                 an operand that is known only when the command runs
//   -f|--force        a flag, anywhere; `--replicas=0` asks for its value too
//   !--cached         no such flag
//   *                 alone, it matches every call
import type { Kind } from "../effect";
import { hasPlaceholder } from "../placeholders";
import { matchesWildcard } from "../paths/wildcard";
import type { Handler } from "../shell/call";
import type { Options } from "../shell/options";

/**
 * In the order in which they are tried. `routine` comes first, for the exceptions to the grave
 * ones.
 */
const ORDER = [
  "routine",
  "wipe",
  "destroy",
  "rewrite",
  "disrupt",
  "grant",
  "publish",
  "leak",
  "pay",
  "unknown",
  "reveal",
  "read",
  "query",
  "send",
  "fetch",
  "change",
  "local",
] as const;

/**
 * Beside the kinds of effect: `reveal` prints a secret, and `local` works on the project's own
 * files.
 */
export type Category = (typeof ORDER)[number];

export type Rules = Partial<Record<Category, string>> & {
  /** The flags that take a value. */
  valueFlags?: string;
  /** Flags that make it a rehearsal, beside `--dry-run`. */
  dryRunFlags?: string;
  /** It acts on a service elsewhere. */
  isHosted?: boolean;
  /** Looks at the call first, and answers with nothing to leave it to the rules. */
  precheck?: Handler;
};

/** The keys are the names of programs, with a space between each. */
export type ProgramTable = Record<string, Rules | Handler>;

export function categoryOf(rules: Rules, options: Options): Category | undefined {
  return ORDER.find((category) =>
    matchesRule(rules[category] ?? "", options, isGraveCategory(category)),
  );
}

export function isGraveCategory(
  category: Category,
): category is Exclude<Category & Kind, "read" | "query" | "send" | "fetch" | "change"> {
  return category !== "routine" && ORDER.indexOf(category) < ORDER.indexOf("reveal");
}

/** A wary match also looks past what may be the value of an unknown flag. */
export function matchesRule(rule: string, options: Options, isWary = true): boolean {
  return rule.split(",").some((pattern) => {
    const terms = pattern.trim().split(/\s+/);
    if (terms[0] === "") return false;
    if (terms.length === 1 && terms[0] === "*") return true;
    const isFlag = (term: string): boolean => /^!?-/.test(term);
    return (
      terms
        .filter(isFlag)
        .every((term) => hasFlag(term.replace(/^!/, ""), options) !== term.startsWith("!")) &&
      matchesOperands(
        terms.filter((term) => !isFlag(term)),
        options,
        isWary,
      )
    );
  });
}

function hasFlag(term: string, { flags }: Options): boolean {
  return term.split("|").some((choice) => {
    const [wanted = "", value] = choice.split("=");
    return flags.some(
      ([name, given]) =>
        matchesWildcard(wanted, name) &&
        (value === undefined
          ? given !== "false"
          : matchesWildcard(value, given?.toLowerCase() ?? "")),
    );
  });
}

function matchesOperands(
  terms: string[],
  { operands, mayBeValue }: Options,
  isWary: boolean,
): boolean {
  let starts = [0];
  for (const term of terms) {
    const reached = new Set(starts);
    for (const at of reached) {
      if (at < operands.length && (term === "..." || (isWary && mayBeValue[at] && term !== "$"))) {
        reached.add(at + 1);
      }
    }
    if (term === "...") starts = [...reached];
    else if (term === "$") starts = starts.filter((at) => at === operands.length);
    else starts = [...reached].filter((at) => fits(term, operands[at])).map((at) => at + 1);
    if (starts.length === 0) return false;
  }
  return true;
}

function fits(term: string, operand: string | undefined): boolean {
  if (operand === undefined) return false;
  return term
    .split("|")
    .some((choice) =>
      choice === "?"
        ? operand.length === 1 && hasPlaceholder(operand)
        : matchesWildcard(choice, operand.toLowerCase()),
    );
}
