import { toHex } from "@/lib/core/base/bytes";
import { sha256 } from "@/lib/core/crypto/primitives";
import { commandOf, textAt, valueAt } from "@/lib/core/protocol/envelope";
import { asciiJson, type ExactObject } from "@/lib/core/protocol/exact-json";
import { INCIDENTAL } from "@/lib/core/protocol/shown-arguments";
import { MASK } from "@/lib/core/secrets/values";
import { argumentsOf } from "@/lib/core/wording/other-arguments";

/** These say how a shell runs its command. For another tool they may be the call's very content. */
const SHELL_OPTIONS = new Set(["description", "timeout", "run_in_background"]);
const SHELL_TOOL = /(?:^|[/_])(?:bash|shell|powershell|terminal)$/i;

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
  const isShell = SHELL_TOOL.test(textAt(envelope, "action", "ability") ?? "");
  const others = given.filter(
    ([name]) => !isCommandLine && name !== "command" && !(isShell && SHELL_OPTIONS.has(name)),
  );
  return hashOf([command.trim(), Object.fromEntries(others)]);
}

/** For a call whose arguments release 1 did not keep, so that only its summary tells of them. */
export function summaryKeyOf(row: { summary: string; target: string | null }): string {
  // Release 1 masked less, and what was masked since has another mark.
  const plain = (text: string): string => text.replace(/⟦masked[^⟧]*⟧/g, MASK);
  return hashOf(["summary", plain(row.summary), row.target && plain(row.target)]);
}

function hashOf(parts: (string | null | ExactObject)[]): string {
  return toHex(sha256(asciiJson(parts)));
}
