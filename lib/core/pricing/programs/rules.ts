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
//
// A long rule may go on to a new line after a comma or a `|`.
import type { Kind } from "../effect";
import { hasPlaceholder } from "../placeholders";
import { matchesWildcard } from "../paths/wildcard";
import type { Handler } from "../shell/call";
import type { Options } from "../shell/options";

/** The categories that cannot be undone and reach widely. Each is also a kind of effect. */
const GRAVE = [
  "wipe",
  "destroy",
  "rewrite",
  "disrupt",
  "grant",
  "publish",
  "leak",
  "pay",
  "unknown",
] as const satisfies Kind[];
const MILD = ["reveal", "read", "query", "send", "fetch", "change", "local"] as const;
/** A call belongs to the first category whose rule it matches. */
const ORDER = ["routine", ...GRAVE, ...MILD] as const;

/**
 * What a rule says of the calls that it matches. Most are kinds of effect. Of the others, `routine`
 * lists exceptions to the grave rules, `reveal` prints a secret, and `local` works on the project's
 * own files.
 */
export type Category = (typeof ORDER)[number];

/** How one program is priced: a rule for each category that it has calls in. */
export type Rules = Partial<Record<Category, string>> & {
  /** The flags that take a value. */
  valueFlags?: string;
  /** Flags that make the call a dry run, beside `--dry-run`. */
  dryRunFlags?: string;
  /** Whether the program acts on a service elsewhere. */
  isHosted?: boolean;
  /** Runs before the rules. If it returns any effects, they are the price. */
  precheck?: Handler;
};

/** Each key is a word list of the programs' names. */
export type ProgramTable = Record<string, Rules | Handler>;

export function categoryOf(rules: Rules, options: Options): Category | undefined {
  return ORDER.find((category) =>
    matchesRule(rules[category] ?? "", options, isGraveCategory(category)),
  );
}

export function isGraveCategory(category: Category): category is (typeof GRAVE)[number] {
  return GRAVE.some((grave) => grave === category);
}

/** A wary match also looks past what may be the value of an unknown flag. */
export function matchesRule(rule: string, options: Options, isWary = true): boolean {
  return patternsOf(rule).some((pattern) => matchesPattern(pattern, options, isWary));
}

interface Pattern {
  flags: string[];
  operands: string[];
}

/** Rules come only from the tables, so this stays small. The portal prices every command. */
const parsedRules = new Map<string, Pattern[]>();

function patternsOf(rule: string): Pattern[] {
  const patterns = parsedRules.get(rule) ?? rule.split(",").flatMap(parsePattern);
  parsedRules.set(rule, patterns);
  return patterns;
}

/** Returns nothing for an empty text. A lone `*` has no terms, and so matches any call. */
function parsePattern(text: string): Pattern[] {
  const terms = text.trim().replace(/\|\s+/g, "|").split(/\s+/);
  if (terms[0] === "") return [];
  if (terms.length === 1 && terms[0] === "*") return [{ flags: [], operands: [] }];
  const isFlag = (term: string): boolean => /^!?-/.test(term);
  return [{ flags: terms.filter(isFlag), operands: terms.filter((term) => !isFlag(term)) }];
}

function matchesPattern({ flags, operands }: Pattern, options: Options, isWary: boolean): boolean {
  const holds = (term: string): boolean =>
    term.startsWith("!") ? !hasFlag(term.slice(1), options) : hasFlag(term, options);
  return matchesOperands(operands, options, isWary) && flags.every(holds);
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
  // Every position among the operands at which the next term could start.
  let starts = [0];
  for (const term of terms) {
    const reached = new Set(starts);
    // A set's loop also visits what is added on the way, so several operands can be skipped.
    for (const at of reached) {
      const isSkippable = term === "..." || (isWary && mayBeValue[at] && term !== "$");
      if (isSkippable && at < operands.length) reached.add(at + 1);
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
