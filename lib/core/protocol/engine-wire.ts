// What clients send to the built-in engine, and what they get back.
import { z } from "zod";
import { utf8 } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import type { JsonBody, ReceivedEnvelope } from "./check-batch";
import { checkInput, checkStorable } from "./check-input";
import { envelopeSchema } from "./envelope-schema";
import { compactJson, type ExactObject, isExactObject, parseExact } from "./exact-json";
import { failModes } from "./fail-modes";
import { label, numeral, opaqueId, reasonText, textUpTo, waitSeconds } from "./fields";
import { verdicts } from "./gate-records";
import { limits } from "./limits";

const text = z.string();
const optionalText = text.nullable();
const MOST_LISTED = 100;
const wireStatuses = ["pending", "approved", "rejected", "expired", "consumed"] as const;

export const callKey = opaqueId
  .nullish()
  .describe(
    "Names this one call, among those of this credential. Once the call is held, sending it " +
      "again gives the same hold, then `allow` exactly once if it is approved, and `deny` from " +
      "then on. Another call with that key gets 409 `key_reused`. The hold needs no heartbeat.",
  );

export const spendFlag = z
  .boolean()
  .nullish()
  .describe("If false, an approval that the key finds is reported in `hold_status`, and not used.");

/** Release 1 took any `meta`, so one that is no object is still let through. */
const keyedMeta = z.object({ meta: z.looseObject({ key: callKey, spend: spendFlag }) });

/** The names in it go into the log, so their length is bounded. */
export const engineEnvelope = envelopeSchema
  .extend({
    agent: z
      .looseObject({
        id: textUpTo(limits.idCharacters)
          .nullish()
          .describe("The agent's own name, such as `agent:example`."),
        session_id: opaqueId.describe(
          "One conversation or run of the agent. Budgets are counted for each.",
        ),
      })
      .describe("Who acts. An approval is bound to its `id` and `on_behalf_of`."),
    action: z
      .looseObject({
        verb: label
          .min(1)
          .describe(
            "The kind of action, such as `read`. An unknown one is `delete` " +
              "if the action is irreversible, and otherwise `update`.",
          ),
        namespace: label.nullish().describe("The system that it acts in, such as `shell`."),
      })
      .describe("What it would do. `ability` may name the tool."),
    target: z
      .looseObject({
        environment: label
          .min(1)
          .describe("`production`, `staging` or `dev`. An unknown one is production."),
      })
      .describe("What it acts on. `ref` may name the thing."),
  })
  .describe(
    [
      "An envelope may hold any other field. The engine reads these too:",
      "- `axes`: `reversibility`, `blast_radius` and `externality`. A missing one is guessed to be its worst.",
      "- `params`: the call's arguments, with the `command`. An approval is bound to them.",
      "- `approval`: `{present: true, hold_id}` spends that hold's approval, once.",
      "- `context.hold_reason`: asks for a person, whatever else the policy allows.",
      "- `context.max_wait_seconds`: shortens a hold to that wait plus a minute.",
      "- `context.impact`: what is at stake, in the form of a hold's `impact` without " +
        `\`findings\` and \`caveats\`. Its lists may have ${limits.impactItems} items, and its ` +
        `texts ${limits.impactCharacters} characters. Any other is only listed, as a plain field.`,
      "- `context.files`: `{path, sha256, text?}` for each script or manifest behind the command. " +
        "An approval is bound to the hashes, and a text can only raise the price.",
      "- `meta.nonce`: refused if the gate used it in the last day, except when spending.",
      "- `meta.retry_key`: for a minute, the same envelope gets the first answer again.",
      "- `meta.key` and `meta.spend`: as `key` and `spend` in `POST /v1/calls`.",
      "- `meta.remember_denials`: if true, or with a key, a person's denial stands for an hour in " +
        "its session: the same action is denied, and another route to its target is held.",
      "- `meta.outage_terms`: if true, a new decision's reply has `outage`.",
      "- `meta.heartbeat`: if true, the hold ends after a minute without a heartbeat.",
      "- `meta.details_on_request`: if true, an action that would be held gets 428 instead, so " +
        "that its client can add to `context` what only a reviewer needs.",
    ].join("\n"),
  );

const wireGrant = z.object({
  id: text,
  given_by: z.array(text).describe("The emails of the members who gave it."),
  expires_ts: text.describe("When it runs out."),
  uses_left: z.int().describe("How many more calls it covered after this one."),
});

