// What a person sends to decide or comment on holds, and what they get back.
import { z } from "zod";
import { typedText } from "./fields";
import { grantItem, grantWish, grantWishInSet } from "./grants-api";
import { holdItem } from "./inbox-api";
import { limits } from "./limits";
import { passkeyAssertion } from "./passkey-proof";

const text = z.string();

const decided = {
  decision: z
    .enum(["approve", "deny"])
    .describe("One denial ends a hold. An approval is a vote, and its rules may want more."),
  reason: typedText(limits.reasonCharacters).describe(
    "Why. It stays in the log, and the gate or agent can read it.",
  ),
};
const passkey = z
  .strictObject({
    ...passkeyAssertion.shape,
    nonce: text.describe("The `nonce` that came with the challenge."),
  })
  .optional()
  .describe(
    "A passkey's signature of this decision, made within 10 minutes of getting its challenge.",
  );

const ABOUT_GRANT =
  "With an approval, also allows the same for a while. With a quorum, every approver must give " +
  "it. If it cannot be given, nothing is decided.";
const givenGrant = grantItem.nullable().describe("The grant that this decision gave rise to.");

export const decidedHold = holdItem.extend({ grant: givenGrant });

export const decisionBody = z.strictObject({
  ...decided,
  grant: grantWish.optional().describe(ABOUT_GRANT),
  digest: text.describe("The hold's `digest`, as you read it. Any other gets 409."),
  passkey,
  stop_session: z
    .boolean()
    .optional()
    .describe("With a denial of a hold that the engine opened, also stops its agent's session."),
});

export const setDecisionBody = z.strictObject({
  ...decided,
  grant: grantWishInSet.optional().describe(ABOUT_GRANT),
  holds: z
    .array(
      z.strictObject({ id: text, digest: text.describe("The hold's `digest`, as you read it.") }),
    )
    .min(1)
    .max(limits.setSize)
    .refine((holds) => new Set(holds.map(({ id }) => id)).size === holds.length, {
      error: "must not name a hold twice",
    })
    .describe("The holds to decide, each once."),
  passkey,
  stop_session: z
    .boolean()
    .optional()
    .describe("With a denial, also stops the sessions of the holds that the engine opened."),
});

export const setOutcome = z.object({
  grant: givenGrant,
  items: z.array(
    z.object({
      id: text,
      hold: holdItem.nullable().describe("The hold as it now stands, or null if it was refused."),
      refusal: z
        .object({
          code: text.describe("A stable code, as in any refusal."),
          detail: text.describe("A sentence that names the cause."),
        })
        .nullable()
        .describe("Why nothing was recorded for this hold."),
    }),
  ),
});

export const challengeBody = z.strictObject({
  ...decided,
  grant: grantWishInSet.optional().describe("The very `grant` that the decision will have."),
  digests: z
    .array(text)
    .min(1)
    .max(limits.setSize)
    .describe("The `digest` of each hold that the decision covers."),
});
export const decisionChallenge = z.object({
  nonce: text.describe("Send it back in the decision's `passkey`."),
  challenge: text.describe("What the passkey signs, in base64url."),
  rp_id: text.describe("WebAuthn's relying party id."),
  credentials: z.array(text).describe("The credential ids of the caller's passkeys."),
});

export const commentBody = z.strictObject({
  comment: typedText(limits.reasonCharacters).describe("The comment's text."),
});

export const recentReasons = z.object({
  approve: z.array(text).describe("Your latest reasons for approving."),
  deny: z.array(text).describe("Your latest reasons for denying."),
});

export type DecidedHold = z.infer<typeof decidedHold>;
export type DecisionBody = z.infer<typeof decisionBody>;
export type RecentReasons = z.infer<typeof recentReasons>;
export type SetDecisionBody = z.infer<typeof setDecisionBody>;
export type SetOutcome = z.infer<typeof setOutcome>;
export type ChallengeBody = z.infer<typeof challengeBody>;
export type DecisionChallenge = z.infer<typeof decisionChallenge>;
