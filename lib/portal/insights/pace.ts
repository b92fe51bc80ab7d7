// Approvals that came fast. The log has when a hold opened and when each person decided, and not
// when anyone looked.
import { groupBy } from "@/lib/core/base/group-by";
import { knownTime, type Micros, SECOND } from "@/lib/core/base/time";
import { insightLimits as limits } from "@/lib/core/protocol/insight-limits";
import type { Insights, PaceRow } from "@/lib/core/protocol/insights-api";
import type { Person } from "@/lib/core/protocol/permissions";
import type { Reader } from "@/lib/portal/db/platform";
import { clockOf, type Entry, parseEntry } from "@/lib/core/protocol/entries";
import { type Period, slicesOf } from "./period";

interface VotedHold {
  gate: string;
  rule: string;
  openedAt: Micros;
  isTask: boolean;
}

/** One decision by one person, on one hold or on a set. */
interface Act {
  person: { id: string; email: string };
  isApproval: boolean;
  at: Micros;
  previousAt: Micros | null;
  holds: VotedHold[];
}

const HASTY = BigInt(limits.hastySeconds) * SECOND;

export async function readPace(
  reader: Reader,
  viewer: Person,
  period: Period,
): Promise<Insights["pace"]> {
  const isCounted = ({ gate, isTask }: VotedHold): boolean =>
    !isTask && (period.gate ?? gate) === gate;
  const approvals = (await readActs(reader, period))
    .map((act) => ({ ...act, holds: act.holds.filter(isCounted) }))
    .filter(({ isApproval, holds }) => isApproval && holds.length > 0);
  const ofOneRule = approvals.flatMap((act) =>
    [...groupBy(act.holds, ({ rule }) => rule).values()].map((holds) => ({ ...act, holds })),
  );
  // Colleagues are compared only by those who oversee them.
  const visible = approvals.filter(
    ({ person }) => viewer.role !== "reviewer" || person.id === viewer.id,
  );
  return {
    ...paceOf(approvals),
    rules: rowsOf(groupBy(ofOneRule, ({ holds }) => holds[0]?.rule ?? "")),
    people: rowsOf(groupBy(visible, ({ person }) => person.email)),
  };
}

/** Of all gates, since a person's last decision may have been on another. */
async function readActs({ db, orgId }: Reader, period: Period): Promise<Act[]> {
  const acts: Act[] = [];
  const latest = new Map<string, { act: Act; entry: Entry }>();
  for (const { start, end } of slicesOf(period)) {
    const votes = await db.$queryRaw<(VotedHold & { line: string })[]>`
      SELECT line, gate_id AS gate, rule, opened_at AS "openedAt", task_id IS NOT NULL AS "isTask"
      FROM log_entry CROSS JOIN LATERAL (SELECT * FROM hold WHERE id = log_entry.hold LIMIT 1) voted
      WHERE log_entry.org_id = ${orgId} AND type IN ('hold.voted', 'hold.decided')
        AND index >= ${start} AND index < ${end}
      ORDER BY index`;
    for (const { line, ...hold } of votes) {
      const entry = parseEntry(line);
      if (entry?.type !== "hold.voted" && entry?.type !== "hold.decided") continue;
      const { person, decision, authentication } = entry.data;
      // A program may well decide at once.
      if (authentication === "api_token") continue;
      const before = latest.get(person.id);
      const isApproval = decision === "approve";
      if (before?.act.isApproval === isApproval && isSameCommit(before.entry, entry)) {
        before.act.holds.push(hold);
        continue;
      }
      const at = knownTime(clockOf(entry));
      const act = { person, isApproval, at, previousAt: before?.act.at ?? null, holds: [hold] };
      acts.push(act);
      latest.set(person.id, { act, entry });
    }
  }
  return acts;
}

/** A set is decided in one commit, in which the clock moves on by at most a microsecond an entry. */
function isSameCommit(earlier: Entry, later: Entry): boolean {
  const gap = knownTime(clockOf(later)) - knownTime(clockOf(earlier));
  return gap >= 0n && gap <= BigInt(later.index - earlier.index);
}

function paceOf(approvals: Act[]): Omit<PaceRow, "name"> {
  const isSoon = (at: Micros, since: Micros | null): boolean =>
    since !== null && at >= since && at - since < HASTY;
  const others = approvals.filter(
    ({ at, holds }) => !holds.some(({ openedAt }) => isSoon(at, openedAt)),
  );
  return {
    approvals: approvals.length,
    after_opening: approvals.length - others.length,
    after_previous: others.filter(({ at, previousAt }) => isSoon(at, previousAt)).length,
  };
}

function rowsOf(groups: Map<string, Act[]>): PaceRow[] {
  const fast = (row: PaceRow): number => row.after_opening + row.after_previous;
  return [...groups]
    .map(([name, acts]) => ({ name, ...paceOf(acts) }))
    .filter((row) => fast(row) > 0)
    .sort((a, b) => fast(b) - fast(a))
    .slice(0, limits.rows);
}
