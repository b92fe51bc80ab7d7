import type pg from "pg";
import {
  MIGRATIONS_TABLE,
  quoted,
  readForeignKeys,
  readSequences,
  readTables,
  type Table,
} from "./catalogue";
import { damaged, type Part } from "./read-file";

export interface Loaded {
  tables: number;
  rows: number;
  /**
   * Tables and columns that someone had added to the database by hand. No migration makes a place
   * for them.
   */
  leftOut: string[];
}

/** Fills the empty tables that the backup's migrations have made. */
export async function loadTables(
  client: pg.ClientBase,
  path: string,
  parts: AsyncIterable<Part>,
): Promise<Loaded> {
  const unfilled = new Map(
    (await readTables(client))
      .filter(({ name }) => name !== MIGRATIONS_TABLE)
      .map((table) => [table.name, table]),
  );
  const sequences = (await readSequences(client)).map(({ sequence }) => sequence);
  const loaded: Loaded = { tables: unfilled.size, rows: 0, leftOut: [] };
  // Only a superuser may switch foreign keys off. Adding them again checks every row.
  const foreignKeys = await readForeignKeys(client);
  for (const { table, name } of foreignKeys) {
    await client.query(`ALTER TABLE ${quoted(table)} DROP CONSTRAINT ${quoted(name)}`);
  }
  let insert: string | undefined;
  for await (const part of parts) {
    if ("table" in part) {
      const table = unfilled.get(part.table);
      unfilled.delete(part.table);
      insert = table && insertInto(table, part.columns, path);
      loaded.leftOut.push(...withoutPlace(part.table, part.columns, table));
    }
    if ("rows" in part && insert) {
      loaded.rows += (await client.query(insert, [`[${part.rows.join(",")}]`])).rowCount ?? 0;
    }
    if ("sequence" in part && sequences.includes(part.sequence)) {
      await client.query("SELECT setval($1::text::regclass, $2::bigint)", [
        quoted(part.sequence),
        part.value,
      ]);
    }
  }
  if (unfilled.size > 0) {
    throw damaged(path, `it lacks the table ${[...unfilled.keys()].join(", ")}`);
  }
  for (const { table, name, definition } of foreignKeys) {
    await client.query(`ALTER TABLE ${quoted(table)} ADD CONSTRAINT ${quoted(name)} ${definition}`);
  }
  return loaded;
}

/** Names and types come from the catalogue. Nothing in the file becomes SQL. */
function insertInto({ name, columns }: Table, given: string[], path: string): string {
  const values = columns.map((column) => {
    if (!given.includes(column.name)) {
      throw damaged(path, `it lacks the column ${name}.${column.name}`);
    }
    return `(item ->> ${given.indexOf(column.name)})::${column.type}`;
  });
  const names = columns.map((column) => quoted(column.name));
  return `
    INSERT INTO ${quoted(name)} (${names.join(", ")}) OVERRIDING SYSTEM VALUE
    SELECT ${values.join(", ")} FROM jsonb_array_elements($1::jsonb) AS item`;
}

/** The backup's table, or those of its columns, for which the schema has no place. */
function withoutPlace(name: string, columns: string[], table: Table | undefined): string[] {
  if (!table) return [name];
  return columns
    .filter((column) => !table.columns.some((known) => known.name === column))
    .map((column) => `${name}.${column}`);
}
