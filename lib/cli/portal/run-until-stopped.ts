import { OperatorError } from "@/lib/core/base/errors";
import type { Settings } from "@/lib/portal/config/settings";
import type { Stop } from "@/lib/portal/db/repeat";
import type { PageOptions } from "@/lib/portal/server/serve-pages";
import { type RunningServer, startServer } from "@/lib/portal/server/start-server";
import type { Output } from "./server-output";

/** For the timed work and the database, once the requests have ended. */
const CLOSING_SECONDS = 5;
/** npm passes on a signal that the terminal has already sent us, and that is not a second one. */
const ECHO_MS = 1000;

/**
 * Starts the server, calls `onReady`, and ends the process cleanly at Ctrl-C or SIGTERM. `onReady`
 * may return what to stop first.
 */
export async function runUntilStopped(
  settings: Settings,
  pages: PageOptions,
  output: Output,
  onReady: (server: RunningServer) => Promise<Stop | void>,
): Promise<void> {
  const giveUp = (why: string): never => {
    output.fail(new OperatorError(why));
    process.exit(1);
  };
  let askedAt: number | null = null;
  const stopAsked = new Promise<void>((resolve) => {
    const onSignal = (): void => {
      if (askedAt !== null) {
        return void (
          performance.now() - askedAt > ECHO_MS && giveUp("Stopped at once by a second signal.")
        );
      }
      askedAt = performance.now();
      const seconds = settings.stopNoticeSeconds + settings.drainSeconds + CLOSING_SECONDS;
      setTimeout(
        () => giveUp(`Stopped after ${seconds} seconds, with work unfinished.`),
        seconds * 1000,
      );
      output.say(`Stopping, within ${seconds} seconds…`);
      resolve();
    };
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, onSignal);
  });
  // A closed terminal must not crash the server before it has finished its writes.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const server = await startServer(settings, {
    pages,
    timedWork: true,
    progress: output.say,
    lost: () =>
      giveUp(
        "The embedded database ended unexpectedly, so the portal is stopping. Start it again.",
      ),
  });
  const stopFirst = askedAt === null ? await onReady(server) : undefined;
  await stopAsked;
  await stopFirst?.();
  const cutOff = await server.close();
  if (cutOff > 0) {
    giveUp(`Stopped. Requests cut off after ${settings.drainSeconds} seconds: ${cutOff}.`);
  }
  process.exit(0);
}
