import { existsSync } from "node:fs";
import { credentialsPath } from "@/lib/agent/hook/credentials-file";
import type { HookCall } from "@/lib/core/agents/adapter";
import type { AgentName } from "@/lib/core/agents/registry";
import { isUpToDate, memoryFile, projectOf, readMemory } from "./memory";

/** The hook's part. On an ordinary call it reads one small file, and stats a few. It never throws. */
export async function reportIfDue(
  kind: AgentName,
  named: string | undefined,
  call: HookCall,
): Promise<void> {
  try {
    const path = credentialsPath(named, kind);
    const project = call.project ?? projectOf(call.cwd ?? process.cwd());
    const memory = readMemory(memoryFile(path));
    if (memory ? isUpToDate(memory, project) : !existsSync(path)) return;
    const { reportMachine } = await import("./report-machine");
    await reportMachine("hook", [{ kind, path }], project);
  } catch {
    // A report never fails a call.
  }
}
