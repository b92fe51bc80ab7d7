// The command line that an agent runs after every tool call. Few calls have a result to report, so
// the shell looks for a note of this one, and starts the client only if it finds one.
import { quoteWord } from "@/lib/core/base/shell-words";
import type { Fields, NewHook } from "../adapter";
import { ownEntries, withEntry } from "./hook-lists";

/** Below the client's own folder, with a folder in it for each agent. */
export const NOTES_FOLDER = "awaited";
export const AFTER_FLAG = "--after";
/** The client ends itself well before this. */
export const AFTER_TIMEOUT_SECONDS = 15;

/**
 * A note's name starts with the call's id or session, as the event spells it. The line prints
 * nothing and exits 0, whatever happens, and /bin/sh runs it since some agents use the login shell.
 *
 * Gemini CLI pastes a project's .env over any plain `$name` in its settings. So each variable has
 * an operator, if only `%` with nothing to remove.
 */
export function afterLine(agent: string, { command }: NewHook): string {
  const script = [
    "event=$(cat)",
    "config=${XDG_CONFIG_HOME:=~/.config}",
    `for note in "\${config%}"/holdpoint/${NOTES_FOLDER}/${agent}/*`,
    "do name=${note##*/}",
    'case ${event%} in *"${name%%.*}"*) test -e "${note%}" && printf %s "${event%}" | "$@"',
    "exit; esac; done",
  ].join("; ");
  return `/bin/sh -c ${quoteWord(script)} sh ${command} ${AFTER_FLAG} >/dev/null 2>&1 || true`;
}

/** `lists` are the keys that lead to each event's list, as `withEntry` takes them. */
export function withAfterHooks(
  settings: Fields,
  lists: string[][],
  hook: Fields,
  path: string,
): Fields {
  return lists.reduce((changed, keys) => withEntry(changed, keys, hook, path), settings);
}

export function hasAfterHooks(settings: Fields, lists: string[][]): boolean {
  return lists.every((keys) => ownEntries(settings, keys).length > 0);
}

/** The entry as most agents have it. */
export function afterHook(agent: string, hook: NewHook): Fields {
  return { type: "command", command: afterLine(agent, hook), timeout: AFTER_TIMEOUT_SECONDS };
}
