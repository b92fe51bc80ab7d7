import { knownTime, type Micros, SECOND } from "@/lib/core/base/time";
import { TEST_NAMESPACE } from "@/lib/core/protocol/base-pack";
import { textAt } from "@/lib/core/protocol/envelope";
import { insightLimits as limits } from "@/lib/core/protocol/insight-limits";
import type { HoldOutcomes } from "@/lib/core/protocol/insights-api";
import { normaliseToken } from "@/lib/core/protocol/normalise";
import { equalsIfGiven } from "@/lib/portal/db/paging";
import type { Reader } from "@/lib/portal/db/platform";
import { readableEnvelope, withEnvelopes } from "@/lib/portal/envelopes/read-envelopes";
import { needlessMarks } from "@/lib/portal/holds/mark-needless";
import { readEntries } from "@/lib/portal/log/read-entries";
import { Prisma } from "@/prisma/generated/client";
import { type Period, slicesOf } from "./period";

const { sql } = Prisma;

interface HoldRow {
  id: string;
  index: number;
  gate: string;
  step: number;
  outcome: Exclude<keyof HoldOutcomes, "holds" | "needless">;
  rule: string;
  /** Every rule that matched it. Null if a gate's own engine held it. */
  matched: string[] | null;
  verb: string;
  system: string | null;
  agent: string | null;
  requester: string | null;
  openedAt: Micros;
  closedAt: Micros | null;
  /** The clock's reading at its end, if the log's time was then ahead of that. */
  closedByClock: string | null;
}

export interface CountedHold extends HoldRow {
  isNeedless: boolean;
  /** Null unless it was approved or denied in the portal. */
  secondsToDecide: number | null;
}

/** An envelope can be 1 MiB, so their size bounds the reading as well as their number. */
const MOST_CHARACTERS = 32 * 2 ** 20;

/** The holds of actions that opened in the period, oldest first, as they stand now. */
export async function readHolds(reader: Reader, period: Period): Promise<CountedHold[]> {
  const { db, orgId } = reader;
  const rows: HoldRow[][] = [];
  for (const { start, end } of slicesOf(period)) {
    rows.push(
      await db.$queryRaw<HoldRow[]>`
        SELECT id, opened_index::float8 AS index, gate_id AS gate, rule, verb, system,
          agent_id AS agent, requester_id AS requester,
          opened_at AS "openedAt", closed_at AS "closedAt",
          greatest(width_bucket(opened_at, ${period.starts}::bigint[]) - 1, 0) AS step,
          CASE WHEN status = 'expired' OR (status = 'pending' AND expires_at <= ${period.asOf})
            THEN CASE WHEN cardinality(voters) = 0 THEN 'unanswered' ELSE 'short_of_quorum' END
            ELSE status::text END AS outcome,
          (SELECT matched FROM decision WHERE hold.policy IS NOT NULL
            AND gate_id = hold.gate_id AND decision_id = hold.decision_id) AS matched,
          (SELECT substring(line FROM '"clock":"([^"]+)","data":') FROM log_entry
            WHERE org_id = hold.org_id AND index = closed_index
              AND line LIKE '%"clock":"%') AS "closedByClock"
        FROM hold
        WHERE org_id = ${orgId} AND opened_index >= ${start} AND opened_index < ${end}
          AND ${equalsIfGiven(sql`gate_id`, period.gate ?? undefined)}
          AND task_id IS NULL AND system IS DISTINCT FROM ${TEST_NAMESPACE}
        ORDER BY opened_index`,
    );
  }
  const marks = await readEntries(reader, { type: "hold.marked", index: { gte: period.start } });
  const needless = new Set(needlessMarks(marks).map(({ data }) => data.hold));
  return rows.flat().map((row) => ({
    ...row,
    isNeedless: needless.has(row.id),
    secondsToDecide: secondsToDecide(row),
  }));
}

/** The tool of each of the latest holds, as a rule reads it. Null where none is known. */
export async function readTools(
  reader: Reader,
  holds: CountedHold[],
): Promise<Map<CountedHold, string | null>> {
  const tools = new Map<CountedHold, string | null>();
  let characters = 0;
  for await (const [hold, kept] of withEnvelopes(
    reader,
    holds.slice(-limits.toolHolds).reverse(),
  )) {
    const body = typeof kept === "string" ? "{}" : kept.body;
    const ability = textAt(readableEnvelope(body), "action", "ability") ?? "";
    tools.set(hold, normaliseToken(ability) === "" ? null : ability);
    characters += body.length;
    if (characters > MOST_CHARACTERS) break;
  }
  return tools;
}

function secondsToDecide({ outcome, openedAt, closedAt, closedByClock }: HoldRow): number | null {
  if ((outcome !== "approved" && outcome !== "denied") || closedAt === null) return null;
  const decidedAt = closedByClock === null ? closedAt : knownTime(closedByClock);
  return Math.max(0, Number(decidedAt - openedAt) / Number(SECOND));
}
