import { existsSync, statSync } from "node:fs";
import type { InstalledHook } from "@/lib/core/agents/adapter";
import type { Agent } from "@/lib/core/agents/registry";
import { AFTER_FLAG } from "@/lib/core/agents/shared/after-line";
import { SPARE_SECONDS } from "./deadline";
import { CLIENT_NAME, HOOK_TIMEOUT_SECONDS, readHookCommand } from "./hook-command";
import { hookWaitSeconds } from "./max-wait";

/** What the hook's own requests may add to the wait for a person. */
const MARGIN_SECONDS = SPARE_SECONDS + 5;

/** All that needs mending. */
export function faultsOf(agent: Agent, hook: InstalledHook): string[] {
  const older = "has an older line, with which every action would run if the client were empty";
  return [...presentFaultsOf(agent, hook), ...(trustsEmptyClient(hook) ? [older] : [])];
}

/** An older line governs as well as any while its client is whole, and a change to that is held. */
export function governsNow(agent: Agent, hook: InstalledHook): boolean {
  if (presentFaultsOf(agent, hook).length > 0) return false;
  if (!trustsEmptyClient(hook)) return true;
  const client = readHookCommand(hook.command).programs.at(-1) ?? "";
  return (statSync(client, { throwIfNoEntry: false })?.size ?? 0) > 0;
}

/** Lines that do not go by the exit status tell an empty client by its silence. */
function trustsEmptyClient({ command }: InstalledHook): boolean {
  const client = readHookCommand(command).programs.at(-1) ?? "";
  const goesByStatus = /\|\|\s*exit 2\s*$/.test(command);
  return goesByStatus && client.endsWith(CLIENT_NAME) && !/ test -s /.test(command);
}

/** The adapter's own, and those that any agent's hook can have. */
function presentFaultsOf({ name }: Agent, hook: InstalledHook): string[] {
  const faults: string[] = [];
  const wait = hookWaitSeconds();
  const isLongEnough = hook.timeoutSeconds >= wait + MARGIN_SECONDS;
  if (!isLongEnough) {
    faults.push(
      `has a timeout of ${hook.timeoutSeconds} s, too short for a wait of ${wait} s, ` +
        `and an action whose hook times out may run. It should be ${HOOK_TIMEOUT_SECONDS}`,
    );
  }
  faults.push(...hook.faults);
  const { programs, agent } = readHookCommand(hook.command);
  if (agent !== undefined && agent !== name) faults.push(`is not for ${name}`);
  if (hook.command.split(" ").includes(AFTER_FLAG)) {
    faults.push(`has ${AFTER_FLAG}, with which it lets every action run`);
  }
  for (const path of programs.filter((word) => word.startsWith("/") && !existsSync(word))) {
    faults.push(`needs ${path}, which is gone, so every action is refused`);
  }
  return faults;
}
