// What clients send to the built-in engine, and what they get back.
import { z } from "zod";
import { utf8 } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import type { JsonBody, ReceivedEnvelope } from "./check-batch";
import { checkInput, checkStorable } from "./check-input";
import { envelopeSchema } from "./envelope-schema";
import { compactJson, type ExactObject, parseExact } from "./exact-json";
import { label, numeral, opaqueId, reasonText, textUpTo, waitSeconds } from "./fields";
import { verdicts } from "./gate-records";
import { limits } from "./limits";

const text = z.string();
const optionalText = text.nullable();
const MOST_LISTED = 100;

/** The names in it go into the log, so their length is bounded. */
export const engineEnvelope = envelopeSchema.extend({
  agent: z.looseObject({ id: textUpTo(limits.idCharacters).nullish(), session_id: opaqueId }),
  action: z.looseObject({ verb: label.min(1), namespace: label.nullish() }),
  target: z.looseObject({ environment: label.min(1) }),
});

export const decideReply = z.object({
  decision: z.enum(verdicts),
  reason: text,
  rule: text,
  obligations: z.array(z.unknown()),
  modulation: z.null(),
  decision_id: text,
  hold_id: text.optional(),
  expires_ts: text.optional(),
  /** Where a person finds the hold. */
  hold_url: text.optional(),
  parent_decision_id: text.optional(),
  /** What the gate's observe mode set aside. */
  observed: z.object({ decision: z.enum(verdicts), rule: text }).optional(),
});

const wireStatuses = ["pending", "approved", "rejected", "expired", "consumed"] as const;

export const wireHold = z.object({
  id: text,
  status: z.enum(wireStatuses),
  rule_id: text,
  decision_id: text,
  created_ts: text,
  expires_ts: optionalText,
  envelope: z.record(text, z.unknown()).nullable(),
  envelope_hash: text,
  decided_by: optionalText,
  decided_ts: optionalText,
  reason: optionalText,
  consumed_ts: optionalText,
});

export const wireHoldQuery = z.object({ wait: waitSeconds });

export const wireHoldsQuery = wireHoldQuery.extend({
  status: z.enum(wireStatuses).optional(),
  limit: numeral(1)
    .transform((limit) => Math.min(limit, MOST_LISTED))
    .default(MOST_LISTED),
  cursor: text.optional(),
});

export const wireHolds = z.object({
  items: z.array(wireHold),
  count: z.int(),
  next_cursor: optionalText,
});
export const wireWithdrawal = z.object({ reason: reasonText.nullish() });

export const wireGate = z.object({
  gate: z.object({ id: text, name: text, environment: optionalText, workstation: z.boolean() }),
  portal_time: text,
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
  const kept = compactJson(value);
  if (3 * kept.length > limits.envelopeBytes && utf8(kept).length > limits.envelopeBytes) {
    throw new Refusal("invalid_request", "The envelope is larger than 1 MiB.");
  }
  return { value, text: kept };
}
