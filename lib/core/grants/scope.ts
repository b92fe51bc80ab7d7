// What a grant is for. The verifier works a scope out again from each use, so what this file answers
// for the same call must never change. That is why it depends on no pricing.
import { toHex } from "@/lib/core/base/bytes";
import { sha256 } from "@/lib/core/crypto/primitives";
import {
  actorText,
  bindsPlace,
  commandOf,
  differingPreview,
  placeOf,
  textAt,
} from "@/lib/core/protocol/envelope";
import {
  compactJson,
  type ExactJson,
  type ExactObject,
  isExactObject,
} from "@/lib/core/protocol/exact-json";
import type { Reach } from "@/lib/core/protocol/grant";
import { wordsOf } from "@/lib/core/protocol/normalise";
import { reportedFiles } from "@/lib/core/protocol/reported-files";

/** Who asks, as the entries name them. `agent` is the credential, or null for a gate's token. */
export interface Asker {
  gate: string;
  agent: string | null;
  session: string;
}

/** Beside a command, these say nothing of what it does. */
const REMARKS = words("description timeout timeout_ms");
/** What an edit writes. Every other argument may name a second target, so a scope keeps it. */
const CONTENT = words(`
  content contents text file_text new_source edits instruction insert_line replace_all replaceAll
  old_string new_string oldString newString old_str new_str oldText newText expected_replacements`);
/** An argument or a tool with one of these words in its name may be given something to run. */
const PROGRAM_WORDS = words(`
  command commands commandline cmd cmds cmdline argv args arguments stdin keys keystrokes chars
  script scripts snippet program expression expr function javascript js python lua patch shell
  bash sh zsh powershell terminal repl exec execute eval evaluate statement statements stmt query
  queries mutation pipeline sql cypher gremlin sparql graphql gql cql kql aql ddl dml promql
  ssh spawn interpreter cli kubectl psql pwsh applescript osascript ruby perl php typescript`);
/** In an argument's name this is often a noun, as in `run_id`. */
const RUNNING_TOOL = /\brun\b/;
/** A `code` after one of these is a label. */
const KINDS_OF_CODE = words("country currency language postal zip area status error promo coupon");
/** Some editors call their operation `command`. */
const EDITOR_OPERATIONS = words("view create str_replace insert undo_edit");

/** Equal for the calls that one grant is for. Null if this call has no scope of that reach. */
export function scopeOf(envelope: ExactObject, reach: Reach, asker: Asker): string | null {
  const own = { command: commandScope, target: targetScope, tool: toolScope }[reach](envelope);
  if (own === null) return null;
  return compactJson([
    reach,
    [asker.gate, asker.agent, asker.session, actorText(envelope)],
    textAt(envelope, "action", "namespace"),
    textAt(envelope, "action", "ability"),
    textAt(envelope, "target", "environment"),
    own,
  ]);
}

/**
 * `salt` is that of the granted hold's envelope. It is erased with the envelope, after which the
 * hashes can still be compared, but no guess can be tested against them.
 */
export function scopeHash(salt: Uint8Array, scope: string): string {
  return toHex(sha256(salt, `holdpoint grant scope\n${scope}`));
}

/** Whether the call may carry a command, a statement, a script or code. In doubt, it does. */
export function takesProgram(envelope: ExactObject): boolean {
  if (commandOf(envelope) !== null || reportedFiles(envelope).length > 0) return true;
  const { command } = argumentsOf(envelope);
  const isOperation = typeof command === "string" && EDITOR_OPERATIONS.has(command);
  const given = without(argumentsOf(envelope), new Set(isOperation ? ["command"] : []));
  const ability = textAt(envelope, "action", "ability") ?? "";
  // The agent's own name, as in `claude-code/`, says nothing about its tool.
  const tool = ability.slice(ability.indexOf("/") + 1);
  const pricedAs = textAt(envelope, "context", "priced_as") ?? "";
  const isRunner = RUNNING_TOOL.test(wordsOf(tool).join(" "));
  return isRunner || [tool, pricedAs, ...keysIn(given)].some(namesProgram);
}

function commandScope(envelope: ExactObject): ExactJson {
  const command = commandOf(envelope);
  const files = reportedFiles(envelope)
    .map(({ path, real_path, sha256: hash }) => compactJson([path, real_path ?? path, hash]))
    .sort();
  return [
    command ?? operationOf(envelope),
    differingPreview(envelope),
    without(argumentsOf(envelope), command === null ? new Set() : REMARKS),
    boundPlace(envelope),
    files,
  ];
}

function targetScope(envelope: ExactObject): ExactJson | null {
  if (textAt(envelope, "target", "ref") === null || takesProgram(envelope)) return null;
  // The grant's own bounds judge the amount.
  const varying = new Set([...CONTENT, "amount"]);
  const given = argumentsOf(envelope);
  const fixed = [operationOf(envelope), without(given, varying), boundPlace(envelope)];
  return [...fixed, ...restOfEdits(given)];
}

/** Each of a list of edits may name a target of its own, beside what it writes. */
function restOfEdits({ edits = [] }: ExactObject): string[] {
  const rests = [edits]
    .flat()
    .map((edit) => compactJson(isExactObject(edit) ? without(edit, CONTENT) : edit));
  return [...new Set(rests)].filter((rest) => rest !== "{}").sort();
}

function toolScope(envelope: ExactObject): ExactJson | null {
  return textAt(envelope, "action", "ability") === null || takesProgram(envelope) ? null : [];
}

function operationOf(envelope: ExactObject): ExactJson {
  return [
    textAt(envelope, "action", "verb"),
    textAt(envelope, "target", "kind"),
    textAt(envelope, "target", "ref"),
  ];
}

function boundPlace(envelope: ExactObject): ExactJson {
  return bindsPlace(envelope) ? placeOf(envelope) : null;
}

/** Arguments that are no object count as one, which is taken for a list of words to run. */
function argumentsOf({ params = null }: ExactObject): ExactObject {
  if (params === null) return {};
  return isExactObject(params) ? params : { args: params };
}

/** Sorted, since a model does not keep to one order. */
function without(given: ExactObject, keys: Set<string>): ExactObject {
  const kept = Object.entries(given).filter(([key]) => !keys.has(key));
  return Object.fromEntries(kept.sort(([one], [other]) => (one < other ? -1 : 1)));
}

function keysIn(value: ExactJson): string[] {
  if (Array.isArray(value)) return value.flatMap(keysIn);
  if (!isExactObject(value)) return [];
  return Object.entries(value).flatMap(([key, member]) => [key, ...keysIn(member)]);
}

function namesProgram(name: string): boolean {
  return wordsOf(name).some(
    (word, at, all) =>
      PROGRAM_WORDS.has(word) || (word === "code" && !KINDS_OF_CODE.has(all[at - 1] ?? "")),
  );
}

function words(list: string): Set<string> {
  return new Set(list.trim().split(/\s+/));
}
