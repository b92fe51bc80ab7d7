import { Prisma, type PrismaClient } from "@/prisma/generated/client";
import { Direct } from "./direct";
import { arePlansDue } from "./prepared";
import { transactOnWriter } from "./prisma-patch";

export function writeTransaction<Result>(
  client: PrismaClient,
  work: (db: Prisma.TransactionClient, direct: Direct) => Promise<Result>,
): Promise<Result> {
  return transactOnWriter(client, async (db, connection) => {
    const direct = new Direct(connection);
    if (arePlansDue(connection)) await direct.send(Prisma.sql`DISCARD PLANS`);
    // A COMMIT after a failed statement rolls back without an error, and a later statement's
    // failure hides the first cause.
    return work(db, direct).finally(() => direct.end());
  });
}
