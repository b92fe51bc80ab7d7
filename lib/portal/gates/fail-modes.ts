// The fail mode that an admin has set for a gate, and how its clients learn it.
import type { DecideReply } from "@/lib/core/protocol/engine-wire";
import type { FailMode } from "@/lib/core/protocol/fail-modes";
import type { Reader } from "@/lib/portal/db/platform";
import { defineSetting, lastKnownSetting } from "@/lib/portal/log/read-settings";
import type { Caller } from "./authenticate-caller";
import { lastKnownControls } from "./read-controls";

/** By the gate's id. A gate that leaves the choice to its machines has null, or is missing. */
export const FAIL_MODES = defineSetting(
  ["gate.fail_mode_set"],
  (entries): ReadonlyMap<string, FailMode | null> =>
    new Map(entries.map(({ data }) => [data.gate, data.fail_mode])),
);

/** Call it after a decision, whose commit has brought the settings up to date. It makes no query. */
export function outageTerms(
  reader: Reader,
  caller: Caller,
  session: string,
): DecideReply["outage"] {
  const gate = caller.gate.id;
  const controls = lastKnownControls(reader);
  const ofSession = controls.pauseOf({ gate, session }) ? "session" : null;
  return {
    fail_mode: lastKnownSetting(reader, FAIL_MODES).get(gate) ?? null,
    paused: controls.whyPaused(gate, null) ? "gate" : ofSession,
    owner: caller.agent ? `${gate}/${caller.agent.member.id}` : gate,
  };
}
