// The schedule is the log's latest `attestation.scheduled` entry, and has no table.
import { calendarDays, periodOfDays } from "@/lib/core/base/periods";
import { formatTime, knownTime, type Micros } from "@/lib/core/base/time";
import type { NewAttestation } from "@/lib/core/protocol/attestations-api";
import { PORTAL } from "@/lib/core/protocol/entries";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import type { Portal } from "@/lib/portal/log/log";
import {
  defineSetting,
  readSetting,
  readSettingDespiteDamage,
} from "@/lib/portal/log/read-settings";
import { requestExport } from "./request-export";

interface Schedule {
  time_zone: string;
  since: string;
}

const SCHEDULE = defineSetting(["attestation.scheduled"], (entries): Schedule | null => {
  const last = entries.at(-1);
  if (!last || last.data.time_zone === null) return null;
  return { time_zone: last.data.time_zone, since: last.time };
});

/** For showing. Exports are made only by a schedule that is proved. */
export function readSchedule(reader: Reader): Promise<Schedule | null> {
  return readSettingDespiteDamage(reader, SCHEDULE);
}

/**
 * Asks for every month that has ended since the schedule was set, also those during which no server
 * ran.
 */
export async function requestDueExports(portal: Portal): Promise<void> {
  let isBehind = (await dueMonth(portal, now())) !== null;
  while (isBehind) {
    // Looked up again under the log's lock, so that two servers ask only once.
    isBehind = await portal.log.commit(async (commit) => {
      const month = await dueMonth(commit, commit.time);
      if (month) await requestExport(commit, PORTAL, month, knownTime(month.to));
      return month !== null;
    });
  }
}

async function dueMonth(reader: Reader, time: Micros): Promise<NewAttestation | null> {
  const schedule = await readSetting(reader, SCHEDULE);
  if (!schedule) return null;
  const { time_zone, since } = schedule;
  const { _max } = await reader.db.attestation.aggregate({
    where: { orgId: reader.orgId },
    _max: { scheduledUntil: true },
  });
  const done =
    _max.scheduledUntil !== null && _max.scheduledUntil > knownTime(since)
      ? formatTime(_max.scheduledUntil)
      : since;
  const month = periodOfDays(calendarDays(done, time_zone, 1), time_zone);
  return knownTime(month.to) <= time ? { ...month, time_zone } : null;
}
