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
  const verbs = facts.other_verb === undefined ? [facts.verb] : [facts.verb, facts.other_verb];
  verbs.push(...(facts.more_verbs ?? []));
  return rules.flatMap(({ match, ...demands }) => {
    const byVerb = verbs.map((verb) => among(match.verb, verb));
    const isNamed = (rule: string): boolean =>
      match.rule.length === 0 || match.rule.some((name) => isSameRule(name, rule));
    const tests = [
      among(match.gate, gate),
      among(match.environment, facts.environment),
      byVerb.includes(true) || (byVerb.includes(null) ? null : false),
      among(match.system, facts.system) || (isPlain(facts.system) ? false : null),
      match.rule.length === 0 ||
        facts.rules.some(isNamed) ||
        (facts.rules.length > 0 && facts.rules.every(isPlain) ? false : null),
      match.min_count === null || (facts.count === null ? null : facts.count >= match.min_count),
    ];
    // Otherwise a caller could trip a mild policy rule as well, and so let a token approve a grave
    // one.
    const namesAll = facts.rules.every(isNamed) && !byVerb.includes(false);
    const allow_api_token = demands.allow_api_token && namesAll;
    return tests.includes(false)
      ? []
      : [{ ...demands, allow_api_token, certain: !tests.includes(null) }];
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
  return (
    claimed && (environments.indexOf(claimed) > environments.indexOf(pinned) ? claimed : pinned)
  );
}

/**
 * A name with other characters may only look like the one in a rule, so it cannot be known to
 * differ.
 */
function isPlain(name: string | null): boolean {
  return name !== null && /^[ -~]*$/.test(name);
}

/** Null when the answer is not known. */
function among(values: string[], value: string | null): boolean | null {
  return values.length === 0 || (value === null ? null : values.includes(value));
}

/** A rule's id may be written with or without its pack, as in `reeflex.policy/`. */
function isSameRule(one: string, other: string): boolean {
  return one === other || one.endsWith(`/${other}`) || other.endsWith(`/${one}`);
}
