import { USUAL_WAIT_SECONDS } from "@/lib/agent/sdk/holdpoint";
import { OperatorError } from "@/lib/core/base/errors";
import { plain } from "@/lib/core/system/variables";

/** From HOLDPOINT_MAX_WAIT. */
export function maxWaitSeconds(): number | undefined {
  const text = plain(process.env, "HOLDPOINT_MAX_WAIT");
  if (text !== null && !/^\d+(\.\d+)?$/.test(text)) {
    throw new OperatorError("HOLDPOINT_MAX_WAIT must be a number of seconds.");
  }
  return text === null ? undefined : Number(text);
}

/** A hook's timeout leaves no room for a longer wait than the usual one. */
export function hookWaitSeconds(): number {
  return Math.min(maxWaitSeconds() ?? USUAL_WAIT_SECONDS, USUAL_WAIT_SECONDS);
}
