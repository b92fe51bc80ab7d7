import type { Machine, SettingsFile } from "@/lib/core/agents/adapter";
import type { Agent } from "@/lib/core/agents/registry";
import { messageOf } from "@/lib/core/base/errors";
import { machine } from "./machine";
import { changeSettingsFile } from "./settings-file";

export interface HookChange {
  isChanged: boolean;
  /** The file of the agent's trust in its hooks, if that was changed too. */
  trustFile?: string;
  /** Why it could not be. */
  trustFailure?: string;
}

/**
 * Changes a file of hooks, and keeps in step the agent's record of those that it trusts. `owner` has
 * the variables with which the agent finds that record.
 */
export async function changeHookFile(
  { settings: { trust } }: Agent,
  path: string,
  change: (file: SettingsFile) => string,
  owner: Machine = machine,
): Promise<HookChange> {
  const before = machine.read(path);
  const isChanged = await changeSettingsFile(path, change);
  if (!trust) return { isChanged };
  const trustFile = machine.resolve(trust.file(owner));
  const follow = (file: SettingsFile): string =>
    trust.follow(file, before, machine.read(path), owner);
  try {
    return (await changeSettingsFile(trustFile, follow)) ? { isChanged, trustFile } : { isChanged };
  } catch (error) {
    // The user can still give or take the trust in the agent itself.
    return { isChanged, trustFailure: messageOf(error) };
  }
}
