// An incoming webhook. What gates and people wrote goes only into plain_text, in which Slack finds
// no mention, link or markup.
import { httpUrl } from "@/lib/core/protocol/fields";
import { type Attempt, defineChannel, required } from "../adapter";
import { layOutToFit } from "../fit-message";
import {
  callWords,
  CHECKPOINT_WORDS,
  deadlineWords,
  described,
  headline,
  type HoldNote,
  type Message,
  originWords,
  restWords,
  TEST_WORDS,
} from "../message";
import { isAccepted, isRejected, post, refusedBy } from "../post";

interface SlackAccess {
  url: string;
}

interface Layout {
  title: string;
  blocks: object[];
}

/**
 * Slack documents 50 blocks. It also refuses blocks of about 12,000 characters in all, by a measure
 * that it does not publish, so the whole of their JSON is kept below that.
 */
const MOST = { blocks: 50, bytes: 10_000 };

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
  const { title, blocks } = layOutToFit(message, (part) => layOut(part, platform.url), fits);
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

function fits({ blocks }: Layout): boolean {
  return blocks.length <= MOST.blocks && Buffer.byteLength(JSON.stringify(blocks)) <= MOST.bytes;
}

function layOut(message: Message, portalUrl: string): Layout {
  if (message.kind === "test") {
    return {
      title: TEST_WORDS.title,
      blocks: [marked(`*${TEST_WORDS.title}*\n${TEST_WORDS.text}`)],
    };
  }
  if (message.kind === "checkpoint") {
    const { title, text } = CHECKPOINT_WORDS;
    return {
      title,
      blocks: [
        marked(`*${title}*\n${text} Save these lines as a file that ends with a line break.`),
        marked(`\`\`\`\n${escaped(message.checkpoint)}\`\`\``),
      ],
    };
  }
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

/** Slack shows the deadline in each reader's own zone. */
function deadline(hold: HoldNote): string {
  const inUtc = deadlineWords(hold);
  if (hold.expires_at === null) return inUtc;
  const seconds = Math.floor(Date.parse(hold.expires_at) / 1000);
  return `<!date^${seconds}^Decide by {date_short_pretty} {time}|${inUtc}>`;
}

function plain(text: string): object {
  return { type: "section", text: { type: "plain_text", text: escaped(text), emoji: false } };
}

function marked(text: string): object {
  return { type: "section", text: { type: "mrkdwn", text, verbatim: true } };
}

function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
