// Copilot CLI and Cursor list their hooks alike: `{ version: 1, hooks: { preToolUse: [hook] } }`.
import { isRecord, membersOf } from "@/lib/core/protocol/json-members";
import type { Fields } from "../adapter";
import { changeList, isOurs } from "./hook-lists";

const LIST = ["hooks", "preToolUse"];

/** It takes the place of an earlier hook of ours. */
export function withFlatHook(settings: Fields, hook: Fields, path: string): Fields {
  return changeList(settings, LIST, path, (list) => {
    const at = list.findIndex(isOwn);
    return othersOf(list).toSpliced(at < 0 ? list.length : at, 0, hook);
  });
}

export function withoutFlatHook(settings: Fields, path: string): Fields {
  const left = changeList(settings, LIST, path, othersOf);
  return Object.keys(left).every((key) => key === "version") ? {} : left;
}

export function ownFlatHooks({ hooks }: Fields): Fields[] {
  const list = membersOf(hooks).preToolUse;
  return Array.isArray(list) ? list.filter(isRecord).filter(isOwn) : [];
}

function othersOf(list: unknown[]): unknown[] {
  return list.filter((hook) => !isOwn(hook));
}

/** Copilot has a key for each shell's command line. */
function isOwn(hook: unknown): boolean {
  return isOurs(hook) || isOurs({ command: membersOf(hook).bash });
}
