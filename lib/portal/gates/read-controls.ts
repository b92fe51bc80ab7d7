import { equalBytes } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { CONTROL_TYPES, Controls, type Pause } from "@/lib/core/policy/controls";
import { type Entry, parseEntry } from "@/lib/core/protocol/entries";
import type { PauseItem } from "@/lib/core/protocol/log-api";
import type { Policy } from "@/lib/core/protocol/policy";
import type { Reader } from "@/lib/portal/db/platform";
import { Commit } from "@/lib/portal/log/commit";
import type { Log } from "@/lib/portal/log/log";
import { proveLines } from "@/lib/portal/log/prove";
import { readEntries } from "@/lib/portal/log/read-entries";

/**
 * What each server has proved so far. Each read asks only for what follows `last`, and begins anew
 * if a restore has taken that away.
 */
const proved = new WeakMap<
  Log,
  { controls: Controls; last: { index: bigint; hashes: Uint8Array } }
>();

/**
 * The policy, pauses and modes in force. Within a commit they include what the same group has
 * appended.
 */
export async function readControls(log: Log, reader: Reader): Promise<Controls> {
  if (!(reader instanceof Commit)) return readStored(log, reader);
  return reader.cached("controls", async () => {
    const unwritten = reader.rows.filter(({ type }) => (CONTROL_TYPES as string[]).includes(type));
    return withEntries(
      await readStored(log, reader),
      unwritten.map(({ line }) => parseEntry(line)),
    );
  });
}

/** For pages, which must still open when the log is damaged. Nothing may be decided by it. */
export async function readControlsToShow(log: Log, reader: Reader): Promise<Controls> {
  try {
    return await readStored(log, reader);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return withEntries(
      new Controls(),
      (await readEntries(reader, { type: { in: CONTROL_TYPES } })).map(({ entry }) => entry),
    );
  }
}

/** It asks no database, and may be out of date. */
export function lastKnownPolicy(log: Log): Policy {
  return (proved.get(log)?.controls ?? new Controls()).current.policy;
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

async function readStored(log: Log, reader: Reader): Promise<Controls> {
  const known = proved.get(log);
  const where = { orgId: reader.orgId, type: { in: CONTROL_TYPES } };
  const marks = await reader.db.logEntry.findMany({
    where: { ...where, index: { gte: known?.last.index } },
    select: { index: true, hashes: true },
    orderBy: { index: "asc" },
  });
  if (known && !(marks[0] && equalBytes(marks[0].hashes, known.last.hashes))) {
    proved.delete(log);
    return readStored(log, reader);
  }
  const last = marks.at(-1);
  if (!last || last.index === known?.last.index) return known?.controls ?? new Controls();
  const fresh = await readEntries(reader, {
    ...where,
    index: { gt: known?.last.index, lte: last.index },
  });
  await proveLines(reader, await log.head(reader), fresh);
  const unread = fresh.find(({ entry }) => !entry);
  if (unread) throw new Refusal("log_unverified", `Entry ${unread.index} cannot be read.`);
  const controls = withEntries(
    known?.controls ?? new Controls(),
    fresh.map(({ entry }) => entry),
  );
  proved.set(log, { controls, last });
  return controls;
}

function withEntries(earlier: Controls, entries: (Entry | null)[]): Controls {
  if (entries.length === 0) return earlier;
  const controls = new Controls(earlier);
  for (const entry of entries) if (entry) controls.add(entry);
  return controls;
}
