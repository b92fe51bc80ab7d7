import { randomBytes, toBase64Url } from "@/lib/core/base/bytes";
import { Prisma } from "@/prisma/generated/client";
import type { Commit } from "./commit";

/** More than the free room in a table's last page, so that the disk must give some. */
const TRIAL_BYTES = 65_536;

/** Throws if the database cannot store another entry. It leaves nothing behind. */
export async function tryWrite({ direct, orgId, tip }: Commit): Promise<void> {
  const line = toBase64Url(randomBytes(TRIAL_BYTES));
  await direct.query(Prisma.sql`SAVEPOINT trial`);
  await direct.query(Prisma.sql`
    INSERT INTO log_entry (org_id, index, line, hashes, type)
    VALUES (${orgId}, ${tip.frontier.size}, ${line}, decode(${tip.lastHash}, 'hex'), 'trial')`);
  await direct.query(Prisma.sql`ROLLBACK TO SAVEPOINT trial`);
}
