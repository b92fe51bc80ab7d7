// Copilot CLI and Cursor list their hooks alike: `{ version: 1, hooks: { preToolUse: [hook] } }`.
import { isRecord, membersOf } from "@/lib/core/protocol/json-members";
import type { Fields } from "../adapter";
import { changeList, isOurs } from "./hook-lists";

const BEFORE = "preToolUse";
const AFTER = ["postToolUse", "postToolUseFailure"];

/** `before` is for the event before a call, and `after` for those after it. */
export function withFlatHooks(
  settings: Fields,
  before: Fields,
  after: Fields,
  path: string,
): Fields {
  const governing = withFlatHook(settings, BEFORE, before, path);
  return AFTER.reduce((changed, event) => withFlatHook(changed, event, after, path), governing);
}

/** It takes the place of an earlier hook of ours. */
function withFlatHook(settings: Fields, event: string, hook: Fields, path: string): Fields {
  return changeList(settings, ["hooks", event], path, (list) => {
    const at = list.findIndex(isOwn);
    return othersOf(list).toSpliced(at < 0 ? list.length : at, 0, hook);
  });
}

export function withoutFlatHooks(settings: Fields, path: string): Fields {
  const left = [BEFORE, ...AFTER].reduce(
    (changed, event) => changeList(changed, ["hooks", event], path, othersOf),
    settings,
  );
  return Object.keys(left).every((key) => key === "version") ? {} : left;
}

export function hasFlatAfterHooks(settings: Fields): boolean {
  return AFTER.every((event) => ownFlatHooks(settings, event).length > 0);
}

export function ownFlatHooks({ hooks }: Fields, event: string = BEFORE): Fields[] {
  const list = membersOf(hooks)[event];
  return Array.isArray(list) ? list.filter(isRecord).filter(isOwn) : [];
}

function othersOf(list: unknown[]): unknown[] {
  return list.filter((hook) => !isOwn(hook));
}

/** Copilot has a key for each shell's command line. */
function isOwn(hook: unknown): boolean {
  return isOurs(hook) || isOurs({ command: membersOf(hook).bash });
}
