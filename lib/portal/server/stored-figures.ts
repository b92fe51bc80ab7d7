// The metrics that are read from the database at each scrape.
import { Gauge, type Registry } from "prom-client";
import { knownTime, SECOND } from "@/lib/core/base/time";
import { now } from "@/lib/portal/db/clock";
import { readLastCheck } from "@/lib/portal/log-check/check-record";
import type { Portal } from "@/lib/portal/log/log";
import { readProgress } from "@/lib/portal/stream/progress";

const HELP = {
  database_up: "1 if the database answered this scrape in time.",
  log_writable: "0 while this server refuses to append, or the database fails its writes.",
  log_entries: "Entries in the log.",
  log_check_passed_timestamp_seconds: "When the last full check that passed began, or 0.",
  log_check_failed: "1 if a check of the whole log has failed since, which stops exports.",
  pending_holds: "Holds that wait for a person.",
  oldest_pending_hold_age_seconds: "How long the oldest of them has waited, or 0.",
  live_grants: "Grants that can still cover a call.",
  notifications_waiting: "Messages that are still to be sent.",
  notifications_retrying: "Those of them whose last attempt failed.",
  oldest_waiting_notification_age_seconds: "How long the oldest of them has waited, or 0.",
  notifications_failed_last_hour: "Messages given up in the last hour, among the newest 10,000.",
  disabled_channels:
    "Webhooks that answered 410 Gone, and are sent nothing until an admin saves or tests them.",
};

type Figures = Partial<Record<keyof typeof HELP, number>>;

const PATIENCE_MS = 2000;

/**
 * Returns what brings the gauges up to date. A figure that cannot be read is left out, rather than
 * shown stale or as 0.
 */
export function registerStoredFigures(portal: Portal, registry: Registry): () => Promise<void> {
  const gauges = Object.entries(HELP).map(
    ([name, help]) =>
      [
        name as keyof Figures,
        new Gauge({ name: `holdpoint_${name}`, help, registers: [registry] }),
      ] as const,
  );
  const readers: (() => Promise<Figures>)[] = [
    withDeadline(() => readBacklogs(portal), { database_up: 0 }),
    withDeadline(async () => ({ log_writable: (await portal.log.stoppage()) ? 0 : 1 }), {
      log_writable: 0,
    }),
    withDeadline<Figures>(async () => ({ log_entries: (await portal.log.head()).size }), {}),
    withDeadline(() => readCheckFigures(portal), {}),
  ];
  const readLags = registerLags(portal, registry);
  return async () => {
    const [parts] = await Promise.all([Promise.all(readers.map((read) => read())), readLags()]);
    const figures: Figures = Object.assign({}, ...parts);
    for (const [name, gauge] of gauges) {
      const value = figures[name];
      if (value === undefined) gauge.remove();
      else gauge.set(value);
    }
  };
}

async function readCheckFigures(portal: Portal): Promise<Figures> {
  const { passed_at, failure } = await readLastCheck(portal);
  return {
    log_check_passed_timestamp_seconds: passed_at ? Number(knownTime(passed_at) / SECOND) : 0,
    log_check_failed: failure === null ? 0 : 1,
  };
}

function registerLags(portal: Portal, registry: Registry): () => Promise<void> {
  const gauge = (name: string, help: string): Gauge =>
    new Gauge({ name, help, labelNames: ["channel"], registers: [registry] });
  const entries = gauge("holdpoint_stream_lag_entries", "Entries that a stream has yet to send.");
  const seconds = gauge(
    "holdpoint_stream_lag_seconds",
    "How long the oldest of them has waited, or 0.",
  );
  const read = withDeadline(() => readProgress(portal), null);
  return async () => {
    const streams = await read();
    entries.reset();
    seconds.reset();
    for (const [channel, { lag_entries, lag_seconds }] of streams ?? []) {
      entries.set({ channel }, lag_entries);
      seconds.set({ channel }, lag_seconds);
    }
  };
}

/** Scrapes share a read that is under way, so that they do not pile up on a database that hangs. */
function withDeadline<Result>(
  read: () => Promise<Result>,
  otherwise: Result,
): () => Promise<Result> {
  let reading: Promise<Result> | null = null;
  return () =>
    new Promise((resolve) => {
      const timer = setTimeout(resolve, PATIENCE_MS, otherwise);
      reading ??= read()
        .catch(() => otherwise)
        .finally(() => {
          reading = null;
        });
      void reading.then(resolve).finally(() => clearTimeout(timer));
    });
}

/** Each part reads, by an index, only what is pending or recent, or the few channels. */
async function readBacklogs({ db, orgId }: Portal): Promise<Figures> {
  const time = now();
  const [row] = await db.$queryRaw<Figures[]>`
    SELECT * FROM (
      SELECT count(*)::int AS pending_holds, greatest(0, ${time} - min(opened_at))::float8 / 1e6 AS oldest_pending_hold_age_seconds
      FROM hold WHERE org_id = ${orgId} AND status = 'pending' AND expires_at > ${time}
    ) holds, (
      SELECT count(*)::int AS live_grants FROM session_grant
      WHERE org_id = ${orgId} AND expires_at > ${time} AND ended_index IS NULL AND uses_left > 0
    ) grants, (
      SELECT count(*)::int AS notifications_waiting, count(error)::int AS notifications_retrying, greatest(0, ${time} - min(created_at))::float8 / 1e6 AS oldest_waiting_notification_age_seconds
      FROM delivery WHERE org_id = ${orgId} AND status = 'waiting'
    ) waiting, (
      SELECT count(*)::int AS notifications_failed_last_hour
      FROM (SELECT status, tried_at FROM delivery WHERE org_id = ${orgId} ORDER BY position DESC LIMIT 10000) newest
      WHERE status = 'failed' AND tried_at > ${time - 3600n * SECOND}
    ) failed, (
      SELECT count(*)::int AS disabled_channels FROM channel WHERE org_id = ${orgId} AND disabled_at IS NOT NULL
    ) disabled`;
  return { ...row, database_up: 1 };
}
