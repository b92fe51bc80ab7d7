// Settings in JSON with comments. A change touches only the members that differ, so that all else
// stays as its author wrote it. jsonc-parser's own `modify` drops the comments beside a removal.
import { createScanner, type Node, parseTree } from "jsonc-parser";
import { OperatorError } from "@/lib/core/base/errors";
import { isRecord } from "@/lib/core/protocol/json-members";
import type { Fields, SettingsFile } from "../adapter";
import { parseSettings, SETTINGS_REMEDY } from "./json-settings";

interface Source {
  text: string;
  indentation: string;
  lineEnd: string;
}

export function parseCommented({ path, text }: SettingsFile): Fields {
  try {
    return parseSettings({ path, text: withoutComments(text) });
  } catch {
    throw new OperatorError(
      `${path} is not a JSON object in UTF-8, with no trailing commas: ${SETTINGS_REMEDY}.`,
    );
  }
}

/** The file's new text. With no change, it is the old text. */
export function changeCommented(file: SettingsFile, change: (settings: Fields) => Fields): string {
  const before = parseCommented(file);
  const after = JSON.stringify(change(before));
  if (after === JSON.stringify(before)) return file.text;
  const indentation = /^[ \t]+(?=")/m.exec(file.text)?.[0] ?? "  ";
  const lineEnd = file.text.includes("\r\n") ? "\r\n" : "\n";
  const wanted: unknown = JSON.parse(after);
  let text = file.text;
  if (!parseTree(text)) text = `${text.trimEnd()}${lineEnd}{}${lineEnd}`.trimStart();
  for (;;) {
    const next = withOneEdit({ text, indentation, lineEnd }, parseTree(text) as Node, wanted);
    if (next === null) return text;
    text = next;
  }
}

/** The text, one edit nearer to having `wanted` at this node. Null if it has that already. */
function withOneEdit(source: Source, node: Node, wanted: unknown): string | null {
  if (node.type === "object" && isRecord(wanted)) return editObject(source, node, wanted);
  if (node.type === "array" && Array.isArray(wanted)) return editArray(source, node, wanted);
  if (node.children === undefined && JSON.stringify(node.value) === JSON.stringify(wanted)) {
    return null;
  }
  const value = laidOut(source, wanted, marginOf(source, node));
  return source.text.slice(0, node.offset) + value + source.text.slice(endOf(node));
}

function editObject(source: Source, node: Node, wanted: Fields): string | null {
  // Of two members with one name the last counts, as it does for JSON.parse.
  const members = new Map(node.children?.map((one) => [String(one.children?.[0]?.value), one]));
  for (const [name, member] of members) {
    if (!Object.hasOwn(wanted, name)) return withoutChild(source, member);
    const edited = withOneEdit(source, member.children?.[1] as Node, wanted[name]);
    if (edited !== null) return edited;
  }
  const missing = Object.keys(wanted).find((name) => !members.has(name));
  if (missing === undefined) return null;
  return withChild(source, node, `${JSON.stringify(missing)}: `, wanted[missing]);
}

function editArray(source: Source, node: Node, wanted: unknown[]): string | null {
  const items = node.children ?? [];
  for (const [at, item] of items.entries()) {
    if (at >= wanted.length) return withoutChild(source, item);
    const edited = withOneEdit(source, item, wanted[at]);
    if (edited === null) continue;
    const comesLater = items.slice(at + 1).some((one) => !withOneEdit(source, one, wanted[at]));
    return comesLater ? withoutChild(source, item) : edited;
  }
  return items.length < wanted.length ? withChild(source, node, "", wanted[items.length]) : null;
}

/** It goes last, below any comment that ends its parent. */
function withChild(source: Source, parent: Node, label: string, value: unknown): string {
  const { text, indentation, lineEnd } = source;
  const margin = marginOf(source, parent);
  const inner = margin + indentation;
  const bracket = endOf(parent) - 1;
  let above = text.slice(0, bracket).trimEnd();
  const last = parent.children?.at(-1);
  if (last) above = `${above.slice(0, endOf(last))},${above.slice(endOf(last))}`;
  const child = inner + label + laidOut(source, value, inner);
  return [above, child, margin + text.slice(bracket)].join(lineEnd);
}

/** One comma goes with it. The comments around and within it stay. */
function withoutChild(source: Source, child: Node): string {
  const { text, lineEnd } = source;
  const parent = child.parent as Node;
  const siblings = parent.children ?? [];
  const at = siblings.indexOf(child);
  const [previous, next] = [siblings[at - 1], siblings[at + 1]];
  let above = text.slice(0, child.offset);
  let below = text.slice(endOf(child));
  if (next) below = withoutComma(below, 0);
  else if (previous) above = withoutComma(above, endOf(previous));

  const own = text.slice(child.offset, endOf(child));
  const newLine = lineEnd + marginOf(source, child);
  for (const comment of commentsIn(own)) above += comment + newLine;
  const isLeftEmpty = above.trimEnd().length === parent.offset + 1 && /^\s*[}\]]/.test(below);
  if (isLeftEmpty) return above.trimEnd() + below.trimStart();
  return (/^\r?\n/.test(below) ? above.trimEnd() : above) + below;
}

function withoutComma(text: string, from: number): string {
  const comma = tokensOf(text.slice(from)).find(({ token }) => token === ",");
  return comma ? text.slice(0, from + comma.at) + text.slice(from + comma.at + 1) : text;
}

function commentsIn(text: string): string[] {
  return tokensOf(text).flatMap(({ token }) => (isComment(token) ? token : []));
}

function withoutComments(text: string): string {
  return tokensOf(text)
    .map(({ token }) => (isComment(token) ? " " : token))
    .join("");
}

function isComment(token: string): boolean {
  return /^\/\/|^\/\*[^]*\*\/$/.test(token);
}

function tokensOf(text: string): { token: string; at: number }[] {
  const scanner = createScanner(text);
  const tokens: { token: string; at: number }[] = [];
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const at = scanner.getTokenOffset();
    tokens.push({ token: text.slice(at, scanner.getPosition()), at });
  }
  return tokens;
}

function laidOut({ indentation, lineEnd }: Source, value: unknown, margin: string): string {
  return JSON.stringify(value, null, indentation).replaceAll("\n", lineEnd + margin);
}

/** The white space that starts the node's first line. */
function marginOf({ text }: Source, { offset }: Node): string {
  const line = text.slice(text.lastIndexOf("\n", offset) + 1, offset);
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
