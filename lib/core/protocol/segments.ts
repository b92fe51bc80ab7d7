import { z } from "zod";

/**
 * Text as a reviewer must see it: hidden characters and likely secrets stand apart from the rest.
 */
export const segments = z.array(
  z.discriminatedUnion("kind", [
    z.object({
      kind: z.literal("text"),
      text: z.string().describe("The text itself."),
      priced: z
        .literal(true)
        .optional()
        .describe("Marks the part of a command that set its price."),
    }),
    z.object({
      kind: z.literal("hidden"),
      label: z.string().describe("What to show in place of the hidden characters."),
      name: z.string(),
    }),
    z.object({ kind: z.literal("secret"), name: z.string() }),
  ]),
);
