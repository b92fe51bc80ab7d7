import type { AppliedRule, ApprovalRule, RuleFacts } from "@/lib/core/protocol/approval-rule";
import { numberAt, textAt, valueAt } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import {
  type Environment,
  environments,
  normaliseToken,
  knownEnvironment,
  knownVerb,
} from "@/lib/core/protocol/normalise";

/** Whether a condition holds. Null if that is not known. */
type Answer = boolean | null;

interface Reported {
  verb: string;
  environment: string;
  system: string | null;
  count: number | null;
  rule: string;
}

export interface GateScope {
  environment: string | null;
  workstation: boolean;
}

/**
 * Every rule that may be about this action. An unknown value matches, so that leaving one out
 * sidesteps nothing.
 */
export function matchRules(rules: ApprovalRule[], gate: string, facts: RuleFacts): AppliedRule[] {
  const verbs = [
    facts.verb,
    ...(facts.other_verb === undefined ? [] : [facts.other_verb]),
    ...(facts.more_verbs ?? []),
  ];
  return rules.flatMap(({ match, ...demands }) => {
    const byVerb = verbs.map((verb) => among(match.verb, verb));
    const answers = [
      among(match.gate, gate),
      among(match.environment, facts.environment),
      anyHolds(byVerb),
      matchesSystem(match.system, facts.system),
      matchesPolicyRules(match.rule, facts.rules),
      reaches(match.min_count, facts.count),
    ];
    if (answers.includes(false)) return [];
    // A token may approve only under a rule that covers every verb and every policy rule. Otherwise
    // a caller could trip a mild policy rule as well, and so let a token approve a grave one.
    const coversAll =
      facts.rules.every((rule) => isNamed(match.rule, rule)) && !byVerb.includes(false);
    const allow_api_token = demands.allow_api_token && coversAll;
    // The same goes for chat. A rule that lacks the field must go on lacking it.
    const chat = demands.allow_chat ? { allow_chat: coversAll } : {};
    return [{ ...demands, ...chat, allow_api_token, certain: !answers.includes(null) }];
  });
}

/**
 * The envelope's own words come first: a gate's engine fills the record with its guess at one that
 * it does not know.
 */
export function factsOf(
  reported: Reported,
  envelope: ExactObject | null,
  gate: GateScope,
): RuleFacts {
  const count = envelope && numberAt(envelope, "magnitude", "count");
  const environment =
    (envelope && textAt(envelope, "target", "environment")) ?? reported.environment;
  return {
    environment: pinnedEnvironment(
      knownEnvironment(environment),
      gate,
      envelope !== null && valueAt(envelope, "context", "confined") === true,
    ),
    verb: knownVerb((envelope && textAt(envelope, "action", "verb")) ?? reported.verb),
    system:
      normaliseToken(
        reported.system || (envelope && textAt(envelope, "action", "namespace")) || "",
      ) || null,
    rules: [normaliseToken(reported.rule)].filter((rule) => rule !== ""),
    count:
      reported.count ??
      (count !== null && Number.isSafeInteger(count) && count >= 0 ? count : null),
  };
}

/** A gate's own environment is a floor that no claim lowers. */
export function pinnedEnvironment(
  claimed: Environment | null,
  gate: GateScope,
  isConfined: boolean,
): Environment | null {
  if (gate.workstation) return isConfined ? "dev" : "production";
  const pinned = gate.environment === null ? null : knownEnvironment(gate.environment);
  if (pinned === null || pinned === "production") return pinned ?? claimed;
  if (claimed === null) return null;
  return environments.indexOf(claimed) > environments.indexOf(pinned) ? claimed : pinned;
}

/**
 * A name with other characters may only look like the one in a rule, so it cannot be known to
 * differ.
 */
function isPlain(name: string | null): boolean {
  return name !== null && /^[ -~]*$/.test(name);
}

/** An empty list stands for any value. */
function among(values: string[], value: string | null): Answer {
  if (values.length === 0) return true;
  return value === null ? null : values.includes(value);
}

function anyHolds(answers: Answer[]): Answer {
  if (answers.includes(true)) return true;
  return answers.includes(null) ? null : false;
}

function matchesSystem(wanted: string[], system: string | null): Answer {
  if (among(wanted, system)) return true;
  return isPlain(system) ? false : null;
}

function matchesPolicyRules(wanted: string[], rules: string[]): Answer {
  if (wanted.length === 0 || rules.some((rule) => isNamed(wanted, rule))) return true;
  return rules.length > 0 && rules.every(isPlain) ? false : null;
}

function reaches(least: number | null, count: number | null): Answer {
  if (least === null) return true;
  return count === null ? null : count >= least;
}

function isNamed(wanted: string[], rule: string): boolean {
  return wanted.length === 0 || wanted.some((name) => isSameRule(name, rule));
}

/** A rule's id may be written with or without its pack, as in `reeflex.policy/`. */
export function isSameRule(one: string, other: string): boolean {
  return one === other || one.endsWith(`/${other}`) || other.endsWith(`/${one}`);
}
