// One spelling for each verb and environment, so that no other spelling reads as something milder.

export const verbs = ["read", "create", "update", "delete", "execute", "transact", "emit"] as const;
export const environments = ["dev", "staging", "production"] as const;

export type Verb = (typeof verbs)[number];
export type Environment = (typeof environments)[number];

export const ENVIRONMENT_SPELLINGS: Record<Environment, string[]> = {
  dev: ["dev", "development", "test"],
  staging: ["staging", "stage", "stg"],
  production: ["production", "prod", "prd", "live"],
};

const DELETING_WORDS = new Set([
  "delete",
  "remove",
  "drop",
  "truncate",
  "purge",
  "destroy",
  "erase",
  "wipe",
]);

export function normaliseToken(token: string): string {
  return withoutControls(token).trim().toLowerCase();
}

export function knownEnvironment(token: string): Environment | null {
  const normalised = normaliseToken(token);
  return (
    environments.find((environment) => ENVIRONMENT_SPELLINGS[environment].includes(normalised)) ??
    null
  );
}

export function knownVerb(token: string): Verb | null {
  const exact = verbs.find((verb) => verb === token);
  if (exact) return exact;
  if (wordsOf(token).some((word) => DELETING_WORDS.has(word))) return "delete";
  const normalised = normaliseToken(token);
  return verbs.find((verb) => verb === normalised) ?? null;
}

/**
 * Split at punctuation, and again at camelCase. Both readings count, so that odd capitals cannot
 * cut a word in two.
 */
export function wordsOf(token: string): string[] {
  const camelSplit = withoutControls(token).replace(
    /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu,
    " ",
  );
  return `${normaliseToken(token)} ${camelSplit.toLowerCase()}`.split(/[^\p{L}\p{N}]+/u);
}

/** The verb that an engine records for an envelope's own word. */
export function engineVerb(token: string, reversibility: string | null): Verb {
  const undoable =
    reversibility !== null && ["reversible", "recoverable"].includes(normaliseToken(reversibility));
  return knownVerb(token) ?? (undoable ? "update" : "delete");
}

function withoutControls(token: string): string {
  return /^[ -~]*$/.test(token) ? token : token.normalize("NFKC").replace(/[\p{Cc}\p{Cf}]/gu, "");
}
