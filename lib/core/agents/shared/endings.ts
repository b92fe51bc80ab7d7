// What agents' events after a call have in common.
import type { Ending, Fields } from "../adapter";

/** An exit code of 0 is a success. With none, nothing is known. */
export function endingByExit(code: unknown, output: unknown): Ending {
  const exitCode = typeof code === "string" ? Number.parseInt(code, 10) : code;
  if (typeof exitCode !== "number" || !Number.isSafeInteger(exitCode)) {
    return { status: "unknown", output };
  }
  return { status: exitCode === 0 ? "succeeded" : "failed", exitCode, output };
}

export function toolUseId({ tool_use_id: id }: Fields): string | undefined {
  return typeof id === "string" && id !== "" ? id : undefined;
}
