import { existsSync } from "node:fs";
import type { InstalledHook } from "@/lib/core/agents/adapter";
import type { Agent } from "@/lib/core/agents/registry";
import { AFTER_FLAG } from "@/lib/core/agents/shared/after-line";
import { SPARE_SECONDS } from "./deadline";
import { CLIENT_NAME, HOOK_TIMEOUT_SECONDS, readHookCommand } from "./hook-command";
import { hookWaitSeconds } from "./max-wait";

/** What the hook's own requests may add to the wait for a person. */
const MARGIN_SECONDS = SPARE_SECONDS + 5;

/** The adapter's own, and those that any agent's hook can have. */
export function faultsOf({ name }: Agent, hook: InstalledHook): string[] {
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
  // Other lines tell an empty client by its silence.
  const goesByStatus = /\|\|\s*exit 2\s*$/.test(hook.command);
  if (goesByStatus && programs.at(-1)?.endsWith(CLIENT_NAME) && !/ test -s /.test(hook.command)) {
    faults.push("has an older line, with which every action would run if the client were empty");
  }
  for (const path of programs.filter((word) => word.startsWith("/") && !existsSync(word))) {
    faults.push(`needs ${path}, which is gone, so every action is refused`);
  }
  return faults;
}
