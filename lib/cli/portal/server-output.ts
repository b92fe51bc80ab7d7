// What a server prints besides its log: sentences for a person at a terminal, and JSON lines for
// anything else.
import { format } from "node:util";
import { OperatorError, systemCode } from "@/lib/core/base/errors";
import { ambientRequestId, createLogger, type Logger, stackOf } from "@/lib/portal/config/logger";
import { print, printError } from "../terminal";

export interface Output {
  say(sentence: string): void;
  fail(error: unknown): void;
}

export const plainOutput: Output = {
  say: print,
  fail: (error) =>
    error instanceof OperatorError ? printError(error.message) : console.error(error),
};

/** No log level silences this output, since scripts wait for the line that says the server is ready. */
export function serverOutput(): Output {
  const out = createLogger("info", process.stdout);
  const errors = createLogger("info");
  const say = process.stdout.isTTY ? print : (sentence: string): void => out.info(sentence);
  if (process.stderr.isTTY) return { say, fail: plainOutput.fail };
  const fail = (error: unknown): void =>
    error instanceof OperatorError
      ? errors.fatal(error.message)
      : errors.fatal({ error }, "The server failed.");
  captureConsole(errors);
  process.on("uncaughtException", (error) => {
    // Once Next has started, its own listener reports these and carries on.
    if (process.listenerCount("uncaughtException") > 1) return;
    fail(error);
    process.exit(1);
  });
  return { say, fail };
}

/**
 * Next and Node's warnings write to the console. What Next says about a request may quote it, so of
 * that only the error's kind and place are kept.
 */
function captureConsole(logger: Logger): void {
  for (const [method, level] of [
    ["log", "info"],
    ["info", "info"],
    ["debug", "debug"],
    ["warn", "warn"],
    ["error", "error"],
  ] as const) {
    console[method] = (...parts: unknown[]): void => {
      const error = parts.find((part) => part instanceof Error);
      if (ambientRequestId() !== null) {
        logger[level](
          { route: "page", kind: error?.name, code: systemCode(error), stack: stackOf(error) },
          "Next reported on a page.",
        );
      } else if (error) logger[level]({ error }, "A library reported an error.");
      else logger[level](format(...parts).slice(0, 1000));
    };
  }
}
