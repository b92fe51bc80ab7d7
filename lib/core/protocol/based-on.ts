// A form replaces a whole setting, so a save from a form that opened earlier would undo a newer
// one.
import { z } from "zod";

/** The field that every body which replaces a setting may carry. */
export const basedOnField = {
  based_on: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("The setting as you read it. If it has changed since, the answer is 409 outdated."),
};

export type BasedOn = z.infer<typeof basedOnField.based_on>;
