// The two statements on the path of every piece of evidence.
import { recordsJson } from "@/lib/portal/db/direct";
import type { Reader } from "@/lib/portal/db/platform";
import { type Commit, queryRows } from "@/lib/portal/log/commit";
import { type Decision, Prisma } from "@/prisma/generated/client";

const { sql } = Prisma;

/** A gate's id has no space, so no two pairs share a key. */
export function keyOf(gateId: string, decisionId: string): string {
  return `${gateId} ${decisionId}`;
}

export async function findDecisions(
  reader: Reader,
  wanted: { gate: string; decision_id: string }[],
): Promise<Map<string, Decision>> {
  if (wanted.length === 0) return new Map();
  const each = (read: (one: (typeof wanted)[number]) => string): Prisma.Sql =>
    sql`json_array_elements_text(${JSON.stringify(wanted.map(read))}::json)`;
  const statement = sql`
    SELECT entry_index FROM ROWS FROM (${each((one) => one.gate)},
      ${each((one) => one.decision_id)}) AS wanted (gate_id, decision_id)
    CROSS JOIN LATERAL (SELECT entry_index FROM decision WHERE gate_id = wanted.gate_id
      AND decision_id = wanted.decision_id LIMIT 1) stored`;
  const found = await queryRows<{ entry_index: bigint }>(reader, statement);
  if (found.length === 0) return new Map();
  const rows = await reader.db.decision.findMany({
    where: { orgId: reader.orgId, entryIndex: { in: found.map((row) => row.entry_index) } },
  });
  return new Map(rows.map((row) => [keyOf(row.gateId, row.decisionId), row]));
}

export async function insertDecisions({ direct }: Commit, rows: Decision[]): Promise<void> {
  if (rows.length === 0) return;
  await direct.send(sql`
    INSERT INTO decision (
      org_id, gate_id, decision_id, entry_index, received_at, occurred_at, verdict, rule,
      envelope_hash, verb, environment, system, count, agent_id, hold_id, parent_decision_id,
      resolution, resolver_type, resolver_id, conflicts, session, policy, requester_id,
      nonce_hash, reason, matched, observed_verdict, observed_rule, externality, amount,
      currency)
    SELECT * FROM json_to_recordset(${recordsJson(rows)}::json) AS added (
      "orgId" text, "gateId" text, "decisionId" text, "entryIndex" bigint, "receivedAt" bigint,
      "occurredAt" bigint, verdict text, rule text, "envelopeHash" text, verb text,
      environment text, system text, count bigint, "agentId" text, "holdId" text,
      "parentDecisionId" text, resolution text, "resolverType" text, "resolverId" text,
      conflicts text[], session text, policy int, "requesterId" text, "nonceHash" text,
      reason text, matched text[], "observedVerdict" text, "observedRule" text, externality text,
      amount float8, currency text)`);
}
