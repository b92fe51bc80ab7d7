// A letter, and how it looks as plain text and as HTML.
export type Paragraph =
  { text: string; look?: "strong" | "bold" | "code" | "quiet" } | { text: string; url: string };

export interface Letter {
  subject: string;
  paragraphs: Paragraph[];
  file?: { name: string; text: string };
}

const STYLES = {
  body:
    "margin:0 auto;padding:24px 16px;max-width:600px;" +
    "font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere",
  plain: "margin:0 0 10px",
  strong: "margin:0 0 10px;font-size:17px;font-weight:600",
  bold: "margin:0 0 10px;font-weight:600",
  code:
    "margin:0 0 10px;padding:10px 12px;border-radius:6px;background:#f3f3f5;" +
    "color:#18181c;font:13px/1.5 ui-monospace,monospace;white-space:pre-wrap",
  quiet: "margin:0 0 10px;font-size:13px;color:#6b6b76",
  link:
    "display:inline-block;margin:4px 0 18px;padding:9px 14px;border-radius:6px;" +
    "background:#18181c;color:#ffffff;font-weight:500;text-decoration:none",
};

export function plainTextOf({ paragraphs }: Letter): string {
  const parts = paragraphs.map((paragraph) =>
    "url" in paragraph ? `${paragraph.text}: ${paragraph.url}` : paragraph.text,
  );
  return `${parts.join("\n\n")}\n`;
}

export function htmlOf({ paragraphs }: Letter): string {
  const head = '<head><meta name="viewport" content="width=device-width, initial-scale=1"></head>';
  return [
    "<!doctype html>",
    `<html lang="en">${head}<body><div style="${STYLES.body}">`,
    ...paragraphs.map(paragraphHtml),
    "</div></body></html>\n",
  ].join("\n");
}

function paragraphHtml(paragraph: Paragraph): string {
  const text = escaped(paragraph.text);
  return "url" in paragraph
    ? `<div><a href="${escaped(paragraph.url)}" style="${STYLES.link}">${text}</a></div>`
    : `<p style="${STYLES[paragraph.look ?? "plain"]}">${text}</p>`;
}

function escaped(text: string): string {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;");
}
