import { CONTROL_TYPES, Controls, type Pause } from "@/lib/core/policy/controls";
import type { PauseItem } from "@/lib/core/protocol/log-api";
import type { Policy } from "@/lib/core/protocol/policy";
import type { Reader } from "@/lib/portal/db/platform";
import {
  defineSetting,
  lastKnownSetting,
  readSetting,
  readSettingDespiteDamage,
} from "@/lib/portal/log/read-settings";

const CONTROLS = defineSetting(CONTROL_TYPES, (entries) => {
  const controls = new Controls();
  for (const entry of entries) controls.add(entry);
  return controls;
});

/** The policy, pauses, modes and task phrases in force. */
export function readControls(reader: Reader): Promise<Controls> {
  return readSetting(reader, CONTROLS);
}

/** For pages, which must still open when the log is damaged. Nothing may be decided by it. */
export function readControlsToShow(reader: Reader): Promise<Controls> {
  return readSettingDespiteDamage(reader, CONTROLS);
}

export function lastKnownControls(reader: Reader): Controls {
  return lastKnownSetting(reader, CONTROLS);
}

export function lastKnownPolicy(reader: Reader): Policy {
  return lastKnownControls(reader).current.policy;
}

export function pauseItemOf(
  { data: { gate, reason }, actor, time }: Pause,
  gateNames: Map<string, string>,
): PauseItem {
  return {
    gate: gate === null ? null : { id: gate, name: gateNames.get(gate) ?? gate },
    by: actor.name ?? actor.id,
    time,
    reason,
  };
}
