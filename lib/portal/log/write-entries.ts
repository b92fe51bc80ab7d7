import { signCheckpoint } from "@/lib/core/crypto/checkpoint";
import { rootOf } from "@/lib/core/crypto/merkle-tree";
import { WAKE_CHANNEL, wakePayload } from "@/lib/portal/db/relay-wakeups";
import { Prisma } from "@/prisma/generated/client";
import type { Commit } from "./commit";

const { sql } = Prisma;

/** Sends a commit's entries and their signed head, in one statement. Returns the checkpoint. */
export async function writeEntries(commit: Commit): Promise<string> {
  const { direct, orgId, tip, topics, signer } = commit;
  const checkpoint = signCheckpoint(
    { size: tip.frontier.size, root: rootOf(tip.frontier.hashes) },
    signer,
  );
  await direct.send(sql`
    WITH entries AS (${insertOf(commit)}),
      head AS (UPDATE log_head SET checkpoint = ${checkpoint} WHERE org_id = ${orgId})
    SELECT pg_notify(${WAKE_CHANNEL}, ${wakePayload(topics)})`);
  return checkpoint;
}

function insertOf({ orgId, rows }: Commit): Prisma.Sql {
  // Canonical JSON has no line break, so each column travels as one text that needs no escaping.
  const column = (read: (row: Commit["rows"][number]) => string): Prisma.Sql =>
    sql`string_to_table(${rows.map(read).join("\n")}, E'\n')`;
  return sql`
    INSERT INTO log_entry (org_id, index, line, hashes, type, hold)
    SELECT ${orgId}, ${rows[0]?.index}::bigint + position - 1, line, decode(hashes, 'hex'), type,
      nullif(hold, '')
    FROM ROWS FROM (${column((row) => row.line)}, ${column((row) => row.hashes)},
      ${column((row) => row.type)}, ${column((row) => row.hold ?? "")})
      WITH ORDINALITY AS entry (line, hashes, type, hold, position)`;
}
