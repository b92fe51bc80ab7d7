import { toHex } from "@/lib/base/bytes";
import { sha256 } from "@/lib/crypto/primitives";
import { argumentsOf } from "@/lib/describe/other-arguments";
import { commandOf, placeKeys, textAt, valueAt } from "@/lib/protocol/envelope";
import { asciiJson, type ExactObject } from "@/lib/protocol/exact-json";

/** Arguments that say how or where a call runs. A retry may change them, and is still a copy. */
const INCIDENTAL = new Set<string>([
  ...placeKeys.Folder,
  "holdpoint_cwd",
  "description",
  "timeout",
  "run_in_background",
  "tool_name",
  "verb_source",
]);

/**
 * Equal for envelopes that hold the same command, or the same call of a tool, whoever sent them
 * and wherever they would run. An erasure finds its copies by it. Null if there is nothing to copy.
 */
export function copyKeyOf(envelope: ExactObject): string | null {
  const command = commandOf(envelope);
  const given = argumentsOf(envelope).filter(([name]) => !INCIDENTAL.has(name));
  if (command === null) {
    const target = textAt(envelope, "target", "ref");
    if (target === null && given.length === 0) return null;
    return hashOf([textAt(envelope, "action", "ability"), target, Object.fromEntries(given)]);
  }
  // One word, or a gate's preview, may only name an operation, whose arguments then tell it apart.
  const argument = valueAt(envelope, "params", "command");
  const isCommandLine = (argument === command || Array.isArray(argument)) && /\s/.test(command);
  const others = given.filter(([name]) => !isCommandLine && name !== "command");
  return hashOf([command.trim(), Object.fromEntries(others)]);
}

function hashOf(parts: (string | null | ExactObject)[]): string {
  return toHex(sha256(asciiJson(parts)));
}
