import { Readable } from "node:stream";
import type { CheckEvent } from "@/lib/core/protocol/log-api";
import type { Portal } from "@/lib/portal/log/log";
import { withPortal } from "@/lib/portal/workers/with-portal";
import { checkLog } from "./check-log";

const check = withPortal(
  "checks",
  "check the log",
  async (portal, _input: null, onProgress: (event: CheckEvent) => void) => {
    for await (const event of checkLog(portal)) onProgress(event);
  },
);

/** `checkLog`, on a worker thread. The check ends if its reader leaves. */
export async function* checkOnThread(portal: Portal): AsyncGenerator<CheckEvent> {
  const events = new Readable({ objectMode: true, read() {} });
  const left = new AbortController();
  const checking = check(portal, null, {
    onProgress: (event) => events.push(event),
    signal: left.signal,
  }).then(
    () => events.push(null),
    (error: Error) => events.destroy(error),
  );
  try {
    yield* events;
  } finally {
    left.abort();
    await checking;
  }
}
