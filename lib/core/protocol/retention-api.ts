import { z } from "zod";
import { basedOnField } from "./based-on";
import { numeral, typedText } from "./fields";
import { limits } from "./limits";

export const retentionBody = z.strictObject({
  days: z
    .int()
    .min(1)
    .max(7300)
    .nullable()
    .describe("How long envelopes are kept. With null, until someone erases them."),
  ...basedOnField,
});
export const retention = z.object({
  days: z
    .int()
    .nullable()
    .describe("How long envelopes are kept. With null, until someone erases them."),
  warning: z.string().nullable().describe("Set if that is less than half a year."),
});

export const erasureBody = z.strictObject({
  entry: z.int().min(0).describe("A hold's `opened_index`, or a decision's `log_index`."),
  reason: typedText(limits.reasonCharacters).describe("Why. It stays in the log."),
});
export const erasureReply = z.object({
  entry: z.int().describe("The log entry that records the erasure."),
  erased: z.array(z.int()).describe("The log entry of each copy that was erased."),
});

export const erasurePreviewQuery = z.object({
  entry: numeral(0).describe("A hold's `opened_index`, or a decision's `log_index`."),
});
export const erasurePreview = z.object({
  copies: z.int().describe("How many copies would be erased."),
  of_other_actions: z
    .int()
    .describe(
      "How many of the copies belong to retries, or to other actions with the same command.",
    ),
  pending_holds: z.int().describe("How many pending holds it would end."),
});

export type Retention = z.infer<typeof retention>;
export type ErasureBody = z.infer<typeof erasureBody>;
export type ErasureReply = z.infer<typeof erasureReply>;
export type ErasurePreview = z.infer<typeof erasurePreview>;
