import { tallyVotes } from "@/lib/core/approval-rules/quorum";
import { END_OF_TIME, formatOptionalTime, formatTime, type Micros } from "@/lib/core/base/time";
import type { DecisionItem, HoldItem, HoldStatus } from "@/lib/core/protocol/inbox-api";
import type { ResultFacts } from "@/lib/core/protocol/results-api";
import { undoWords } from "@/lib/core/wording/action-sentence";
import { sentenceOf } from "@/lib/core/wording/word-action";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import { readSummaries, type Summary } from "@/lib/portal/envelopes/read-envelopes";
import { readResults } from "@/lib/portal/results/read-results";
import type { Decision, Hold, Member } from "@/prisma/generated/client";
import { termsOf } from "./project-hold";
import { askerOf, type Names, readNames } from "./read-names";

/** Turns rows into what the API shows, with each one's gate name and summary. */
export async function holdItemsOf(reader: Reader, holds: Hold[]): Promise<HoldItem[]> {
  if (holds.length === 0) return [];
  const names = await readNames(reader, holds);
  const openings = holds.map((hold) => hold.openedIndex);
  const summaries = await readSummaries(reader, openings);
  const resultsOf = await readResults(reader, openings);
  const voters = await readVoters(
    reader,
    holds.filter((hold) => hold.status === "pending"),
  );
  const time = now();
  return holds.map((hold) => ({
    ...actionFactsOf(hold, names, summaries.get(hold.openedIndex)),
    id: hold.id,
    hold_id: hold.holdId,
    status: statusAt(hold, time),
    digest: hold.digest,
    task_id: hold.taskId,
    claimed_environment: hold.claimedEnvironment,
    irreversible:
      undoWords(summaries.get(hold.openedIndex)?.reversibility ?? null, hold.rule).kind ===
      "irreversible",
    stakes: summaries.get(hold.openedIndex)?.stakes ?? null,
    opened_at: formatTime(hold.openedAt),
    expires_at: hold.expiresAt === END_OF_TIME ? null : formatTime(hold.expiresAt),
    closed_at: formatOptionalTime(hold.closedAt),
    decided_by: hold.decidedBy,
    reason: hold.closedReason,
    spent_at: formatOptionalTime(hold.spentAt),
    void_at: formatOptionalTime(hold.voidAt),
    ...resultsOf(hold.openedIndex),
    approvals: statusAt(hold, time) === "pending" ? approvalsOf(hold, voters) : null,
    opened_index: Number(hold.openedIndex),
    closed_index: hold.closedIndex === null ? null : Number(hold.closedIndex),
  }));
}

/** Those who voted on these holds and are still members, as they stand now. */
export async function readVoters({ db, orgId }: Reader, holds: Hold[]): Promise<Member[]> {
  const ids = [...new Set(holds.flatMap((hold) => hold.voters))];
  return ids.length === 0
    ? []
    : db.member.findMany({ where: { orgId, id: { in: ids }, removedAt: null } });
}

/**
 * Only a vote completes a quorum, so a hold stays pending with all that it needs if an earlier
 * voter regains their right.
 */
function approvalsOf(hold: Hold, voters: Member[]): HoldItem["approvals"] {
  const { counted, lacking } = tallyVotes(
    termsOf(hold),
    voters.filter(({ id }) => hold.voters.includes(id)),
  );
  return { given: counted.length, needed: counted.length + lacking };
}

/** A hold is expired from its deadline on, whether or not that has been recorded yet. */
export function statusAt(hold: Hold, time: Micros): HoldStatus {
  return hold.status === "pending" && hold.expiresAt <= time ? "expired" : hold.status;
}

export function actionFactsOf(
  row: Hold | Decision,
  names: Names,
  kept: Summary | undefined,
): Pick<
  HoldItem,
  keyof HoldItem & keyof Omit<DecisionItem, "hold_id" | "reason" | keyof ResultFacts>
> {
  return {
    gate: { id: row.gateId, name: names.gates.get(row.gateId) ?? row.gateId },
    decision_id: row.decisionId,
    envelope_hash: row.envelopeHash,
    verb: row.verb,
    environment: row.environment,
    system: row.system,
    count: row.count === null ? null : Number(row.count),
    agent_id: row.agentId,
    session: row.session,
    rule: row.rule,
    policy: row.policy,
    sentence: sentenceOf(row, kept),
    asker: askerOf(row, names, kept?.repository ?? null),
    summary: kept?.summary || null,
    command_erased: kept?.isErased ?? false,
  };
}
