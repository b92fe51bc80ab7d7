// What gates and people wrote goes only into plain_text or a rich text's literal run, in which
// Slack finds no mention, link or markup.
import type { KnownBlock, PlainTextElement } from "@slack/web-api";
import {
  CHECKPOINT_WORDS,
  deadlineWords,
  type HoldNote,
  type Message,
  TEST_WORDS,
} from "../message";

export interface Layout {
  /** What a notification shows. */
  title: string;
  blocks: KnownBlock[];
}

/**
 * Slack documents 50 blocks. It also refuses blocks of about 12,000 characters in all, by a measure
 * that it does not publish, so the whole of their JSON is kept below that.
 */
const MOST = { blocks: 50, bytes: 10_000 };
export const LONGEST_TEXT = 3000;

export function fits(blocks: KnownBlock[]): boolean {
  return (
    blocks.length <= MOST.blocks &&
    Buffer.byteLength(JSON.stringify(blocks)) <= MOST.bytes &&
    blocks.every(
      (block) => block.type !== "section" || (block.text?.text.length ?? 0) <= LONGEST_TEXT,
    )
  );
}

/** A message that is about no hold. */
export function layOutNotice(
  message: Exclude<Message, { holds: unknown }>,
  portalUrl: string,
): Layout {
  if (message.kind === "alert") {
    const { title, text, link } = message;
    return {
      title,
      blocks: [plain(title), plain(text), marked(`<${portalUrl}${link.path}|${link.text}>`)],
    };
  }
  if (message.kind === "test") {
    return {
      title: TEST_WORDS.title,
      blocks: [marked(`*${TEST_WORDS.title}*\n${TEST_WORDS.text}`)],
    };
  }
  const { title, text } = CHECKPOINT_WORDS;
  return {
    title,
    blocks: [
      marked(`*${title}*\n${text} Save these lines as a file that ends with a line break.`),
      marked(`\`\`\`\n${escaped(message.checkpoint)}\`\`\``),
    ],
  };
}

/** Slack shows the deadline in each reader's own zone. */
export function deadline(hold: HoldNote): string {
  const inUtc = deadlineWords(hold);
  if (hold.expires_at === null) return inUtc;
  const seconds = Math.floor(Date.parse(hold.expires_at) / 1000);
  return `<!date^${seconds}^Decide by {date_short_pretty} {time}|${inUtc}>`;
}

export function plainText(text: string): PlainTextElement {
  return { type: "plain_text", text: escaped(text), emoji: false };
}

export function plain(text: string): KnownBlock {
  return { type: "section", text: plainText(text) };
}

/** Only for the portal's own words. */
export function marked(text: string): KnownBlock {
  return { type: "section", text: { type: "mrkdwn", text, verbatim: true } };
}

/** A name, and under it a value with every space and line break as it stands. */
export function literal(name: string, value: string): KnownBlock {
  return {
    type: "rich_text",
    elements: [
      {
        type: "rich_text_section",
        elements: [{ type: "text", text: name, style: { bold: true } }],
      },
      { type: "rich_text_preformatted", elements: [{ type: "text", text: value }] },
    ],
  };
}

export function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
