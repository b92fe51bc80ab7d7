// What a hold's detail says of remembered denials.
import { z } from "zod";

const text = z.string();

export const denialFacts = z.object({
  denial: z
    .object({
      until: text.describe("Until then, unless it is lifted, the same action is refused at once."),
      lifted: z
        .object({
          by: text.describe("The email of the member who lifted it."),
          time: text.describe("When."),
        })
        .nullable()
        .describe("Set if a reviewer lifted it."),
      tries: z.int().describe("How often the agent tried the same action again, and was refused."),
      last_tried_at: text.nullable().describe("When it last did."),
      may_lift: z.boolean().describe("Whether you could have approved it, and so may lift it."),
    })
    .nullable()
    .describe("Set if it was denied, and its client is one for which a denial is remembered."),
  route_to: z
    .object({
      id: text.describe("The hold that was denied."),
      sentence: text.describe("What that hold's action would have done."),
      denied_by: text.describe("The email of the member who denied it."),
      reason: text.describe("The reason that this member gave."),
    })
    .nullable()
    .describe("Set if it was held as another route to the target of a denied hold."),
});

export type DenialFacts = z.infer<typeof denialFacts>;
