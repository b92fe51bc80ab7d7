// The names that the engine and its clients share. It has no schemas, so that the client can bundle
// it.

/** Each is listed mildest first. */
export const axisValues = {
  reversibility: ["reversible", "recoverable", "irreversible"],
  blast_radius: ["single", "scoped", "broad", "systemic"],
  externality: ["internal", "outbound", "physical"],
} as const;

export const effects = ["allow", "hold", "deny"] as const;

/**
 * The rules that the engine brings with it. Those of an admin's own are named by `customRuleId`.
 */
export const RULES = {
  frozen: "reeflex.policy/frozen",
  requested: "holdpoint.policy/requested",
  deniedBefore: "holdpoint.policy/denied_before",
  anotherRoute: "holdpoint.policy/another_route",
  unclassified: "reeflex.policy/unclassified_action",
  systemic: "reeflex.policy/irreversible_systemic_prod",
  broad: "reeflex.policy/irreversible_broad_prod",
  deletions: "reeflex.policy/session_delete_budget",
  cumulative: "reeflex.policy/cumulative_budget",
  gateMoney: "holdpoint.policy/gate_money_budget",
  protectedPath: "reeflex.policy/irreversible_protected_asset_prod",
  authority: "reeflex.policy/authority_change_prod",
  read: "reeflex.policy/read_only_internal",
  otherwise: "reeflex.policy/default_allow",
  resubmission: "reeflex.policy/approved_resubmission",
  validation: "reeflex.core/hold_validation",
  observed: "holdpoint.policy/observed",
  granted: "holdpoint.policy/granted",
} as const;

/**
 * The system that `connect` names in its test decision, which does not show that the agent itself
 * has called.
 */
export const TEST_NAMESPACE = "holdpoint-connect";

/** How many times a session's money a whole gate may move, unless its policy says otherwise. */
export const USUAL_GATE_MONEY_MULTIPLE = 5;

/** The branches that a policy protects, unless it says otherwise. */
export const USUAL_PROTECTED_BRANCHES = [
  "main",
  "master",
  "trunk",
  "develop",
  "staging",
  "prod",
  "production",
  "stable",
  "release",
  "release/*",
  "release-*",
  "releases/*",
];

/** The built-in tool that a policy means by each `like_…`. */
export const TOOL_LIKENESSES = {
  like_bash: "Bash",
  like_read: "Read",
  like_write: "Write",
  like_edit: "Edit",
  like_webfetch: "WebFetch",
} as const;

/** What a policy can say that a tool is. */
export const toolKinds = [
  "only_reads",
  "changes",
  "sends",
  "destroys",
  ...(Object.keys(TOOL_LIKENESSES) as (keyof typeof TOOL_LIKENESSES)[]),
] as const;

export type ToolKind = (typeof toolKinds)[number];

/**
 * Stands for an amount that could not be read. It is far past every limit that a policy can set.
 */
export const BOUNDLESS = 1e15;

export function customRuleId({ id }: { id: string }): string {
  return `custom/${id}`;
}

export function isCustomRule(rule: string): boolean {
  return rule.startsWith("custom/");
}

/** Approving a hold that passed a budget gives its session a fresh allowance. */
export function passesBudget(matched: string[]): boolean {
  return matched.includes(RULES.deletions) || matched.includes(RULES.cumulative);
}

/** The namespace of a bare tool call that names no kind of agent. */
export const UNNAMED_AGENT = "agent";
