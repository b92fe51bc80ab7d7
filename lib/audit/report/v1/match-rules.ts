// Which approval rules release 1 gave a hold.
import {
  type AppliedRule,
  type ApprovalRule,
  type Environment,
  environments,
  type RuleFacts,
} from "./entry-parts";

const SPELLINGS: Record<Environment, string[]> = {
  dev: ["dev", "development", "test"],
  staging: ["staging", "stage", "stg"],
  production: ["production", "prod", "prd", "live"],
};

export interface GateScope {
  environment: string | null;
  workstation: boolean;
}

/**
 * Every rule that may be about this action. An unknown value matches, so that leaving one out
 * sidesteps nothing.
 */
export function matchRules(rules: ApprovalRule[], gate: string, facts: RuleFacts): AppliedRule[] {
  return rules.flatMap(({ match, ...demands }) => {
    const isNamed = (rule: string): boolean =>
      match.rule.length === 0 || match.rule.some((name) => isSameRule(name, rule));
    const tests = [
      among(match.gate, gate),
      among(match.environment, facts.environment),
      among(match.verb, facts.verb),
      among(match.system, facts.system) || (isPlain(facts.system) ? false : null),
      match.rule.length === 0 ||
        facts.rules.some(isNamed) ||
        (facts.rules.length > 0 && facts.rules.every(isPlain) ? false : null),
      match.min_count === null || (facts.count === null ? null : facts.count >= match.min_count),
    ];
    // Otherwise a caller could trip a mild policy rule as well, and so let a token approve a grave
    // one.
    const namesAll = facts.rules.every(isNamed);
    const allow_api_token = demands.allow_api_token && namesAll;
    return tests.includes(false)
      ? []
      : [{ ...demands, allow_api_token, certain: !tests.includes(null) }];
  });
}

/** A gate's own environment is a floor that no claim lowers. */
export function permitsEnvironment(gate: GateScope, environment: Environment | null): boolean {
  if (gate.workstation) return environment === "dev" || environment === "production";
  const floor = gate.environment === null ? undefined : knownEnvironment(gate.environment);
  if (floor === undefined) return true;
  if (environment === null) return floor !== "production";
  return environments.indexOf(environment) >= environments.indexOf(floor);
}

function knownEnvironment(name: string): Environment | undefined {
  const visible = name.normalize("NFKC").replace(/[\p{Cc}\p{Cf}]/gu, "");
  const spelling = visible.trim().toLowerCase();
  return environments.find((environment) => SPELLINGS[environment].includes(spelling));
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
