import { z } from "zod";

const text = z.string();

export const chatIdentity = z.strictObject({
  workspace: text.describe("Slack's id for the workspace."),
  user: text.describe("Slack's id for the user."),
});

export const chatAccount = chatIdentity.extend({
  name: text.describe("The user's name in Slack, as it was when they sent their code."),
});

export const ownChat = z.object({
  available: z.boolean().describe("Whether the portal has a Slack app."),
  linked: chatAccount.nullable().describe("The Slack account that decides as you."),
  claimed: chatAccount
    .nullable()
    .describe("The Slack account that sent this session's code, and waits to be confirmed."),
});

export const chatCode = z.object({
  command: text.describe("What to send in Slack. It is shown only here."),
  expires_at: text.describe("When the code stops working."),
});

export type ChatIdentity = z.infer<typeof chatIdentity>;
export type ChatAccount = z.infer<typeof chatAccount>;
export type OwnChat = z.infer<typeof ownChat>;
export type ChatCode = z.infer<typeof chatCode>;
