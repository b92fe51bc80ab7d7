import { z } from "zod";
import { basedOnField } from "./based-on";
import { numeral, typedText } from "./fields";
import { limits } from "./limits";

const HALF_A_YEAR_DAYS = 183;

/** With no days, envelopes are kept until someone erases them. */
export const retentionBody = z.strictObject({
  days: z.int().min(1).max(7300).nullable(),
  ...basedOnField,
});
export const retention = z.object({ days: z.int().nullable(), warning: z.string().nullable() });

/** `entry` is a hold's `opened_index`, or a decision's `log_index`. */
export const erasureBody = z.strictObject({
  entry: z.int().min(0),
  reason: typedText(limits.reasonCharacters),
});
/** `erased` has the entry of each copy. */
export const erasureReply = z.object({ entry: z.int(), erased: z.array(z.int()) });

export const erasurePreviewQuery = z.object({ entry: numeral(0) });
export const erasurePreview = z.object({
  copies: z.int(),
  /** How many of the copies belong to retries, or to other actions with the same command. */
  of_other_actions: z.int(),
  pending_holds: z.int(),
});

export type Retention = z.infer<typeof retention>;
export type ErasureBody = z.infer<typeof erasureBody>;
export type ErasureReply = z.infer<typeof erasureReply>;
export type ErasurePreview = z.infer<typeof erasurePreview>;

/** The report's finding rests on this, so it cannot change within a report version. */
export function isShortRetention(days: number | null): boolean {
  return days !== null && days < HALF_A_YEAR_DAYS;
}
