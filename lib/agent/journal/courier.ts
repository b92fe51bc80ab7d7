// A hook delivers for a moment, and ends. A larger backlog goes on in a process of its own.
import { spawn } from "node:child_process";
import { join } from "node:path";
import type { EngineAccess } from "@/lib/agent/sdk/engine-client";
import { isRecent, stamp } from "./deliver";
import { journalFolder } from "./folders";

/** `command` is the client's own file, with the arguments that make it deliver. */
export function sendCourier(access: EngineAccess, command: string[]): void {
  const sent = join(journalFolder(access), "courier");
  if (isRecent(sent)) return;
  stamp(sent);
  const courier = spawn(process.execPath, command, { detached: true, stdio: "ignore" });
  // Without it, each call still delivers a part.
  courier.on("error", () => {});
  courier.unref();
}
