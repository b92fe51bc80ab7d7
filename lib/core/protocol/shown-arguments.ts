import { commandOf, placeKeys, textAt } from "./envelope";
import { type ExactObject, isExactObject } from "./exact-json";

/** What a client adds to any call's `params`. They say nothing of what the call would do. */
export const INCIDENTAL = new Set<string>([
  ...placeKeys.Folder,
  "holdpoint_cwd",
  "tool_name",
  "verb_source",
]);

/**
 * Whether it is a tool's call that has its arguments in place of a command. A client that names the
 * tool in `context.tool` sends them all, so its call of a tool that takes none is whole too.
 */
export function showsArguments(envelope: ExactObject): boolean {
  const { params } = envelope;
  if (!isExactObject(params) || commandOf(envelope) !== null) return false;
  return (
    Object.keys(params).some((name) => !INCIDENTAL.has(name)) ||
    textAt(envelope, "context", "tool") !== null
  );
}
