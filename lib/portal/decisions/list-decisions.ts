import type { DecisionItem, DecisionsQuery } from "@/lib/core/protocol/inbox-api";
import {
  containsWords,
  equalsIfGiven,
  type Page,
  pageOf,
  readCursor,
} from "@/lib/portal/db/paging";
import type { Reader } from "@/lib/portal/db/platform";
import { decisionItemsOf } from "@/lib/portal/holds/decision-items";
import type { Portal } from "@/lib/portal/log/log";
import { decisionText } from "@/lib/portal/search/blocks";
import { findRows } from "@/lib/portal/search/find-rows";
import { Prisma } from "@/prisma/generated/client";

const { sql, raw } = Prisma;

/** Newest first, by log index: unique, and the same whatever times the gates report. */
export function listDecisions({ log }: Portal, query: DecisionsQuery): Promise<Page<DecisionItem>> {
  return log.snapshot((reader) => readPage(reader, query));
}

async function readPage(reader: Reader, query: DecisionsQuery): Promise<Page<DecisionItem>> {
  const { db, orgId } = reader;
  const [before] = readCursor(query.cursor, 1);
  const hasListedParent = sql`decision.verdict = 'allow' AND decision.parent_decision_id IS NOT NULL
    AND EXISTS (
    SELECT FROM decision parent
    WHERE parent.gate_id = decision.gate_id AND parent.decision_id = decision.parent_decision_id
      AND parent.verdict = 'require_approval'
      AND parent.envelope_hash = decision.envelope_hash AND ${matches("parent", query)})`;
  const search = {
    kind: "decision" as const,
    q: query.q,
    filters: [query.gate, query.verdict],
    column: sql`entry_index`,
    before,
    limit: query.limit + 1,
  };
  const found = await findRows(
    reader,
    search,
    (where) => db.$queryRaw<{ key: bigint }[]>`
    SELECT entry_index AS key FROM decision
    WHERE org_id = ${orgId} AND ${where} AND ${before === undefined ? sql`TRUE` : sql`entry_index < ${before}`} AND ${matches("decision", query)}
      AND ${query.rows === "actions" ? sql`NOT (${hasListedParent})` : sql`TRUE`}
    ORDER BY entry_index DESC LIMIT ${search.limit}`,
  );
  const rows = await db.decision.findMany({
    where: { orgId, entryIndex: { in: found.map((row) => row.key) } },
    orderBy: { entryIndex: "desc" },
  });
  const page = pageOf(rows, query.limit, (row) => [row.entryIndex]);
  return { ...page, items: await decisionItemsOf(reader, page.items) };
}

function matches(table: "decision" | "parent", { gate, verdict, q }: DecisionsQuery): Prisma.Sql {
  const row = raw(table);
  const hasVerdict =
    verdict === "observed"
      ? sql`${row}.observed_rule IS NOT NULL`
      : equalsIfGiven(sql`${row}.verdict`, verdict);
  return sql`${equalsIfGiven(sql`${row}.gate_id`, gate)} AND ${hasVerdict}
    AND ${containsWords(decisionText(table), q)}`;
}
