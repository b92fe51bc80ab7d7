// A Slack app, whose messages have buttons. This file posts them. The portal's chat folder hears
// the presses, and keeps the messages up to date.
import { z } from "zod";
import { newId } from "@/lib/core/base/ids";
import { type Attempt, defineChannel, required } from "../adapter";
import { callSlack, type SlackAppAccess } from "../slack/api";
import { escaped, type Layout, layOutNotice } from "../slack/blocks";
import { readConnection } from "../slack/connection-state";
import { layOutHolds, STANDING } from "../slack/hold-message";
import { MANIFEST } from "../slack/manifest";

const ROOM = "The id of the Slack channel to post in.";

export const slackApp = defineChannel({
  type: "slack_app",
  audience: "room",
  words: {
    name: "Slack app",
    one: "a Slack app",
    icon: "chat",
    purpose: "Lets people decide in Slack. The portal needs no public address.",
    name_example: "#approvals",
    address: "{room}",
    tested: "A test was posted.",
    removal:
      "Its buttons stop working, and its messages are no longer updated. " +
      "A rule that names no other channel falls back on those that take every hold.",
  },
  fields: {
    bot_token: token("xoxb").describe("The app's bot token. It is never shown again."),
    app_token: token("xapp").describe(
      "An app-level token with `connections:write`. It is never shown again.",
    ),
    room: z
      .string()
      .trim()
      .regex(/^[CG][A-Z0-9]{2,30}$/, { error: "must be a channel's id, such as C0123456789" })
      .describe(ROOM),
  },
  form: {
    setup: {
      words: "At api.slack.com/apps, create an app from this manifest, and install it.",
      label: "The app’s manifest",
      text: MANIFEST,
    },
    rows: [
      {
        fields: [
          {
            name: "bot_token",
            label: "Bot token",
            control: "password",
            secret: true,
            placeholder: "xoxb-…",
            hint: "It is under OAuth & Permissions.",
          },
        ],
      },
      {
        fields: [
          {
            name: "app_token",
            label: "App-level token",
            control: "password",
            secret: true,
            placeholder: "xapp-…",
            hint: "Make one under Basic Information, with the scope connections:write.",
          },
        ],
      },
      {
        fields: [
          {
            name: "room",
            label: "Channel id",
            control: "text",
            placeholder: "C0123456789",
            hint: "It is at the foot of the channel’s details. Invite the app to that channel.",
          },
        ],
      },
    ],
  },
  accessFrom: (body, before: SlackAppAccess | null) => ({
    botToken: required("bot_token", body.bot_token ?? before?.botToken),
    appToken: required("app_token", body.app_token ?? before?.appToken),
    room: required("room", body.room ?? before?.room),
  }),
  destinationOf: ({ room }) => `Slack channel ${room}`,
  shown: { schema: z.object({ room: z.string().describe(ROOM) }), of: ({ room }) => ({ room }) },
  connectionOf: readConnection,
  send,
});

function token(prefix: string): z.ZodString {
  return z
    .string()
    .trim()
    .regex(new RegExp(`^${prefix}-[\\w-]{1,250}$`), {
      error: `must be a token that starts with ${prefix}-`,
    });
}

async function send(attempt: Attempt<SlackAppAccess>): Promise<void> {
  const { platform, channel, message, access } = attempt;
  if (!("holds" in message)) {
    await postMessage(attempt, layOutNotice(message, platform.url));
    return;
  }
  const holds = message.holds.map(({ id }) => id);
  // Read before the layout, so that a change in between leads to an update.
  const [row] = await platform.db.$queryRaw<{ standing: string }[]>`
    SELECT ${STANDING} AS standing FROM hold WHERE id = ANY(${holds})`;
  const ts = await postMessage(attempt, await layOutHolds(platform, channel.id, message));
  if (!ts) return;
  await platform.db.chatMessage.create({
    data: {
      id: newId("message"),
      orgId: platform.orgId,
      channelId: channel.id,
      room: access.room,
      ts,
      isReminder: message.kind === "reminded",
      holds,
      shown: row?.standing ?? "",
    },
  });
}

async function postMessage(
  { platform, access, signal }: Attempt<SlackAppAccess>,
  { title, blocks }: Layout,
): Promise<string | undefined> {
  const posted = await callSlack(platform, access, signal, ({ chat }) =>
    chat.postMessage({
      channel: access.room,
      text: escaped(title),
      blocks,
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
    }),
  );
  return posted.ts;
}
