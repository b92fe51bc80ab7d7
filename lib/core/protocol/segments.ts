import { z } from "zod";

/**
 * Text as a reviewer must see it: hidden characters and likely secrets stand apart from the rest.
 */
export const segments = z.array(
  z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("text"), text: z.string(), priced: z.literal(true).optional() }),
    z.object({ kind: z.literal("hidden"), label: z.string(), name: z.string() }),
    z.object({ kind: z.literal("secret"), name: z.string() }),
  ]),
);
