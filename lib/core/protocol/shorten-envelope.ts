import { placeKeys } from "./envelope";
import { ExactNumber, type ExactJson, type ExactObject, isExactObject } from "./exact-json";

/** Names the keys of `params` and `context` that were left out. */
export const OMITTED = "holdpoint_omitted";

const WHOLE_PARTS = ["reeflex_version", "agent", "action", "target", "magnitude", "axes"];
const KEPT_KEYS = {
  params: [
    "command",
    "path",
    "file_path",
    "notebook_path",
    "url",
    "amount",
    "currency",
    ...placeKeys.Folder,
  ],
  context: [
    "command_preview",
    "hold_reason",
    "danger_signature",
    "priced_as",
    "tool",
    "classification_tier",
    "overlays",
    "binds_place",
    "project",
    "home",
    "tmpdir",
    "confined_except",
    "loopback_ports",
    "scratch",
    "pushes",
    ...Object.values(placeKeys).flat(),
  ],
};
const MOST_NAMED = 50;

/**
 * What is kept of an allowed action: the command or path and where it ran, and no text that could
 * be a file's contents.
 */
export function shortenEnvelope(envelope: ExactObject): ExactObject {
  const kept = Object.entries(envelope).filter(([key]) => WHOLE_PARTS.includes(key));
  const omitted: string[] = [];
  for (const [part, keys] of Object.entries(KEPT_KEYS)) {
    const sent = envelope[part];
    const members = isExactObject(sent) ? Object.entries(sent) : [];
    const isKept = ([key, value]: [string, ExactJson]): boolean =>
      keys.includes(key) ||
      value === null ||
      value instanceof ExactNumber ||
      ["number", "boolean"].includes(typeof value);
    kept.push([part, Object.fromEntries(members.filter(isKept))]);
    omitted.push(
      ...members
        .filter((member) => !isKept(member))
        .slice(0, MOST_NAMED)
        .map(([key]) => `${part}.${key.slice(0, 64).toWellFormed()}`),
    );
  }
  return Object.fromEntries(omitted.length > 0 ? [...kept, [OMITTED, omitted]] : kept);
}
