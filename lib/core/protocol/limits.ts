export const limits = {
  batchRecords: 1000,
  batchBytes: 4 * 1024 * 1024,
  /** Every body that is not a gate's batch. */
  bodyBytes: 128 * 1024,
  idCharacters: 256,
  /** Rules, systems, agents and other names that a gate sends. */
  labelCharacters: 1024,
  /** The name that a person gives a gate or a token. */
  nameCharacters: 200,
  reasonCharacters: 8192,
  envelopeBytes: 1024 * 1024,
  envelopeDepth: 32,
  /** In each list of a hold's `impact`, and in each of its texts. */
  impactItems: 10,
  impactCharacters: 300,
  clockSkewSeconds: 300,
  waitSeconds: 30,
  pageSize: 1000,
  approvalRules: 200,
  /** Teams, channels or values in one list of a rule. */
  ruleValues: 100,
  policyRules: 100,
  /** Protected paths, protected branches, authority words or tools. */
  policyValues: 1000,
  /** Holds that one decision may cover. */
  setSize: 100,
  grantMinutes: 480,
  grantUses: { usual: 100, max: 1000 },
  /** A grant may move this many times what its held action would. */
  grantMoneyMultiple: 5,
  /** Live grants of one session. */
  sessionGrants: 50,
  /** For how long a repeated write is given its first answer. */
  repeatMinutes: 15,
  taskCharacters: 20_000,
  /** In each of the task gate's two lists. */
  taskPhrases: 200,
  apiTokenDays: 366,
  passwordCharacters: { min: 12, max: 1024 },
} as const;
