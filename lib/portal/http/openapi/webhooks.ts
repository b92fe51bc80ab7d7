import { z } from "zod";
import { holdStatuses } from "@/lib/core/protocol/inbox-api";
import type { HoldNote } from "@/lib/portal/notify/message";
import type { Schemas } from "./schemas";

const text = z.string();
const optionalText = text.nullable();

const holdNote = z.object({
  id: text,
  hold_id: text.describe("The gate's own id for the hold."),
  gate: text,
  url: text,
  expires_at: optionalText,
  outcome: z.object({ status: z.enum(holdStatuses), decided_by: optionalText }).nullable(),
  action: z
    .object({
      sentence: text,
      gate_name: text,
      agent_id: optionalText,
      irreversible: z.boolean(),
      needs: optionalText,
      command: optionalText,
    })
    .nullable()
    .describe("Only the first few holds of a burst have it."),
}) satisfies z.ZodType<HoldNote>;

const holds = z.object({ holds: z.array(holdNote) });

const EVENTS = {
  "hold.opened": { summary: "Holds wait for a person", data: holds },
  "hold.reminded": { summary: "Holds are still waiting", data: holds },
  "hold.closed": { summary: "Holds have ended", data: holds },
  "log.checkpoint": { summary: "The log's daily checkpoint", data: z.object({ checkpoint: text }) },
  "channel.test": { summary: "An admin tested the channel", data: z.object({}) },
};

const HEADERS = {
  "webhook-id": "The same at every attempt.",
  "webhook-timestamp": "The time of this attempt, in seconds since 1970.",
  "webhook-signature": "As Standard Webhooks 1.0 defines it, with the channel's secret.",
};

export function webhooksOf(schemas: Schemas): Record<string, object> {
  const parameters = Object.entries(HEADERS).map(([name, description]) => ({
    name,
    in: "header",
    required: true,
    description,
    schema: { type: "string" },
  }));
  return Object.fromEntries(
    Object.entries(EVENTS).map(([type, { summary, data }]) => {
      const schema = schemas.ofReply(z.object({ type: z.literal(type), timestamp: text, data }));
      const responses = { "2XX": { description: "Received. A failure is tried again later." } };
      return [
        type,
        {
          post: {
            operationId: type,
            summary,
            security: [],
            parameters,
            requestBody: { required: true, content: { "application/json": { schema } } },
            responses,
          },
        },
      ];
    }),
  );
}
