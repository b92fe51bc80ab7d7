// An Adaptive Card, posted to a Workflows webhook. A TextBlock renders Markdown and a TextRun does
// not, so what gates and people wrote goes only into TextRuns.
import { httpUrl } from "@/lib/core/protocol/fields";
import { type Attempt, defineChannel, required } from "../adapter";
import { layOutToFit } from "../fit-message";
import {
  callWords,
  CHECKPOINT_WORDS,
  described,
  headline,
  type Message,
  originWords,
  restWords,
  standingWords,
  TEST_WORDS,
} from "../message";
import { isAccepted, isRejected, post, refusedBy } from "../post";

interface TeamsAccess {
  url: string;
}

/**
 * Teams takes about 28 KB, by a measure of its own. A workflow accepts a request before it posts
 * the card, so one that is too large would be lost with no error.
 */
const MOST_BYTES = 18_000;
const CODE = { fontType: "Monospace" };
const BOLD = { weight: "Bolder" };

const MEANINGS = new Map([
  [400, "Bad Request: the workflow may be turned off, or its URL cut short"],
  [401, "Unauthorized: copy the whole URL again, and let anyone trigger the workflow"],
  [403, "Forbidden: let anyone trigger the workflow"],
  [404, "Not Found: the workflow may have been deleted"],
]);

export const teams = defineChannel({
  type: "teams",
  audience: "room",
  words: {
    name: "Microsoft Teams",
    one: "a Microsoft Teams channel",
    icon: "chat",
    purpose: "Posts cards to one channel or chat through a Workflows webhook.",
    name_example: "Approvals",
    address: "{destination}",
    tested: "The workflow accepted a test. If no card appears, look at its run history.",
  },
  fields: { url: httpUrl.describe("The workflow's webhook URL. It is never shown again.") },
  form: {
    rows: [
      {
        fields: [
          {
            name: "url",
            label: "Workflow URL",
            control: "url",
            secret: true,
            placeholder: "https://…/workflows/…",
            hint:
              "In Teams, open the channel’s Workflows, add one that posts when a webhook request " +
              "is received, and copy its URL.",
          },
        ],
      },
    ],
  },
  accessFrom: (body, before: TeamsAccess | null) => ({
    url: required("url", body.url ?? before?.url),
  }),
  destinationOf: ({ url }) => new URL(url).host,
  send,
});

async function send({ platform, access, message, signal }: Attempt<TeamsAccess>): Promise<void> {
  const body = layOutToFit(
    message,
    (part) => JSON.stringify(requestOf(elementsOf(part, platform.url))),
    (json) => Buffer.byteLength(json) <= MOST_BYTES,
  );
  const headers = { "Content-Type": "application/json" };
  const answer = await post(platform, access.url, headers, body, signal);
  if (!isAccepted(answer)) {
    throw refusedBy("The workflow", answer, isRejected(answer), MEANINGS.get(answer.status));
  }
}

function requestOf(body: object[]): object {
  const content = {
    $schema: "http://adaptivecards.io/schemas/adaptive-card.json",
    type: "AdaptiveCard",
    // The oldest that has TextRuns and ActionSets, so that phones show it too.
    version: "1.2",
    msteams: { width: "Full" },
    body,
  };
  const contentType = "application/vnd.microsoft.card.adaptive";
  return { type: "message", attachments: [{ contentType, contentUrl: null, content }] };
}

function elementsOf(message: Message, portalUrl: string): object[] {
  const inbox = `${portalUrl}/app/holds`;
  if (message.kind === "test") {
    return [heading(TEST_WORDS.title), plain(TEST_WORDS.text), link("Open Holdpoint", inbox)];
  }
  if (message.kind === "alert") {
    const { title, text, link: page } = message;
    return [plain(title, BOLD), plain(text), link(page.text, portalUrl + page.path)];
  }
  if (message.kind === "checkpoint") {
    const { title, text } = CHECKPOINT_WORDS;
    // A card keeps no empty line, and a checkpoint's signature covers one. The link has it exactly.
    const saving = new URLSearchParams({ checkpoint: message.checkpoint });
    const lines = message.checkpoint.split("\n").filter((line) => line !== "");
    return [
      heading(title),
      plain(text),
      ...lines.map((line) => plain(line, CODE)),
      link("Save it as a file", `${portalUrl}/app/notifications#${saving}`),
    ];
  }
  const holds = described(message).flatMap(({ action, ...hold }) => [
    { ...plain(action.sentence, BOLD), separator: true },
    ...(action.stakes ? [plain(action.stakes)] : []),
    ...(action.command ? [plain(action.command, CODE)] : []),
    plain(`${originWords(action)} ${action.needs ?? ""}`.trim()),
    plain(standingWords({ ...hold, action }), BOLD),
    link("Open the hold", hold.url),
  ]);
  const rest = restWords(message);
  return [
    heading(message.holds.length > 1 ? headline(message) : callWords(message)),
    ...holds,
    ...(rest ? [link(rest, inbox)] : []),
  ];
}

/** Only for our own words. */
function heading(text: string): object {
  return { type: "TextBlock", text, size: "Medium", wrap: true, ...BOLD };
}

/** Even a TextRun has `{{DATE(…)}}` replaced, so a run ends between two braces. */
function plain(text: string, look: object = {}): object {
  const runs = text.split(/(?<=\{)(?=\{(?:DATE|TIME))/i);
  return {
    type: "RichTextBlock",
    inlines: runs.map((run) => ({ type: "TextRun", text: run, ...look })),
  };
}

function link(title: string, url: string): object {
  return { type: "ActionSet", actions: [{ type: "Action.OpenUrl", title, url }] };
}
