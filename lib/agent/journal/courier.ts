// An agent waits for its hook, so a hook leaves the journal to a process of its own.
import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { EngineAccess } from "@/lib/agent/sdk/engine-client";
import { deliver, isRecent, stamp } from "./deliver";
import { journalFolder } from "./folders";

const COURIER_SECONDS = 600;

export interface Sender {
  clientFile: string;
  agent: string;
  credentials: string | undefined;
}

/** It sends none while one is at work, or for a minute after one was sent in vain. */
export function sendCourier(
  access: EngineAccess,
  { clientFile, agent, credentials }: Sender,
): void {
  if (isRecent(markOf(access))) return;
  stamp(markOf(access));
  const named = credentials ? ["--credentials", credentials] : [];
  const command = [clientFile, "deliver-journal", agent, ...named];
  const courier = spawn(process.execPath, command, { detached: true, stdio: "ignore" });
  // A later call sends another.
  courier.on("error", () => {});
  courier.unref();
}

export async function runCourier(access: EngineAccess): Promise<void> {
  if ((await deliver(access, { seconds: COURIER_SECONDS })) !== null) return;
  rmSync(markOf(access), { force: true });
  // For what was kept meanwhile by a hook that saw the mark, and so sent no courier.
  await deliver(access, { seconds: COURIER_SECONDS });
}

function markOf(access: EngineAccess): string {
  return join(journalFolder(access), "courier");
}
