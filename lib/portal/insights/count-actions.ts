import { RULES, TEST_NAMESPACE } from "@/lib/core/protocol/base-pack";
import { UNGOVERNED } from "@/lib/core/protocol/ungoverned";
import { equalsIfGiven } from "@/lib/portal/db/paging";
import type { Reader } from "@/lib/portal/db/platform";
import { Prisma } from "@/prisma/generated/client";
import { type Observation, observingAt } from "./observing";
import { type Period, slicesOf } from "./period";

const { sql } = Prisma;

/** Decisions that are alike in all that the figures tell apart. */
export interface ActionCount {
  gate: string;
  step: number;
  /** The engine's holds are `held`. They are counted from their own table. */
  kind: "held" | "granted" | "other";
  /** The engine decided it in observe mode. Only then are the next three set. */
  isObserved: boolean;
  session: string | null;
  wouldBe: "require_approval" | "deny" | null;
  wouldBeBy: string | null;
  count: number;
}

/**
 * A second call about a hold uses its approval, or fails to. A gate's record of a hold that it also
 * pushed may be the hold's own decision or the use, or never come, so the hold stands for both.
 */
const IS_FIRST_SIGHT = sql`CASE
  WHEN verdict = ${UNGOVERNED} THEN FALSE
  WHEN verdict <> 'require_approval' THEN hold_id IS NULL
    AND rule NOT IN (${RULES.resubmission}, ${RULES.validation})
    AND observed_rule IS DISTINCT FROM ${RULES.validation}
  WHEN policy IS NOT NULL THEN TRUE
  ELSE (
    SELECT 1 FROM hold WHERE hold.gate_id = decision.gate_id
      AND (hold.hold_id = decision.hold_id OR hold.decision_id = decision.decision_id) LIMIT 1
  ) IS NULL END`;

export async function countActions(
  { db, orgId }: Reader,
  period: Period,
  observations: Observation[],
): Promise<ActionCount[]> {
  const changes = observations.flatMap(({ start, end }) => [start, end]);
  const counts: ActionCount[][] = [];
  for (const { start, end } of slicesOf(period, changes)) {
    const isObserved = sql`
      (policy IS NOT NULL AND gate_id = ANY(${observingAt(observations, start)}::text[]))`;
    counts.push(
      await db.$queryRaw<ActionCount[]>`
        SELECT gate_id AS gate,
          width_bucket(received_at, ${period.starts}::bigint[]) - 1 AS step,
          CASE WHEN policy IS NULL THEN 'other'
            WHEN verdict = 'require_approval' THEN 'held'
            WHEN rule = ${RULES.granted} THEN 'granted' ELSE 'other' END AS kind,
          ${isObserved} AS "isObserved", CASE WHEN ${isObserved} THEN session END AS session,
          observed_verdict AS "wouldBe", observed_rule AS "wouldBeBy", count(*)::int
        FROM decision
        WHERE org_id = ${orgId} AND entry_index >= ${start} AND entry_index < ${end}
          AND ${equalsIfGiven(sql`gate_id`, period.gate ?? undefined)}
          AND system IS DISTINCT FROM ${TEST_NAMESPACE} AND ${IS_FIRST_SIGHT}
        GROUP BY 1, 2, 3, 4, 5, 6, 7`,
    );
  }
  return counts.flat();
}
