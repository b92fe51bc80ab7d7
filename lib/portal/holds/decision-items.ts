import { END_OF_TIME, formatOptionalTime, formatTime } from "@/lib/core/base/time";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { Verdict } from "@/lib/core/protocol/gate-records";
import type { DecisionItem } from "@/lib/core/protocol/inbox-api";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import { readSummaries } from "@/lib/portal/envelopes/read-envelopes";
import { readUses } from "@/lib/portal/grants/read-grants";
import { readResults } from "@/lib/portal/results/read-results";
import type { Decision } from "@/prisma/generated/client";
import { claimConflict, isAbout, readReports } from "./gate-reports";
import { actionFactsOf, statusAt } from "./hold-items";
import { readNames } from "./read-names";
import { readUngoverned } from "./read-ungoverned";

/** Turns rows into what the API shows, each with the portal's record of its hold. */
export async function decisionItemsOf(reader: Reader, rows: Decision[]): Promise<DecisionItem[]> {
  if (rows.length === 0) return [];
  const gateId = { in: [...new Set(rows.map((row) => row.gateId))] };
  const decisionIds = { in: rows.map((row) => row.decisionId) };
  const holds = await reader.db.hold.findMany({
    where: {
      gateId,
      OR: [
        { holdId: { in: rows.flatMap((row) => row.holdId ?? []) } },
        { decisionId: decisionIds },
      ],
    },
  });
  const children = await reader.db.decision.findMany({
    where: { gateId, parentDecisionId: decisionIds, verdict: "allow" },
    orderBy: { entryIndex: "asc" },
  });
  const indexes = [...rows.map((row) => row.entryIndex), ...holds.map((hold) => hold.openedIndex)];
  const summaries = await readSummaries(reader, indexes);
  const resultsOf = await readResults(reader, indexes);
  const reports = await readReports(reader, holds);
  const names = await readNames(reader, rows);
  const uses = await readUses(
    reader,
    rows.filter(({ rule }) => rule === RULES.granted).map((row) => row.entryIndex),
  );
  const ungoverned = await readUngoverned(reader, rows);
  const time = now();
  return rows.map((row) => {
    const use = uses.get(row.entryIndex);
    const named = holds.find((one) => isAbout(one, row));
    // What people decided about another action says nothing about this one. The engine can tell two
    // apart that hash alike.
    const hold =
      named?.envelopeHash === row.envelopeHash && !row.reason?.endsWith("_mismatch")
        ? named
        : undefined;
    const heldSummary = hold && summaries.get(hold.openedIndex);
    const resubmissions = children.filter(
      (child) =>
        row.verdict === "require_approval" &&
        child.gateId === row.gateId &&
        child.parentDecisionId === row.decisionId &&
        child.envelopeHash === row.envelopeHash,
    );
    // A denial that names a hold, as that of a second spend does, is not the action that was held.
    const isHeldAction = hold && (row.verdict !== "deny" || row.decisionId === hold.decisionId);
    const ownIds = new Set([row, ...resubmissions].map((one) => one.decisionId));
    return {
      ...actionFactsOf(row, names, summaries.get(row.entryIndex) ?? heldSummary),
      // A gate may send the envelope, which names the session, only with the hold.
      session: row.session ?? hold?.session ?? null,
      verdict: row.verdict as DecisionItem["verdict"],
      ungoverned: ungoverned.get(row.entryIndex) ?? null,
      reason: row.reason,
      observed:
        row.observedRule === null
          ? null
          : { verdict: row.observedVerdict as Verdict, rule: row.observedRule },
      grant: use ? { id: use.id, use: use.use } : null,
      ...resultsOf(isHeldAction ? hold.openedIndex : row.entryIndex),
      occurred_at: formatTime(row.occurredAt),
      received_at: formatTime(row.receivedAt),
      log_index: Number(row.entryIndex),
      parent_decision_id: row.parentDecisionId,
      hold_id: row.holdId ?? hold?.holdId ?? null,
      hold: hold
        ? {
            id: hold.id,
            status: statusAt(hold, time),
            decided_by: hold.decidedBy,
            void_at: formatOptionalTime(hold.voidAt),
            spent_at: formatOptionalTime(hold.spentAt),
            expires_at: hold.expiresAt === END_OF_TIME ? null : formatTime(hold.expiresAt),
          }
        : null,
      claim: [row, ...resubmissions].map(claimOf).find((claim) => claim !== null) ?? null,
      claim_conflict: named
        ? claimConflict(
            named,
            reports.filter((report) => ownIds.has(report.decisionId) && isAbout(named, report)),
            time,
          )
        : null,
      resubmissions: resubmissions.map((child) => ({
        decision_id: child.decisionId,
        log_index: Number(child.entryIndex),
      })),
      conflicts: row.conflicts.length,
    };
  });
}

function claimOf({ resolution, resolverType, resolverId }: Decision): DecisionItem["claim"] {
  return resolution === null ? null : { resolution, by_type: resolverType, by: resolverId };
}
