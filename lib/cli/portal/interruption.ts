import { messageOf, OperatorError } from "@/lib/core/base/errors";

/** The first Ctrl-C lets the work tidy up. A second ends the process as usual. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => controller.abort());
  return controller.signal;
}

/**
 * A full disk or a lost connection is the operator's to mend, so it gets a sentence and no stack.
 */
export function causeOf(error: unknown, signal: AbortSignal): string {
  if (signal.aborted) return "It was interrupted.";
  return error instanceof OperatorError ? error.message : `It failed: ${messageOf(error)}.`;
}
