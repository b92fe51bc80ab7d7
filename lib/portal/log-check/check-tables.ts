// Pages show the tables, not the log. So an edit to a table must be found too.
import { VoteAudit } from "@/lib/core/approval-rules/vote-audit";
import { GrantAudit } from "@/lib/core/grants/audit/grant-audit";
import { EngineAudit } from "@/lib/core/policy/engine-audit";
import type { Entry } from "@/lib/core/protocol/entries";
import type { Reader } from "@/lib/portal/db/platform";
import { findDecisions, keyOf } from "@/lib/portal/decisions/decision-rows";
import { firstColumns, holdColumns, madeColumns } from "@/lib/portal/decisions/project-decision";
import { isLaterStep, projectHold } from "@/lib/portal/holds/project-hold";
import { differingColumn } from "@/lib/portal/log/compare-projection";
import type { Portal } from "@/lib/portal/log/log";
import { positionOf, readEntries, type StoredEntry } from "@/lib/portal/log/read-entries";
import { Broken } from "./broken";
import {
  checkApiTokens,
  checkGates,
  checkInvitations,
  checkMembers,
  checkPasskeys,
} from "./check-access";
import { CHECK_PAGE, findOutside } from "./check-chain";
import { checkEnvelopes } from "./check-envelopes";
import { checkGrants, STRAY_GRANT } from "./check-grants";
import { checkIndex } from "./check-index";
import { checkResults, STRAY_RESULT } from "./check-results";
import { checkStoryMarks, STRAY_MARK } from "./check-story-marks";
import { checkTasks } from "./check-tasks";
import { checkUngoverned } from "./check-ungoverned";
import { Entitlements } from "./entitlements";

/**
 * Yields how far the entries have been judged and their rows compared, and throws at the first
 * fault. `earlier` are the entries before them that they depend on, which have passed already.
 */
export async function* checkTables(
  portal: Portal,
  { gte: first, lt: size }: Range,
  earlier: Entry[],
  withIndex: boolean,
): AsyncGenerator<number> {
  const { log } = portal;
  const entitlements = new Entitlements();
  const votes = new VoteAudit(log.keyring.origin);
  const engine = new EngineAudit();
  const grants = new GrantAudit(votes);
  for (const entry of earlier) {
    entitlements.replay(entry);
    engine.take(entry, true);
    if (VoteAudit.concerns(entry)) await votes.take(entry);
    grants.take(entry);
  }
  for (let start = first; start < size; start += CHECK_PAGE) {
    const range = { gte: start, lt: Math.min(start + CHECK_PAGE, size) };
    const entries = await readEntries(portal, { index: range });
    for (const { entry } of entries) {
      if (entry) entitlements.replay(entry);
      const objection =
        entry &&
        (engine.take(entry) ??
          (VoteAudit.concerns(entry) ? await votes.take(entry) : null) ??
          grants.take(entry));
      if (entry && objection) throw new Broken(entry.index, objection);
    }
    await checkRows(portal, entries, range);
    if (withIndex) await checkIndex(portal, range);
    yield range.lt;
  }
  await log.snapshot(async (reader) => {
    await checkMembers(reader);
    await checkInvitations(reader);
    await checkApiTokens(reader);
    await checkPasskeys(reader);
    await checkGates(reader);
    await checkNothingAdded(reader, (await log.head(reader)).size);
  });
}

type Range = { gte: number; lt: number };

/** `entries` are all those in `range`. */
export async function checkRows(
  portal: Portal,
  entries: StoredEntry[],
  range: Range,
): Promise<void> {
  await portal.log.snapshot(async (reader) => {
    await checkHolds(reader, entries, range);
    await checkStepsHaveOpenings(reader, entries);
    await checkDecisions(reader, entries, range);
    await checkStoryMarks(reader, entries, range);
    await checkGrants(reader, entries, range);
    await checkResults(reader, entries, range);
    await checkTasks(reader, entries, range);
  });
  await checkEnvelopes(portal, entries, range);
}

export async function checkHolds(
  reader: Reader,
  entries: StoredEntry[],
  range: Range | { in: number[] },
): Promise<void> {
  const { db, orgId } = reader;
  const rows = new Map(
    (await db.hold.findMany({ where: { orgId, openedIndex: range } })).map((row) => [row.id, row]),
  );
  const opened = entries.flatMap(({ index, entry }) =>
    entry?.type === "hold.opened" ? [{ index, id: entry.data.hold }] : [],
  );
  const histories = await readEntries(reader, { hold: { in: opened.map(({ id }) => id) } });
  for (const { index, id } of opened) {
    const row = rows.get(id);
    const fromLog = projectHold(
      orgId,
      histories.filter(({ entry }) => entry && "hold" in entry.data && entry.data.hold === id),
    );
    if (fromLog && "problem" in fromLog) throw new Broken(fromLog.index, fromLog.problem);
    if (!row || !fromLog) {
      throw new Broken(
        index,
        `The hold that entry ${index} opened is missing from the inbox's table.`,
      );
    }
    const column = differingColumn(row, fromLog);
    if (column) {
      throw new Broken(
        index,
        `The inbox's copy of the hold that entry ${index} opened was changed (${column}). The log itself is whole.`,
      );
    }
    rows.delete(id);
  }
  for (const { id } of rows.values()) {
    throw new Broken(null, `The inbox's table has the hold ${id}, which no entry opened.`);
  }
}

