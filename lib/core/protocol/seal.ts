import { z } from "zod";

/** The salted hash of an envelope that is kept beside the log. */
export const seal = z.object({
  commitment: z.string(),
  has_command: z.boolean(),
  /** Set if it is a tool's call, with its arguments in place of a command. */
  has_arguments: z.literal(true).optional(),
});
