import { toHex } from "@/lib/base/bytes";
import { formatTime } from "@/lib/base/time";
import { sha256 } from "@/lib/crypto/primitives";
import type { Portal } from "@/lib/evidence/log";
import { HistoryBreak } from "@/lib/evidence/verify-head";
import { pauseItemOf, readControlsToShow } from "@/lib/gates/read-controls";
import { readGateNames } from "@/lib/gates/gate-names";
import { countPending } from "@/lib/holds/list-holds";
import { now } from "@/lib/platform/clock";
import type { Wait } from "@/lib/platform/wakeups";
import type { PortalStatus } from "@/lib/protocol/log-api";
import type { Person } from "@/lib/protocol/permissions";

/** Answers once the log has moved on from the version `after`, or when the wait is over. Open pages follow the log with this. */
export async function readStatus(
  portal: Portal,
  person: Person,
  after: string | undefined,
  wait: Wait,
): Promise<Omit<PortalStatus, "member">> {
  const readVersion = async (): Promise<string> => {
    const head = await portal.db.logHead.findUnique({ where: { orgId: portal.orgId } });
    return toHex(sha256(head?.checkpoint ?? "")).slice(0, 16);
  };
  const version = await portal.wakeups.until(
    "log",
    wait,
    readVersion,
    (current) => current !== after,
  );
  const problem = await portal.log.problem();
  const gap = portal.log.clockGap;
  const controls = await readControlsToShow(portal.log, portal);
  const pauses = controls.pauses.filter(({ data }) => data.session === null);
  const gateNames = pauses.length > 0 ? await readGateNames(portal) : new Map<string, string>();
  return {
    version,
    pauses: pauses.map((pause) => pauseItemOf(pause, gateNames)),
    observing: controls.observing.map(({ data }) => ({ id: data.gate, name: data.name })),
    ...(await countPending(portal, person)),
    problem: problem && {
      code: problem.code,
      detail: problem.message,
      can_acknowledge: problem instanceof HistoryBreak,
    },
    clock_gap: gap && { seconds: gap.seconds, until: formatTime(gap.until) },
    database: portal.settings.databaseUrl ? "postgres" : "embedded",
    time: formatTime(now()),
  };
}
