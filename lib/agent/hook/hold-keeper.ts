// A hook that is killed outright cannot withdraw its hold, and a reviewer would be asked about
// nothing until its heartbeats are missed. So a shell in a session of its own waits on a pipe from
// the hook, which closes however the hook ends.
import { EngineClient } from "@/lib/agent/sdk/engine-client";
import { AGENT_GONE } from "@/lib/agent/sdk/govern";
import type { AgentName } from "@/lib/core/agents/registry";
import { findAccess } from "./find-access";

export function keepHold(
  holdId: string,
  agent: AgentName,
  credentials: string | undefined,
  clientFile: string,
): void {
  const words = [process.execPath, clientFile, "withdraw-hold", agent, holdId];
  if (credentials) words.push("--credentials", credentials);
  // It is loaded only now, so that an allowed call does not wait for it.
  const { spawn } = process.getBuiltinModule("node:child_process");
  const keeper = spawn("/bin/sh", ["-c", 'read -r line; exec "$@"', "sh", ...words], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Without a keeper, the hold still ends for want of heartbeats.
  keeper.on("error", () => {});
  process.on("exit", () => keeper.kill());
}

export async function withdrawKeptHold(
  holdId: string,
  agent: AgentName,
  credentials: string | undefined,
): Promise<void> {
  await new EngineClient(findAccess(credentials, agent).options).withdraw(holdId, AGENT_GONE);
}
