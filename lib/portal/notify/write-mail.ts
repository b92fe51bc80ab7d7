import {
  CHECKPOINT_WORDS,
  deadlineWords,
  described,
  headline,
  type Message,
  originWords,
  restWords,
  TEST_WORDS,
} from "./message";

type Paragraph =
  { text: string; look?: "strong" | "bold" | "code" | "quiet" } | { text: string; url: string };

export interface Letter {
  subject: string;
  paragraphs: Paragraph[];
  file?: { name: string; text: string };
}

const STYLES = {
  body: "margin:0 auto;padding:24px 16px;max-width:600px;font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere",
  plain: "margin:0 0 10px",
  strong: "margin:0 0 10px;font-size:17px;font-weight:600",
  bold: "margin:0 0 10px;font-weight:600",
  code: "margin:0 0 10px;padding:10px 12px;border-radius:6px;background:#f3f3f5;color:#18181c;font:13px/1.5 ui-monospace,monospace;white-space:pre-wrap",
  quiet: "margin:0 0 10px;font-size:13px;color:#6b6b76",
  link: "display:inline-block;margin:4px 0 18px;padding:9px 14px;border-radius:6px;background:#18181c;color:#ffffff;font-weight:500;text-decoration:none",
};

export function letterOf(message: Message, portalUrl: string): Letter {
  if (message.kind === "test") {
    return {
      subject: TEST_WORDS.title,
      paragraphs: [
        { text: TEST_WORDS.text },
        { text: "Open Holdpoint", url: `${portalUrl}/app/holds` },
      ],
    };
  }
  if (message.kind === "checkpoint") {
    const file = { name: `checkpoint-${message.time.slice(0, 10)}.txt`, text: message.checkpoint };
    return {
      subject: CHECKPOINT_WORDS.title,
      paragraphs: [
        { text: `The log's signed checkpoint is attached. ${CHECKPOINT_WORDS.text}` },
        { text: message.checkpoint, look: "code" },
      ],
      file,
    };
  }
  const rest = restWords(message);
  const holds = described(message).flatMap((hold): Paragraph[] => [
    { text: hold.action.sentence, look: "strong" },
    ...(hold.action.command ? [{ text: hold.action.command, look: "code" as const }] : []),
    { text: `${originWords(hold.action)} ${hold.action.needs ?? ""}`.trim() },
    { text: `${deadlineWords(hold)}.`, look: "bold" },
    { text: "Open the hold", url: hold.url },
  ]);
  const footer = {
    text: "Opening a link decides nothing, and neither does a reply. Read the whole action in Holdpoint before you decide.",
    look: "quiet",
  } as const;
  return {
    subject: headline(message),
    paragraphs: [
      ...holds,
      ...(rest ? [{ text: rest, url: `${portalUrl}/app/holds` }] : []),
      footer,
    ],
  };
}

export function plainTextOf({ paragraphs }: Letter): string {
  return `${paragraphs.map((paragraph) => ("url" in paragraph ? `${paragraph.text}: ${paragraph.url}` : paragraph.text)).join("\n\n")}\n`;
}

export function htmlOf({ paragraphs }: Letter): string {
  const parts = paragraphs.map((paragraph) =>
    "url" in paragraph
      ? `<div><a href="${escaped(paragraph.url)}" style="${STYLES.link}">${escaped(paragraph.text)}</a></div>`
      : `<p style="${STYLES[paragraph.look ?? "plain"]}">${escaped(paragraph.text)}</p>`,
  );
  return `<!doctype html>\n<html lang="en"><head><meta name="viewport" content="width=device-width, initial-scale=1"></head><body><div style="${STYLES.body}">\n${parts.join("\n")}\n</div></body></html>\n`;
}

function escaped(text: string): string {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;");
}
