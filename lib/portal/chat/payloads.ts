// The little that the portal reads of what Slack sends.
import { z } from "zod";
import type { ChatIdentity } from "@/lib/core/protocol/chat-api";
import { ballot } from "./forms";

/** Where Slack says that the bot token is installed. */
export interface Installation {
  workspace: string;
  name: string;
  /** Set in Enterprise Grid. */
  enterprise: string | null;
}

const id = z.string().regex(/^[A-Z0-9]{1,40}$/);

const sender = z.object({
  team: z.object({ id }).nullish(),
  enterprise: z.object({ id }).nullish(),
  user: z.object({ id, team_id: id.optional() }),
});

export const press = sender.extend({
  type: z.literal("block_actions"),
  trigger_id: z.string(),
  actions: z.tuple([
    z.object({
      action_id: ballot.shape.decision,
      value: json(ballot.pick({ channel: true, hold: true })),
    }),
  ]),
});

export const submission = sender.extend({
  type: z.literal("view_submission"),
  view: z.object({
    id: z.string(),
    private_metadata: json(ballot),
    state: z.object({
      values: z.object({ reason: z.object({ reason: z.object({ value: z.string().nullish() }) }) }),
    }),
  }),
});

export const slashCommand = z.object({
  command: z.string(),
  team_id: id,
  user_id: id,
  user_name: z.string().optional(),
  text: z.string().default(""),
});

export type Press = z.infer<typeof press>;
export type Submission = z.infer<typeof submission>;
export type SlashCommand = z.infer<typeof slashCommand>;

/**
 * Null for someone from outside. In a shared channel `team` can be the app's workspace whoever
 * pressed, so the user's own counts. In Enterprise Grid that may be any of the organisation's,
 * and a user has one id in all of them. Only a member of the workspace can have linked that id.
 */
export function identityOf(
  { workspace, enterprise }: Installation,
  from: z.infer<typeof sender>,
): ChatIdentity | null {
  const isInside =
    (from.user.team_id ?? from.team?.id) === workspace ||
    (enterprise !== null && from.enterprise?.id === enterprise);
  return isInside ? { workspace, user: from.user.id } : null;
}

function json<Shape extends z.ZodType>(shape: Shape): z.ZodType<z.output<Shape>> {
  const parsed = z.string().transform((text): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      return null;
    }
  });
  return parsed.pipe(shape);
}
