// What the database holds is asked of the database, so that a later table or column cannot be
// forgotten.
import pg from "pg";

export const quoted = pg.escapeIdentifier;

interface Column {
  name: string;
  type: string;
  isFixedWidth: boolean;
}

export interface Table {
  name: string;
  columns: Column[];
}

interface Sequence {
  sequence: string;
  value: string | null;
}

/** Restoring applies the migrations, which fills this table anew. */
export const MIGRATIONS_TABLE = "_prisma_migrations";

/** An extension's tables are left to the extension, and generated columns to their expressions. */
export async function readTables(client: pg.ClientBase): Promise<Table[]> {
  const { rows } = await client.query<Table>(`
    SELECT c.relname AS name, (
      SELECT coalesce(json_agg(json_build_object(
        'name', attname, 'type', format_type(atttypid, atttypmod), 'isFixedWidth', attlen > 0
      ) ORDER BY attnum), '[]')
      FROM pg_attribute
      WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    ) AS columns
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = current_schema() AND c.relkind IN ('r', 'p') AND NOT c.relispartition
      AND NOT EXISTS (
        SELECT FROM pg_depend
        WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
    ORDER BY c.relname`);
  return rows;
}

/**
 * `value` is null for one that has never been used. Each is asked itself, since pg_sequences also
 * gives null to a role that may not read it.
 */
export async function readSequences(client: pg.ClientBase): Promise<Sequence[]> {
  const { rows: names } = await client.query<{ name: string }>(
    "SELECT sequencename AS name FROM pg_sequences WHERE schemaname = current_schema() ORDER BY 1",
  );
  const sequences: Sequence[] = [];
  for (const { name } of names) {
    const { rows } = await client.query<{ value: string }>(
      `SELECT last_value::text AS value FROM ${quoted(name)} WHERE is_called`,
    );
    sequences.push({ sequence: name, value: rows[0]?.value ?? null });
  }
  return sequences;
}

export async function readForeignKeys(
  client: pg.ClientBase,
): Promise<{ table: string; name: string; definition: string }[]> {
  const { rows } = await client.query<{ table: string; name: string; definition: string }>(`
    SELECT c.relname AS table, k.conname AS name, pg_get_constraintdef(k.oid) AS definition
    FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid
    JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = current_schema() AND k.contype = 'f' AND k.conparentid = 0`);
  return rows;
}
