import { toHex } from "@/lib/core/base/bytes";
import { formatTime } from "@/lib/core/base/time";
import { sha256 } from "@/lib/core/crypto/primitives";
import type { PortalStatus, StatusQuery } from "@/lib/core/protocol/log-api";
import type { Person } from "@/lib/core/protocol/permissions";
import { changesOf } from "@/lib/portal/changes/changes";
import { now } from "@/lib/portal/db/clock";
import { readGateNames } from "@/lib/portal/gates/gate-names";
import { pauseItemOf, readControlsToShow } from "@/lib/portal/gates/read-controls";
import { countPending } from "@/lib/portal/holds/list-holds";
import { hasCheckFailed } from "@/lib/portal/log-check/check-record";
import type { Portal } from "@/lib/portal/log/log";
import { HistoryBreak } from "@/lib/portal/log/verify-head";

/**
 * Answers once the log has moved on from the version `after`, or something has changed after the
 * mark `since`, or when the wait is over. Open pages follow the log with the mark.
 */
export async function readStatus(
  portal: Portal,
  person: Person,
  { after, since, routine, wait: seconds }: StatusQuery,
  signal: AbortSignal,
): Promise<Omit<PortalStatus, "member">> {
  const readVersion = async (): Promise<string> => {
    const head = await portal.db.logHead.findUnique({ where: { orgId: portal.orgId } });
    return toHex(sha256(head?.checkpoint ?? "")).slice(0, 16);
  };
  if (after !== undefined) {
    const isNews = (current: string): boolean => current !== after;
    await portal.wakeups.until("log", { seconds, signal }, readVersion, isNews);
  }
  // All else is read after this, so that the reply is never older than its mark.
  const changes = await changesOf(portal).after(since, person, {
    seconds: after === undefined ? seconds : 0,
    signal,
    wantsRoutine: routine === "true",
  });
  const version = await readVersion();
  const problem = await portal.log.stoppage();
  const gap = portal.log.clockGap;
  const controls = await readControlsToShow(portal);
  const pauses = controls.pauses.filter(({ data }) => data.session === null);
  const gateNames = pauses.length > 0 ? await readGateNames(portal) : new Map<string, string>();
  return {
    version,
    changes,
    pauses: pauses.map((pause) => pauseItemOf(pause, gateNames)),
    observing: controls.observing.map(({ data }) => ({ id: data.gate, name: data.name })),
    ...(await countPending(portal, person)),
    problem: problem && {
      code: problem.code,
      detail: problem.message,
      can_acknowledge: problem instanceof HistoryBreak,
    },
    check_failed: await hasCheckFailed(portal),
    clock_gap: gap && { seconds: gap.seconds, until: formatTime(gap.until) },
    database: portal.settings.databaseUrl ? "postgres" : "embedded",
    time: formatTime(now()),
  };
}
