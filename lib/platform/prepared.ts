// Planning the write path's statements takes Postgres longer than running them, so the writer's connection keeps their plans.
import type pg from "pg";

/** A plan that was made for an empty table would be ruinous on a full one, and ANALYZE can be a minute late. */
const PLAN_LIFETIME_MS = 250;

const plannedAt = new WeakMap<pg.ClientBase, number>();
const names = new Map<string, string>();

/** A pooler may run the next transaction where nothing was prepared. It gives itself away by a process id of its own making. */
export async function allowPreparing(connection: pg.ClientBase): Promise<void> {
  const { rows } = await connection.query<{ pid: number }>("SELECT pg_backend_pid() AS pid");
  if (rows[0]?.pid === (connection as { processID?: number }).processID) plannedAt.set(connection, performance.now());
}

export function isPooled(connection: pg.ClientBase): boolean {
  return !plannedAt.has(connection);
}

/** Undefined if the statement must go unprepared. Only for texts of a fixed few. */
export function preparedName(connection: pg.ClientBase, text: string): string | undefined {
  if (isPooled(connection)) return undefined;
  if (!names.has(text)) names.set(text, `holdpoint_${names.size}`);
  return names.get(text);
}

export function arePlansDue(connection: pg.ClientBase): boolean {
  const isDue = performance.now() - (plannedAt.get(connection) ?? Infinity) > PLAN_LIFETIME_MS;
  if (isDue) plannedAt.set(connection, performance.now());
  return isDue;
}
