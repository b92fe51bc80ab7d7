// An incoming webhook. Its messages have a link, and no buttons.
import { httpUrl } from "@/lib/core/protocol/fields";
import { type Attempt, defineChannel, required } from "../adapter";
import { layOutToFit } from "../fit-message";
import { callWords, described, headline, type Message, originWords, restWords } from "../message";
import { isAccepted, isRejected, post, refusedBy } from "../post";
import { deadline, escaped, fits, type Layout, layOutNotice, marked, plain } from "../slack/blocks";

interface SlackAccess {
  url: string;
}

export const slack = defineChannel({
  type: "slack",
  audience: "room",
  words: {
    name: "Slack",
    one: "a Slack channel",
    icon: "chat",
    purpose: "Posts to one channel through an incoming webhook.",
    name_example: "#approvals",
    address: "{destination}",
    tested: "A test was posted.",
  },
  fields: { url: httpUrl.describe("Slack's incoming webhook URL. It is never shown again.") },
  form: {
    rows: [
      {
        fields: [
          {
            name: "url",
            label: "Incoming webhook URL",
            control: "url",
            secret: true,
            placeholder: "https://hooks.slack.com/services/…",
            hint: "In Slack, make an app, turn on Incoming Webhooks, and add one for the channel.",
          },
        ],
      },
    ],
  },
  accessFrom: (body, before: SlackAccess | null) => ({
    url: required("url", body.url ?? before?.url),
  }),
  destinationOf: ({ url }) => new URL(url).host,
  send,
});

const ERRORS = new Map([
  ["invalid_payload", "it could not read the message"],
  ["invalid_token", "the webhook's URL is wrong or was revoked"],
  ["no_service", "the webhook was disabled or removed"],
  ["no_active_hooks", "the webhook was disabled"],
  ["no_team", "the workspace is not known"],
  ["team_disabled", "the workspace is no longer active"],
  ["channel_not_found", "the channel no longer exists"],
  ["channel_is_archived", "the channel is archived"],
  ["action_prohibited", "an admin of the workspace forbids these posts"],
  ["posting_to_general_channel_denied", "the webhook's creator may not post in that channel"],
]);

async function send({ platform, access, message, signal }: Attempt<SlackAccess>): Promise<void> {
  const { title, blocks } = layOutToFit(
    message,
    (part) => layOut(part, platform.url),
    (layout) => fits(layout.blocks),
  );
  const body = JSON.stringify({
    text: escaped(title),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks,
  });
  const headers = { "Content-Type": "application/json" };
  const answer = await post(platform, access.url, headers, body, signal);
  const meaning = ERRORS.get(answer.text);
  if (!isAccepted(answer)) {
    throw refusedBy("Slack", answer, isRejected(answer), meaning && `${answer.text}: ${meaning}`);
  }
}

function layOut(message: Message, portalUrl: string): Layout {
  if (!("holds" in message)) return layOutNotice(message, portalUrl);
  const title = headline(message);
  const rest = restWords(message);
  const holds = described(message).flatMap((hold) => [
    plain(`${hold.action.sentence}\n${originWords(hold.action)}`),
    ...(hold.action.stakes ? [plain(hold.action.stakes)] : []),
    ...(hold.action.command ? [plain(`Command: ${hold.action.command}`)] : []),
    ...(hold.action.needs ? [plain(hold.action.needs)] : []),
    marked(`<${hold.url}|Open the hold> · ${deadline(hold)}`),
  ]);
  const heading = message.holds.length > 1 ? title : callWords(message);
  return {
    title,
    blocks: [
      marked(`*${heading}*`),
      ...holds,
      ...(rest ? [marked(`<${portalUrl}/app/holds|${rest}>`)] : []),
    ],
  };
}
