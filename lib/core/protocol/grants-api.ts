import { z } from "zod";
import { typedText } from "./fields";
import { grantEndCauses, grantMoney, grantTerms, reaches } from "./grant";
import { limits } from "./limits";
import { pageQuery } from "./lists";
import { resultFacts } from "./results-api";

export const grantStatuses = ["live", "expired", "used_up", "ended"] as const;

const text = z.string();
const reach = z
  .enum(reaches)
  .describe("This very call, this operation on this target, or any call of this tool.");
const sentence = text.describe("Its exact scope and bounds. The wording may change.");
const { money, scope_hash, uses } = grantTerms.shape;

export const grantWish = z.strictObject({
  minutes: z
    .int()
    .min(1)
    .max(limits.grantMinutes)
    .describe(`How long it lasts. For the whole session, send ${limits.grantMinutes}.`),
  reach: reach.optional().describe("One of the hold's `grant_offer`. By default, the first."),
  uses: z
    .int()
    .min(1)
    .max(limits.grantUses.max)
    .optional()
    .describe(`How many calls it covers at most. By default, ${limits.grantUses.usual}.`),
  scope_hash: text.optional().describe("The scope's hash, as you read it. Any other gets 409."),
});

export const grantWishInSet = grantWish.extend({
  hold: text.optional().describe("The id of the hold that it comes from, if there are several."),
});

const argumentsLine = text
  .nullable()
  .describe(
    "Its arguments in one short line, masked. Null for a command, after an erasure, and for " +
      "the older uses once the newer have 4 MiB of arguments. The wording may change.",
  );

export const offeredScope = z.object({
  reach,
  sentence,
  scope_hash,
  covered_holds: z
    .array(
      z.object({
        id: text,
        digest: text.describe("The hold's `digest`."),
        sentence: text.describe("Its action in plain words."),
        summary: text.nullable().describe("The start of its command or target, masked."),
        arguments: argumentsLine,
      }),
    )
    .describe("The other waiting holds that it would cover. Each needs an approval of its own."),
});

export const grantOffer = z.union([
  z.object({
    scopes: z.array(offeredScope).describe("The scopes that may be given, the default first."),
    uses: uses.describe("How many calls it covers, unless the decision says otherwise."),
    money,
    proposed: grantTerms
      .nullable()
      .describe("The narrowest terms that the earlier approvers gave. Null if there are none."),
  }),
  z.object({ refused: text.describe("Why no grant can come of this hold.") }),
]);

export const grantItem = z.object({
  id: text,
  status: z.enum(grantStatuses).describe("Only a `live` one covers anything."),
  reach,
  sentence,
  scope_hash,
  hold: text.describe("The id of the hold that it came from."),
  gate: z.object({ id: text, name: text }).describe("The gate that it is for."),
  session: text.describe("The agent's session that it is for."),
  requester: text.nullable().describe("The email of the member whose agent has it, if known."),
  given_by: z.array(text).describe("The emails of the members who gave it."),
  given_at: text.describe("When it was given."),
  given_index: z.int().describe("The log entry that gave it."),
  expires_at: text.describe("When it runs out."),
  uses,
  used: z.int().describe("How many calls it has covered."),
  money: grantMoney.nullable().describe("The money that it may move. Null for none."),
  ended: z
    .object({
      cause: z.enum(grantEndCauses).describe("What ended it."),
      words: text.describe("The same as a sentence, with who did it and why."),
      time: text.describe("When it was ended."),
      entry: z.int().describe("The log entry that ended it."),
    })
    .nullable()
    .describe("Set if it was ended before it ran out."),
  may_revoke: z.boolean().describe("Whether it is live, and the caller may revoke it."),
});

export const grantDetail = grantItem.extend({
  moved: z.number().describe("The money that its uses have moved."),
  calls: z
    .array(
      z.object({
        use: z.int().describe("Its number, from 1."),
        decision_id: text.describe("The id of the decision that allowed it."),
        log_index: z.int().describe("The log entry that records it."),
        time: text.describe("When it was allowed."),
        sentence: text.describe("The action in plain words."),
        summary: text.nullable().describe("The start of its command or target, masked."),
        arguments: argumentsLine,
        ...resultFacts,
      }),
    )
    .describe("Each of its uses, newest first."),
});

export const grantsQuery = z.object({
  ...pageQuery,
  status: z
    .enum(["live", "over", "all"])
    .default("live")
    .describe("`over` is any status but `live`."),
  gate: text.optional().describe("Only grants of the gate with this id."),
  session: text.optional().describe("Only grants of this session."),
});

export const revokeGrantBody = z.strictObject({
  reason: typedText(limits.reasonCharacters).optional().describe("Why. It stays in the log."),
});

export type GrantWish = z.infer<typeof grantWishInSet>;
export type OfferedScope = z.infer<typeof offeredScope>;
export type GrantOffer = z.infer<typeof grantOffer>;
export type GrantItem = z.infer<typeof grantItem>;
export type GrantDetail = z.infer<typeof grantDetail>;
export type GrantsQuery = z.infer<typeof grantsQuery>;
