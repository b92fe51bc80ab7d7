// What whoever owns the database can do behind the portal's back.
import { randomBytes } from "node:crypto";
import { EnvelopeCipher } from "@/lib/portal/envelopes/envelope-cipher";

/** Runs statements in one transaction with triggers off. */
export function tamper({ portal }, ...statements) {
  return portal.db.$transaction(async (db) => {
    for (const statement of ["SET LOCAL session_replication_role = replica", ...statements]) {
      await db.$executeRawUnsafe(statement);
    }
  });
}

/** Copies every table, and returns the function that puts the copies back. */
export async function backUp(t) {
  const schema = `backup_${randomBytes(6).toString("hex")}`;
  const tables = await tablesOf(t);
  await tamper(
    t,
    `CREATE SCHEMA ${schema}`,
    ...tables.map((table) => `CREATE TABLE ${schema}.${table} AS TABLE public.${table}`),
  );
  return () =>
    tamper(
      t,
      ...tables.flatMap((table) => [
        `DELETE FROM public.${table}`,
        `INSERT INTO public.${table} TABLE ${schema}.${table}`,
      ]),
    );
}

/** Every row of every table, as text. */
export async function dump(t) {
  const everyRow = (await tablesOf(t))
    .map((table) => `SELECT to_json(${table}.*)::text AS text FROM ${table}`)
    .join(" UNION ALL ");
  return (await t.portal.db.$queryRawUnsafe(`${everyRow} ORDER BY 1`))
    .map(({ text }) => text)
    .join("\n");
}

/**
 * Every stored envelope's salt and body by its entry, as whoever also has the key can read them.
 */
export async function storedEnvelopes({ portal }) {
  const cipher = new EnvelopeCipher(portal);
  const rows = await portal.db.envelope.findMany({ orderBy: { entryIndex: "asc" } });
  const opened = (row) => [Number(row.entryIndex), cipher.decrypt(row.entryIndex, row.encrypted)];
  return new Map(rows.map(opened));
}

/** A dump with the envelopes decrypted, to show that something is not stored at all. */
export async function dumpWithKey(t) {
  const bodies = [...(await storedEnvelopes(t)).values()].map(({ body }) => body);
  return [await dump(t), ...bodies].join("\n");
}

/** The SQL that stores a changed envelope, properly encrypted, so that only its seal can tell. */
export async function forgedEnvelope(t, index, change) {
  const stored = (await storedEnvelopes(t)).get(index);
  const forged = new EnvelopeCipher(t.portal).encrypt(BigInt(index), { ...stored, ...change });
  return `UPDATE envelope SET encrypted = '\\x${forged.toString("hex")}' WHERE entry_index = ${index}`;
}

async function tablesOf({ portal }) {
  return (
    await portal.db
      .$queryRaw`SELECT tablename::text AS name FROM pg_tables WHERE schemaname = 'public'`
  ).map(({ name }) => name);
}