/** `checkHolds` starts from the openings, so it would never meet such a step. */
async function checkStepsHaveOpenings(
  { db, orgId }: Reader,
  entries: StoredEntry[],
): Promise<void> {
  const steps = entries.flatMap(({ entry }) => (entry && isLaterStep(entry) ? [entry] : []));
  if (steps.length === 0) return;
  const rows = await db.hold.findMany({
    where: { orgId, id: { in: steps.map(({ data }) => data.hold) } },
    select: { id: true, openedIndex: true },
  });
  const openedAt = new Map(rows.map((row) => [row.id, row.openedIndex]));
  const stray = steps.find(({ index, data }) => (openedAt.get(data.hold) ?? index) >= index);
  if (stray) {
    throw new Broken(
      stray.index,
      `Entry ${stray.index} is about a hold that no earlier entry opened.`,
    );
  }
}

async function checkDecisions(reader: Reader, entries: StoredEntry[], range: Range): Promise<void> {
  const { db, orgId } = reader;
  const records = entries.flatMap(({ entry, line }) =>
    entry?.type === "decision.made" ||
    entry?.type === "decision.received" ||
    entry?.type === "decision.amended"
      ? [{ entry, line }]
      : [],
  );
  const rows = await findDecisions(
    reader,
    records.map(({ entry }) => entry.data),
  );
  for (const { entry, line } of records) {
    const row = rows.get(keyOf(entry.data.gate, entry.data.decision_id));
    if (!row) {
      throw new Broken(
        entry.index,
        `The decision of entry ${entry.index} is missing from the decisions table.`,
      );
    }
    const claimed = holdColumns(entry.data);
    const isAmendedLater = claimed.resolution === null && row.resolution !== null;
    const column = differingColumn(row, {
      ...(entry.type === "decision.received" &&
        firstColumns(orgId, entry.data, positionOf(entry, line))),
      ...(entry.type === "decision.made" &&
        madeColumns(orgId, entry.data, positionOf(entry, line))),
      ...(!isAmendedLater && claimed),
    });
    if (column || (isAmendedLater && !(await hasAmendment(reader, entry.index, entry.data)))) {
      throw new Broken(
        entry.index,
        `The decisions table's copy of entry ${entry.index} was changed (${column ?? "resolution"}). The log itself is whole.`,
      );
    }
  }
  const received = records.filter(({ entry }) => entry.type !== "decision.amended").length;
  const expected = received + (await checkUngoverned(reader, entries));
  if ((await db.decision.count({ where: { orgId, entryIndex: range } })) !== expected) {
    throw new Broken(null, "The decisions table has a row that no entry records.");
  }
}

/** The amendment's own turn in the check compares its values. */
async function hasAmendment(
  { db, orgId }: Reader,
  after: number,
  { gate, decision_id }: { gate: string; decision_id: string },
): Promise<boolean> {
  const found = await db.$queryRaw<unknown[]>`
    SELECT 1 FROM log_entry WHERE org_id = ${orgId} AND type = 'decision.amended' AND index > ${after}
      AND strpos(line, ${`"decision_id":${JSON.stringify(decision_id)},`}) > 0
        AND strpos(line, ${`"gate":${JSON.stringify(gate)},`}) > 0
    ORDER BY index LIMIT 1`;
  return found.length > 0;
}

async function checkNothingAdded({ db, orgId }: Reader, size: number): Promise<void> {
  const hold = await findOutside(size, (openedIndex) =>
    db.hold.findFirst({ where: { orgId, openedIndex }, orderBy: { openedIndex: "asc" } }),
  );
  if (hold) {
    throw new Broken(null, `The inbox's table has the hold ${hold.id}, which no entry opened.`);
  }
  const decision = await findOutside(size, (entryIndex) =>
    db.decision.findFirst({ where: { orgId, entryIndex }, orderBy: { entryIndex: "asc" } }),
  );
  if (decision) throw new Broken(null, "The decisions table has a row that no entry records.");
  const mark = await findOutside(size, (entryIndex) =>
    db.storyMark.findFirst({ where: { orgId, entryIndex }, orderBy: { entryIndex: "asc" } }),
  );
  if (mark) throw new Broken(null, STRAY_MARK);
  const grant = await findOutside(size, (givenIndex) =>
    db.grant.findFirst({ where: { orgId, givenIndex }, orderBy: { givenIndex: "asc" } }),
  );
  if (grant) throw new Broken(null, STRAY_GRANT);
  const result = await findOutside(size, (entryIndex) =>
    db.result.findFirst({ where: { orgId, entryIndex }, orderBy: { entryIndex: "asc" } }),
  );
  if (result) throw new Broken(null, STRAY_RESULT);
  const task = await findOutside(size, (entryIndex) =>
    db.task.findFirst({ where: { orgId, entryIndex }, orderBy: { entryIndex: "asc" } }),
  );
  if (task) throw new Broken(null, "The tasks table has a row that no entry records.");
}
