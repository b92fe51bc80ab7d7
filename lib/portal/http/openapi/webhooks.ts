import { z } from "zod";
import { hookStates, type LoggedHookChange, surveySources } from "@/lib/core/protocol/coverage";
import { holdStatuses } from "@/lib/core/protocol/inbox-api";
import { resultEvent } from "@/lib/core/protocol/results-api";
import { ungovernedEvent } from "@/lib/core/protocol/ungoverned-api";
import type { HoldNote } from "@/lib/portal/notify/message";
import type { Schemas } from "./schemas";

const text = z.string();
const optionalText = text.nullable();

const holdNote = z.object({
  id: text,
  hold_id: text.describe("The gate's own id for the hold."),
  gate: text.describe("The id of the hold's gate."),
  url: text.describe("Where a person finds the hold."),
  expires_at: optionalText.describe("The deadline, or null if it has none."),
  outcome: z
    .object({
      status: z.enum(holdStatuses).describe("The hold's status."),
      decided_by: optionalText.describe("The email of the member who decided."),
    })
    .nullable()
    .describe("How the hold ended, or null while it waits."),
  action: z
    .object({
      sentence: text.describe("The action in plain words."),
      asker: optionalText.describe("Who asked, in plain words. Null for a task."),
      environment: optionalText.describe("Where it counts as running. Null for a task."),
      gate_name: text.describe("The name of its gate."),
      agent_id: optionalText.describe("The name that the agent gave."),
      irreversible: z.boolean().describe("Whether it is known that it cannot be undone."),
      is_another_route: z.boolean().describe("It touches what a person denied in its session."),
      stakes: optionalText.describe(
        "What the agent's machine measured. It names no system unless the channel includes commands.",
      ),
      needs: optionalText.describe("Who must approve, in words."),
      command: optionalText.describe(
        "The start of the command, masked, if the channel includes commands.",
      ),
    })
    .nullable()
    .describe("Only the first few holds of a burst have it."),
}) satisfies z.ZodType<HoldNote>;

const holds = z.object({
  holds: z.array(holdNote).describe("The holds that this message is about."),
});

const hookChange = z.object({
  agent: text.describe("The id of the agent whose hook it is."),
  gate: text.describe("The id of its gate."),
  member: z.object({ id: text, email: text }).describe("The member whose agent it is."),
  seen_by: text.describe("The id of the agent that reported it."),
  reported: z
    .object({
      kind: text.describe("Which agent it is, such as `claude-code`."),
      machine: text.describe("The name that its machine gave itself."),
      state: z
        .enum(hookStates)
        .describe("`removed` or `off` if lost, or else `sound` or `faulty`."),
      source: z.enum(surveySources).describe("What made the report."),
    })
    .describe("The machine's word, which nothing checks."),
  log_index: z.int().describe("The log entry that records it."),
  url: text.describe("The agent, on the Agents page."),
}) satisfies z.ZodType<LoggedHookChange>;

const EVENTS = {
  "hold.opened": { summary: "Holds wait for a person", data: holds },
  "hold.reminded": { summary: "Holds are still waiting", data: holds },
  "hold.closed": { summary: "Holds have ended", data: holds },
  "action.reported": { summary: "A machine reported what became of an action", data: resultEvent },
  "action.ungoverned": {
    summary: "A machine reported that, in an outage, it ran what the policy would have stopped",
    data: ungovernedEvent,
  },
  "agent.hook_lost": { summary: "A machine reported a hook as removed or off", data: hookChange },
  "agent.hook_restored": { summary: "A machine reported that hook as back", data: hookChange },
  "log.check_failed": {
    summary: "The scheduled check of the whole log failed",
    data: z.object({
      entry: z.int().nullable().describe("The first entry that is wrong, if one can be named."),
      detail: text.describe("What the check found."),
      log_index: z.int().describe("The entry that records the failure."),
      url: text.describe("The Attest page."),
    }),
  },
  "log.checkpoint": {
    summary: "The log's daily checkpoint",
    data: z.object({ checkpoint: text.describe("The signed checkpoint.") }),
  },
  "channel.test": { summary: "An admin tested the channel", data: z.object({}) },
};

const timestamp = text.describe("When the message was made.");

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
      const schema = schemas.ofReply(
        z.object({
          type: z.literal(type),
          timestamp,
          data: data.describe("What the event is about."),
        }),
      );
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