export const decideReply = z.object({
  decision: z.enum(verdicts).describe("Only `allow` lets the action go ahead."),
  reason: text.describe("Why, in words."),
  rule: text.describe("The id of the rule that decided."),
  headline: text
    .optional()
    .describe("What a held or denied command or tool call would do, in the inbox's words."),
  obligations: z.array(z.unknown()).describe("Always empty."),
  modulation: z.null().describe("Always null."),
  decision_id: text.describe("This decision's id."),
  hold_id: text
    .optional()
    .describe(
      "The hold to wait for. To spend it once it is `approved`, send the same request with its " +
        'key, or the envelope with `"approval": {"present": true, "hold_id": …}`.',
    ),
  key: text.optional().describe("From /v1/calls, the hold's key. One is made up if none was sent."),
  hold_status: z
    .enum(wireStatuses)
    .optional()
    .describe("With a key, the `status` of its hold after this request."),
  decided_by: text
    .optional()
    .describe("With a key, `human:` and the email of the member who decided its hold."),
  decided_reason: text.optional().describe("The reason that this member gave."),
  shortened: z
    .object({
      asked_seconds: z.number().describe("The wait that was asked for."),
      seconds: z.int().describe("How long the hold lasts from its opening."),
      message: text.describe("The same, in words."),
    })
    .optional()
    .describe("Set if a key's hold lasts less than was asked."),
  expires_ts: text
    .optional()
    .describe("The hold's deadline, by which its approval must also be spent."),
  hold_url: text.optional().describe("Where a person finds the hold."),
  parent_decision_id: text
    .optional()
    .describe("When an approval is spent, the decision that held the action."),
  observed: z
    .object({
      decision: z.enum(verdicts).describe("What the policy would have answered."),
      rule: text.describe("The rule that would have decided."),
    })
    .optional()
    .describe("Set if the gate's observe mode allowed what the policy would not."),
  grant: wireGrant
    .optional()
    .describe("Set if a grant allowed what would have been held. No person saw this call."),
  grant_given: wireGrant
    .optional()
    .describe("Set if the approval that this call spent came with a grant, which is still live."),
  outage: z
    .object({
      fail_mode: z
        .enum(failModes)
        .nullable()
        .describe("The gate's fail mode, or null if the choice is the machine's."),
      paused: z
        .enum(["gate", "session"])
        .nullable()
        .describe("The widest pause that covers this call. An outage must not lift it."),
      owner: z
        .string()
        .describe("The same for a token that replaces this one, and may report what ran under it."),
    })
    .optional()
    .describe("With `meta.outage_terms`: what a client should remember for an outage."),
});

export const wireHold = z.object({
  id: text,
  status: z
    .enum(wireStatuses)
    .describe(
      "`consumed` is an approval that was spent. `expired` " +
        "covers every way of ending but that and a denial.",
    ),
  rule_id: text.describe("The rule that held the action."),
  decision_id: text.describe("The decision that held the action."),
  created_ts: text.describe("When the hold opened."),
  expires_ts: optionalText.describe("The deadline, or null if it has none."),
  envelope: z
    .record(text, z.unknown())
    .nullable()
    .describe("The action's envelope. Null if none was sent, or it was erased."),
  envelope_hash: text.describe("The hash of the envelope. It does not cover the command."),
  decided_by: optionalText.describe("`human:` and the email of the member who decided."),
  decided_ts: optionalText.describe("When that member decided."),
  reason: optionalText.describe("Why it was decided, or ended."),
  consumed_ts: optionalText.describe("When its approval was spent."),
});

export const wireHoldQuery = z.object({ wait: waitSeconds });

export const wireHoldsQuery = wireHoldQuery.extend({
  status: z.enum(wireStatuses).optional().describe("Only holds with this status."),
  limit: numeral(1)
    .transform((limit) => Math.min(limit, MOST_LISTED))
    .default(MOST_LISTED)
    .describe(`The most holds on a page. More than ${MOST_LISTED} counts as that many.`),
  cursor: text.optional().describe("The `next_cursor` of the page before."),
});

export const wireHolds = z.object({
  items: z.array(wireHold),
  count: z.int().describe("How many holds this page has. Large envelopes end a page early."),
  next_cursor: optionalText.describe("Send it as `cursor` for the next page. Null on the last."),
});
export const wireWithdrawal = z.object({
  reason: reasonText.nullish().describe("Why it is withdrawn."),
});

export const wireGate = z.object({
  gate: z
    .object({
      id: text,
      name: text,
      environment: optionalText.describe("The environment that it was registered with, if any."),
      workstation: z
        .boolean()
        .describe("If true, a confined action counts as dev, and all others as production."),
    })
    .describe("The gate that the credential belongs to."),
  portal_time: text.describe("The portal's clock, to compare with the caller's."),
});

export type WireGate = z.infer<typeof wireGate>;
export type DecideReply = z.infer<typeof decideReply>;
export type WireStatus = (typeof wireStatuses)[number];
export type WireHold = Omit<z.infer<typeof wireHold>, "envelope"> & {
  envelope: ExactObject | null;
};
export type WireHoldsQuery = z.infer<typeof wireHoldsQuery>;

export function checkEnvelope(body: JsonBody): ReceivedEnvelope {
  checkStorable(body.value, [], limits.envelopeDepth);
  checkInput(engineEnvelope, body.value);
  const value = parseExact(body.text) as ExactObject;
  if (isExactObject(value.meta)) checkInput(keyedMeta, body.value);
  const kept = compactJson(value);
  if (3 * kept.length > limits.envelopeBytes && utf8(kept).length > limits.envelopeBytes) {
    throw new Refusal("invalid_request", "The envelope is larger than 1 MiB.");
  }
  return { value, text: kept };
}
