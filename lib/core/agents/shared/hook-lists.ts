// Several agents list their hooks alike: `[{ matcher, hooks: [{ type, command, timeout }] }]`.
// These functions find and change our entry in such a list, and leave all else as it is.
import { OperatorError } from "@/lib/core/base/errors";
import { quoteWord } from "@/lib/core/base/shell-words";
import { isRecord, membersOf } from "@/lib/core/protocol/json-members";
import type { Fields, NewHook } from "../adapter";
import { withoutKey } from "./json-settings";

type CommandHook = Fields & { command: string };

export interface OwnEntry {
  matcher: unknown;
  hook: CommandHook;
}

const OUR_COMMAND = /(^|[/\s])holdpoint(\.[cm]js)?['"]? hook [a-z]/;

/**
 * Only exit 2 blocks an action. A missing Node or client exits 127 or 1, and a client that is an
 * empty file exits 0.
 * @param reason For an agent that takes an exit 2 for a refusal only if it says something.
 */
export function blockingOnFailure({ command, client }: NewHook, reason?: string): string {
  const isWhole = client === undefined ? "" : ` && test -s ${quoteWord(client)}`;
  const saying = reason === undefined ? "" : ` || ! echo ${quoteWord(reason)} >&2`;
  return `${command}${isWhole}${saying} || exit 2`;
}

/** `keys` lead from the settings to the list. An earlier entry of ours is replaced. */
export function withEntry(settings: Fields, keys: string[], hook: Fields, path: string): Fields {
  const entry = { matcher: "*", hooks: [hook] };
  return changeList(settings, keys, path, (list) => {
    const isThere = list.some((one) => JSON.stringify(one) === JSON.stringify(entry));
    return isThere && ownEntries(settings, keys).length === 1 ? list : [...othersOf(list), entry];
  });
}

export function withoutEntries(settings: Fields, lists: string[][], path: string): Fields {
  return lists.reduce((changed, keys) => changeList(changed, keys, path, othersOf), settings);
}

export function ownEntries(settings: Fields, keys: string[]): OwnEntry[] {
  const list = keys.reduce<unknown>((part, key) => membersOf(part)[key], settings);
  return (Array.isArray(list) ? list : []).flatMap((entry) =>
    hooksOf(entry)
      .filter(isOurs)
      .map((hook) => ({ matcher: membersOf(entry).matcher, hook })),
  );
}

/** The ways in which this entry would let an action pass unasked. */
export function faultsOf({ matcher, hook }: OwnEntry): string[] {
  const faults: string[] = [];
  if (matcher !== undefined && matcher !== "" && matcher !== "*") {
    faults.push("matches only some tools");
  }
  if (hook.async === true || hook.if !== undefined) {
    faults.push(
      "is set to run in the background or only sometimes, so it cannot block every action",
    );
  }
  if (!/\|\|\s*exit 2\s*$/.test(hook.command)) {
    faults.push("does not end in “|| exit 2”, so an action would run if the hook could not start");
  }
  return faults;
}

export function disablesHooks(settings: Fields): boolean {
  return settings.disableAllHooks === true;
}

export function hooksDisabledProblem(path: string, title: string): string {
  return `${path} sets disableAllHooks, so ${title} runs no hook. Remove that setting.`;
}

/** A list or an object that ends up empty goes too. */
export function changeList(
  settings: Fields,
  [key = "", ...below]: string[],
  path: string,
  change: (list: unknown[]) => unknown[],
): Fields {
  const misshapen = (shape: string): OperatorError =>
    new OperatorError(`In ${path}, ${key} must be ${shape}. Mend that, and try again.`);
  let after: Fields | unknown[];
  if (below.length > 0) {
    const inner = settings[key] ?? {};
    if (!isRecord(inner)) throw misshapen("an object");
    after = changeList(inner, below, path, change);
  } else {
    const list = settings[key] ?? [];
    if (!Array.isArray(list)) throw misshapen("a list");
    after = change(list);
  }
  return Object.keys(after).length > 0 ? { ...settings, [key]: after } : withoutKey(settings, key);
}

function othersOf(list: unknown[]): unknown[] {
  return list.flatMap((entry) => {
    const others = hooksOf(entry).filter((hook) => !isOurs(hook));
    if (others.length === hooksOf(entry).length) return [entry];
    return others.length > 0 ? [{ ...membersOf(entry), hooks: others }] : [];
  });
}

function hooksOf(entry: unknown): unknown[] {
  const { hooks } = membersOf(entry);
  return Array.isArray(hooks) ? hooks : [];
}

export function isOurs(hook: unknown): hook is CommandHook {
  const { command } = membersOf(hook);
  return typeof command === "string" && OUR_COMMAND.test(command);
}
