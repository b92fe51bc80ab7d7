// Codex skips a hook without a word unless the user's config.toml holds the hash of its entry. The
// hash stands under a key made of the entry's file and its position there.
import { parse } from "smol-toml";
import { OperatorError } from "@/lib/core/base/errors";
import { membersOf } from "@/lib/core/protocol/json-members";
import type { Fields, Machine, SettingsFile, User } from "./adapter";
import { USUAL_TIMEOUT_SECONDS } from "./shared/call-and-prompt";
import { isOurs } from "./shared/hook-lists";
import { parseSettings, withoutKey } from "./shared/json-settings";

interface Entry {
  key: string;
  event: string;
  matcher: unknown;
  hook: Fields;
}

/** A header and its lines, without the comments and blank lines that lead to the next header. */
const TABLE = /^[ \t]*\[.*\r?\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s#[].*\r?\n?)*/gm;

export function homeOf({ home, variables }: User): string {
  return variables.CODEX_HOME || `${home}/.codex`;
}

export function configFile(user: User): string {
  return `${homeOf(user)}/config.toml`;
}

/** The error never quotes the file, which may hold a secret. */
export function parseConfig({ path, text }: SettingsFile): Fields {
  try {
    return parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });
  } catch (error) {
    const line = Number(membersOf(error).line);
    throw new OperatorError(`${path} is not valid TOML, at line ${line}: mend it, and try again.`);
  }
}

/** Whether Codex would run our hook for this event in this file, as far as trust goes. */
export function isTrusted(file: SettingsFile, event: string, machine: Machine): boolean {
  const states = statesIn(parseConfig(machine.read(configFile(machine))));
  return entriesIn(file, machine).some((entry) => {
    const { enabled, trusted_hash } = membersOf(states[entry.key]);
    const isSought = entry.event === event && isOurs(entry.hook);
    return isSought && enabled !== false && trusted_hash === hashOf(entry, machine);
  });
}

/** Trusts our entries and no others. One of the user's that has moved keeps the state that it had. */
export function followHooks(
  config: SettingsFile,
  before: SettingsFile,
  after: SettingsFile,
  machine: Machine,
): string {
  const settings = parseConfig(config);
  const states = statesIn(settings);
  const [earlier, later] = [entriesIn(before, machine), entriesIn(after, machine)];
  const changes = new Map<string, unknown>(earlier.map(({ key }) => [key, undefined]));
  // Only our own entries come and go, so the others are still in the same order.
  const others = earlier.filter(({ hook }) => !isOurs(hook));
  for (const entry of later) {
    const at = others.findIndex(({ event }) => event === entry.event);
    const state = isOurs(entry.hook)
      ? { trusted_hash: hashOf(entry, machine) }
      : states[others.splice(at, 1)[0]?.key ?? ""];
    changes.set(entry.key, state);
  }
  for (const [key, state] of changes) {
    if (textOf(state) === textOf(states[key])) changes.delete(key);
  }
  const text = withStates(config.text, changes);
  if (!saysJustThat(text, settings, { ...states, ...Object.fromEntries(changes) })) {
    throw new OperatorError(
      `${config.path} was left as it is, since its hooks.state is not written as one table a hook.`,
    );
  }
  return text;
}

/** No library keeps a TOML file's comments, so whole tables are cut out and appended as text. */
function withStates(text: string, changes: Map<string, unknown>): string {
  const end = text.includes("\r\n") ? "\r\n" : "\n";
  const isChanged = (table: string): boolean =>
    Object.keys(statesIn(parseIfValid(table))).some((key) => changes.has(key));
  let changed = text;
  for (const { 0: table, index } of [...text.matchAll(TABLE)].toReversed()) {
    if (!isChanged(table)) continue;
    const above = changed.slice(0, index).replace(/(?<=\n)\r?\n$/, "");
    changed = above + changed.slice(index + table.length);
  }
  for (const [key, state] of changes) {
    if (state === undefined) continue;
    const values = Object.entries(membersOf(state)).map(
      ([name, one]) => `${name} = ${textOf(one)}`,
    );
    if (changed !== "") changed += changed.endsWith("\n") ? end : end + end;
    changed += [`[hooks.state.${textOf(key)}]`, ...values, ""].join(end);
  }
  return changed;
}

/** The edit is believed only if the parser finds these states in it, and all else as it was. */
function saysJustThat(text: string, settings: Fields, states: Fields): boolean {
  const edited = parseIfValid(text);
  const rest = (all: Fields): unknown[] => [
    withoutKey(all, "hooks"),
    withoutKey(membersOf(all.hooks), "state"),
  ];
  const found = statesIn(edited);
  return (
    textOf(rest(edited)) === textOf(rest(settings)) &&
    Object.keys({ ...found, ...states }).every((key) => textOf(found[key]) === textOf(states[key]))
  );
}

function parseIfValid(text: string): Fields {
  try {
    return parseConfig({ path: "", text });
  } catch {
    return { isInvalid: true };
  }
}

function textOf(value: unknown): string {
  return JSON.stringify(value, (_, one: unknown) => (typeof one === "bigint" ? `${one}` : one));
}

function statesIn(settings: Fields): Fields {
  return membersOf(membersOf(settings.hooks).state);
}

function entriesIn(file: SettingsFile, machine: Machine): Entry[] {
  const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(membersOf) : []);
  return Object.entries(membersOf(parseSettings(file).hooks)).flatMap(([name, groups]) => {
    const event = name.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();
    return listOf(groups).flatMap(({ matcher, hooks }, group) =>
      listOf(hooks).map((hook, position) => {
        const key = `${pathAsKeyed(file.path, machine)}:${event}:${group}:${position}`;
        return { key, event, matcher, hook };
      }),
    );
  });
}

/** Codex follows the links in CODEX_HOME, but not those in HOME. */
function pathAsKeyed(path: string, machine: Machine): string {
  const { CODEX_HOME } = machine.variables;
  const isMoved = CODEX_HOME && path === machine.resolve(CODEX_HOME, "hooks.json");
  return isMoved ? `${machine.realPath(machine.resolve(CODEX_HOME))}/hooks.json` : path;
}

/** Codex hashes the entry as JSON with sorted keys, once it has filled in the defaults. */
function hashOf({ event, matcher, hook }: Entry, machine: Machine): string {
  const {
    async = false,
    command,
    onFailure,
    statusMessage,
    timeout = USUAL_TIMEOUT_SECONDS,
  } = hook;
  const filled = { async, command, onFailure, statusMessage, timeout, type: hook.type };
  const isAllKnown = Object.keys(hook).every((key) => key in filled);
  const identity = { event_name: event, hooks: [isAllKnown ? filled : hook], matcher };
  return `sha256:${machine.sha256(JSON.stringify(identity))}`;
}
