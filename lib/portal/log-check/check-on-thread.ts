import { Readable } from "node:stream";
import type { CheckEvent } from "@/lib/core/protocol/log-api";
import type { Portal } from "@/lib/portal/log/log";
import { withPortal } from "@/lib/portal/workers/with-portal";
import { checkLog } from "./check-log";

type Options = Parameters<typeof checkLog>[1];

const check = withPortal(
  "checks",
  "check the log",
  async (portal, options: Options, onProgress: (event: CheckEvent) => Promise<void>) => {
    for await (const event of checkLog(portal, options)) await onProgress(event);
  },
);

/** `checkLog`, on a worker thread. It goes at its reader's pace, and ends if that leaves. */
export async function* checkOnThread(
  portal: Portal,
  options?: Options,
  stopping?: AbortSignal,
): AsyncGenerator<CheckEvent> {
  const steps = new Readable({ objectMode: true, read() {} });
  const left = new AbortController();
  const leave = (): void => left.abort();
  stopping?.addEventListener("abort", leave);
  const checking = check(portal, options, {
    onProgress: (event) => new Promise((resume) => steps.push({ event, resume })),
    signal: left.signal,
  }).then(
    () => steps.push(null),
    (error: Error) => (left.signal.aborted ? steps.push(null) : steps.destroy(error)),
  );
  try {
    for await (const { event, resume } of steps) {
      // With its result the job is over, and a reader that then leaves should not end the thread.
      const isResult = event.status !== "checking";
      if (isResult) await Promise.all([resume(), checking]);
      yield event;
      resume();
    }
  } finally {
    stopping?.removeEventListener("abort", leave);
    leave();
    await checking;
  }
}
