// The prices that several kinds of tool share.
import { type Effect, effect, unknown } from "../effect";
import type { Revision } from "../paths/skill-files";
import type { Place, Price } from "../price";
import { priceCommand } from "../price-command";
import { priceFile } from "../price-file";
import { type Arguments, stringsIn } from "./tool-call";
import { loopbackPort } from "../workstation/loopback";

/** Longer text is content, and no path. */
const LONGEST_PATH = 4096;

export function asEffect(price: Price): Effect {
  return { ...price, isNetwork: price.overlays.length > 0 };
}

export function unreadable(): Effect {
  return unknown("unknown_input", "Its input is not in the form that the tool is known to take.");
}

export function onFile(
  access: Parameters<typeof priceFile>[0],
  path: unknown,
  place: Place,
  revisions: Revision[] = [],
): Effect {
  return typeof path === "string" && path !== ""
    ? asEffect(priceFile(access, path, place, revisions))
    : unreadable();
}

/** What a built-in file tool would write, under any of their names for it. */
export function revisionsIn(input: Arguments): Revision[] {
  const edits: unknown[] = Array.isArray(input.edits) ? input.edits : [];
  return [input, ...edits].flatMap((one) => {
    const edit = Object(one) as Arguments;
    return [
      ...revision(null, edit.content),
      ...revision(null, edit.file_text),
      ...revision(edit.old_string, edit.new_string),
      ...revision(edit.oldString, edit.newString),
      ...revision(edit.old_str ?? "", edit.new_str),
    ];
  });
}

function revision(before: unknown, after: unknown): Revision[] {
  if (typeof after !== "string") return [];
  return [{ before: typeof before === "string" ? before : null, after }];
}

/** For a command that is not the call's own `command`, so that no part of it can be marked. */
export function onText(command: string, place: Place): Effect {
  return { ...asEffect(priceCommand(command, place)), span: null };
}

export function onUrl(url: unknown, place: Place): Effect[] {
  if (typeof url !== "string") return [unreadable()];
  const parsed = URL.canParse(url) ? new URL(url) : null;
  if (parsed?.protocol === "file:") {
    return [onFile("read", parsed.pathname.replace(/%[0-7][0-9a-f]/gi, decodeURIComponent), place)];
  }
  if (parsed && /^(javascript|data|view-source):$/.test(parsed.protocol)) {
    return [unknown("unknown_tool", "Its address is a program for the browser.")];
  }
  const port = loopbackPort(url);
  const isLocal = port !== null && port !== place.workstation?.portalPort;
  const local = isLocal && { confined: true, allowances: { loopbackPorts: [port] } };
  return [effect("query", "none", { target: { kind: "url", ref: url }, ...local })];
}

/** Whatever a tool is, an argument that names one of the gate's files holds it. */
export function gateFilesIn(input: Arguments, access: "read" | "edit", place: Place): Effect[] {
  const paths = stringsIn(input)
    .map(([, text]) => text.replace(/^file:\/\//i, ""))
    .filter((text) => text.length <= LONGEST_PATH && /^[^\n]*[./][^\n]*$/.test(text));
  return paths
    .map((path) => onFile(access, path, place))
    .filter(({ holdReason }) => holdReason !== null);
}
