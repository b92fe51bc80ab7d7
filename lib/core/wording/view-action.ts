import {
  bindsPlace,
  commandOf,
  differingPreview,
  placeOf,
  textAt,
  valueAt,
} from "@/lib/core/protocol/envelope";
import {
  compactJson,
  type ExactJson,
  type ExactObject,
  isExactObject,
} from "@/lib/core/protocol/exact-json";
import type { ActionView, Field } from "@/lib/core/protocol/inbox-api";
import { isCommandCut } from "@/lib/core/protocol/not-shown";
import { type Finder, finderFor } from "@/lib/core/secrets/envelope-secrets";
import type { View } from "@/lib/core/secrets/find-secrets";
import { codeSegments, type Segment, segmentsToText, type Span } from "./segments";
import { viewFiles, withoutFiles } from "./view-files";

type Leaf = { path: string[]; value: ExactJson };

const EXPLANATION_KEYS = [
  "explanation",
  "description",
  "summary",
  "thought",
  "justification",
  "hold_reason",
];
/** A list this long is one block of JSON, because a row for each item would drown the page. */
const LONGEST_LIST_IN_ROWS = 50;

/**
 * Everything in an envelope, sorted into what a reviewer asks about. Nothing is left out or cut
 * short.
 */
export function viewAction(envelope: ExactObject, seen: View | "revealed"): ActionView {
  const find: Finder = seen === "revealed" ? () => [] : finderFor(envelope, seen);
  let masked = 0;
  const show = (text: string, key: string = "", priced: Span | null = null): Segment[] => {
    const segments = codeSegments(text, find(text, key), priced);
    masked += segments.filter((segment) => segment.kind === "secret").length;
    return segments;
  };
  const showIfAny = (text: string | null): Segment[] | null => (text === null ? null : show(text));
  // An item of a list goes by the list's name, as in {"Authorization": ["Bearer …"]}.
  const toField = ({ path, value }: Leaf): Field => ({
    name: fieldName(path, find),
    value: show(
      leafText(value),
      path.findLast((key) => !/^\d+$/.test(key)),
    ),
  });

  // A prompt is not what is approved, so a value in doubt stays masked for a decider too.
  const showPrompt = (text: string): Segment[] => {
    const secrets = seen === "revealed" ? [] : finderFor(envelope)(text, "prompt");
    masked += secrets.length;
    return codeSegments(text, secrets);
  };

  const prompt = textAt(envelope, "context", "prompt");
  const command = commandOf(envelope);
  const preview = differingPreview(envelope);
  const because = textAt(envelope, "context", "priced_because");
  // A hook that holds a call to protect itself gives its own reason, which must not pass for the
  // agent's candour.
  const explanation =
    EXPLANATION_KEYS.map((key) => textAt(envelope, "context", key)).find(
      (text) => text !== null && !because?.endsWith(text),
    ) ?? null;
  const { params, ...rest } = envelope;
  const isCommand = ({ path, value }: Leaf): boolean =>
    value !== null &&
    (value === command || value === preview) &&
    /^(command|context\.command_preview)$/.test(path.join("."));
  const files = viewFiles(envelope, show);
  const view = {
    command: command === null ? null : show(command, "", pricedSpanOf(envelope, command)),
    command_looks_cut: isCommandCut(envelope),
    differing_preview: showIfAny(preview),
    priced_because: showIfAny(because),
    priced_by: "client" as const,
    tool: showIfAny(
      textAt(envelope, "context", "tool") ??
        (command === null ? textAt(envelope, "action", "ability") : null),
    ),
    target: showIfAny(textAt(envelope, "target", "ref")),
    arguments: argumentLeaves(params)
      .filter((leaf) => !isCommand(leaf))
      .sort((one, other) => Number(isNewText(one)) - Number(isNewText(other)))
      .map(toField),
    place: placeOf(envelope).map(({ name, value }) => ({ name, value: show(value) })),
    place_is_bound: bindsPlace(envelope),
    files,
    explanation: showIfAny(explanation),
    prompt: prompt === null ? null : showPrompt(prompt),
    on_behalf_of: showIfAny(textAt(envelope, "agent", "on_behalf_of")),
    session_id: showIfAny(textAt(envelope, "agent", "session_id")),
    rest: leavesOf(withoutFiles(rest), [])
      .filter((leaf) => !isCommand(leaf) && !isPrompt(leaf))
      .map(toField),
  };
  return { ...view, masked };
}

/**
 * Null for the whole command, where a mark would say nothing, and for a span that would cut a
 * character in two.
 */
function pricedSpanOf(envelope: ExactObject, command: string): Span | null {
  const span = valueAt(envelope, "context", "priced_span");
  const [start, end] = Array.isArray(span) ? span : [];
  if (
    typeof start !== "number" ||
    typeof end !== "number" ||
    !Number.isInteger(start) ||
    !Number.isInteger(end) ||
    start < 0 ||
    end <= start ||
    end > command.length
  ) {
    return null;
  }
  const part = command.slice(start, end);
  return part.isWellFormed() && part.trim() !== command.trim() ? [start, end] : null;
}

function isPrompt({ path, value }: Leaf): boolean {
  return typeof value === "string" && path.length === 2 && path.join(".") === "context.prompt";
}

/** An edit reads from the old text to the new, though its keys sort the other way. */
function isNewText({ path }: Leaf): boolean {
  return path.length === 1 && /^new(_str|_string|String)$/.test(path[0] ?? "");
}

function argumentLeaves(params: ExactJson | undefined): Leaf[] {
  if (params === undefined || params === null) return [];
  return isExactObject(params) ? leavesOf(params, []) : leavesOf(params, ["params"]);
}

function leavesOf(value: ExactJson, path: string[]): Leaf[] {
  const isRows =
    isExactObject(value) || (Array.isArray(value) && value.length <= LONGEST_LIST_IN_ROWS);
  const members = isRows ? Object.entries(value) : [];
  if (members.length === 0) return path.length === 0 ? [] : [{ path, value }];
  return members.flatMap(([key, member]) => leavesOf(member, [...path, key]));
}

/** A string that could be read as another type is quoted: "false" is not false. */
function leafText(value: ExactJson): string {
  return typeof value === "string" &&
    !/^(true|false|null|\{\}|\[\]|-?[\d.]+([eE][+-]?\d+)?|"[^"]*"|\s*)$/.test(value)
    ? value
    : compactJson(value);
}

function fieldName(path: string[], find: Finder): string {
  const quoted = (key: string): string => `"${key.replace(/["\\]/g, "\\$&")}"`;
  const name = path.map((key) => (/^[\w-]+$/.test(key) ? key : quoted(key))).join(".");
  return segmentsToText(codeSegments(name, find(name)));
}
