// An agent that is killed leaves its hook running, and nobody would act on that hook's answer.
import { fstatSync, readFileSync, writeSync } from "node:fs";
import { AGENT_GONE } from "@/lib/agent/sdk/govern";
import type { Send } from "@/lib/agent/sdk/request";
import { systemCode } from "@/lib/core/base/errors";

const CHECK_MS = 1000;

export interface AgentWatch {
  /** Aborts once the agent has gone, or has cancelled the call. */
  signal: AbortSignal;
  /** Call it when a hold opens. A call that is not held is over too soon to need it. */
  start(isCancelled?: () => boolean): void;
  /** Looks again just before each request, so that an orphan never spends an approval. */
  guard(send: Send): Send;
}

export function watchAgent(): AgentWatch {
  const atStart = ancestry();
  const gone = new AbortController();
  let isStarted = false;
  let isCancelled: (() => boolean) | undefined;
  const check = (): void => {
    if (!isStarted) return;
    if (ancestry() !== atStart || isOutputClosed()) gone.abort(AGENT_GONE);
    else if (isCancelled?.()) gone.abort();
  };
  return {
    signal: gone.signal,
    start(given) {
      isCancelled = given;
      isStarted = true;
      setInterval(check, CHECK_MS).unref();
    },
    guard: (send) => async (url, sent) => {
      check();
      // A withdrawal has no signal, so it still goes out.
      sent.signal?.throwIfAborted();
      return send(url, sent);
    },
  };
}

/**
 * The process ids from the parent up to the agent, which change when any of them exits. An agent
 * runs the hook's line through a shell, and that shell outlives it. Only Linux shows more than the
 * parent.
 */
function ancestry(): string {
  const ids = [process.ppid];
  try {
    let id = process.ppid;
    while (isHookShell(id)) {
      id = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]);
      ids.push(id);
    }
  } catch (error) {
    if (!["ENOENT", "ESRCH", "EACCES", "EPERM"].includes(systemCode(error) ?? "")) throw error;
  }
  return ids.join(" ");
}

function isHookShell(id: number): boolean {
  const [, flags = "", line = ""] = readFileSync(`/proc/${id}/cmdline`, "utf8").split("\0");
  return /^-[a-z]*c$/.test(flags) && / hook /.test(line);
}

/**
 * This works on every system, and also if the agent went before the hook first looked. An empty
 * write shows that a socket has no reader. A pipe needs a byte, and agents ignore leading spaces.
 */
function isOutputClosed(): boolean {
  try {
    writeSync(1, fstatSync(1).isFIFO() ? " " : "");
    return false;
  } catch (error) {
    return systemCode(error) !== "EAGAIN";
  }
}
