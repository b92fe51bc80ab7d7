import { toHex } from "@/lib/core/base/bytes";
import { quoteWord } from "@/lib/core/base/shell-words";
import { sha256 } from "@/lib/core/crypto/primitives";
import {
  asciiJson,
  compactJson,
  type ExactJson,
  ExactNumber,
  type ExactObject,
  isExactObject,
} from "./exact-json";
import { reportedFiles } from "./reported-files";

const HASHED_PARTS = ["action", "axes", "magnitude", "target"];

/**
 * The clients' `envelope_hash`. It covers neither the command nor `params`, so equal hashes are not
 * equal actions.
 */
export function envelopeHash(envelope: ExactObject): string {
  const parts = Object.entries(envelope).filter(([key]) => HASHED_PARTS.includes(key));
  return toHex(sha256(asciiJson(Object.fromEntries(parts))));
}

export function valueAt(
  envelope: ExactObject,
  section: string,
  key: string,
): ExactJson | undefined {
  const part = envelope[section];
  return isExactObject(part) ? part[key] : undefined;
}

export function textAt(envelope: ExactObject, section: string, key: string): string | null {
  const value = valueAt(envelope, section, key);
  return typeof value === "string" && value !== "" ? value : null;
}

export function numberAt(envelope: ExactObject, section: string, key: string): number | null {
  const value = valueAt(envelope, section, key);
  if (value instanceof ExactNumber) return Number(value.text);
  return typeof value === "number" ? value : null;
}

/** The tool's own argument is what would run. A preview only describes it. */
export function commandOf(envelope: ExactObject): string | null {
  const argument = valueAt(envelope, "params", "command");
  const isWords =
    Array.isArray(argument) &&
    argument.length > 0 &&
    argument.every((word) => typeof word === "string");
  return isWords
    ? argument.map(quoteWord).join(" ")
    : ((isOperation(envelope) ? null : textAt(envelope, "params", "command")) ??
        textAt(envelope, "context", "command_preview"));
}

/**
 * OpenHands's editor and tracker call their operation `command`. It is an argument like the others,
 * and nothing that a shell runs.
 */
function isOperation(envelope: ExactObject): boolean {
  return (
    /(_editor|task_tracker)$/.test(textAt(envelope, "action", "ability") ?? "") &&
    /^(view|create|str_replace|insert|undo_edit|plan)$/.test(
      textAt(envelope, "params", "command") ?? "",
    )
  );
}

/** The preview, unless it is the command, whole or cut short. */
export function differingPreview(envelope: ExactObject): string | null {
  const preview = textAt(envelope, "context", "command_preview");
  if (preview === null) return null;
  const start = preview
    .trim()
    .replace(/(\.\.\.|…)$/, "")
    .trimEnd();
  return commandOf(envelope)?.trimStart().startsWith(start) ? null : preview;
}

/** Where an agent says that the action would run. Each fact may come under any of several keys. */
export const placeKeys = {
  Machine: ["hostname", "host", "machine"],
  Folder: ["cwd", "working_dir"],
  Repository: ["repository", "repo"],
  Branch: ["branch"],
  "CI run": ["ci_run"],
} as const;

export function placeOf(envelope: ExactObject): { name: string; value: string }[] {
  return Object.entries(placeKeys).flatMap(([name, keys]) => {
    const inContext = keys.map((key) => textAt(envelope, "context", key));
    const inParams = name === "Folder" ? keys.map((key) => textAt(envelope, "params", key)) : [];
    const value = [...inParams, ...inContext].find((found) => found !== null);
    return value ? [{ name, value }] : [];
  });
}

/**
 * Whether an approval is good only in the place that the envelope names. A client may say that the
 * place is no part of the action, but not of a command, or of anything with files behind it.
 */
export function bindsPlace(envelope: ExactObject): boolean {
  return (
    valueAt(envelope, "context", "binds_place") !== false ||
    commandOf(envelope) !== null ||
    reportedFiles(envelope).length > 0
  );
}

/**
 * Equal for the same action. The hash alone leaves out the arguments, the command, the place and
 * the files behind the command. A place that is not bound differs from every place that is.
 */
export function actionText(envelope: ExactObject): string {
  return compactJson([
    envelopeHash(envelope),
    envelope.params ?? {},
    textAt(envelope, "context", "command_preview"),
    bindsPlace(envelope) ? placeOf(envelope) : null,
    reportedFiles(envelope).map(({ path, real_path, sha256: hash }) => [
      path,
      real_path ?? path,
      hash,
    ]),
  ]);
}

export function actorText(envelope: ExactObject): string {
  return compactJson([
    valueAt(envelope, "agent", "id") ?? null,
    valueAt(envelope, "agent", "on_behalf_of") ?? null,
  ]);
}
