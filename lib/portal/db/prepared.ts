// Planning the write path's statements takes Postgres longer than running them, so the writer's
// connection keeps their plans.
import type pg from "pg";
import { isPooled } from "./pooler";

/**
 * A plan that was made for an empty table would be ruinous on a full one, and ANALYZE can be a
 * minute late.
 */
const PLAN_LIFETIME_MS = 250;

const plannedAt = new WeakMap<pg.ClientBase, number>();
const names = new Map<string, string>();

/** A pooler may run the next transaction where nothing was prepared, so it is left out. */
export function allowPreparing(connection: pg.ClientBase): void {
  if (!isPooled(connection)) plannedAt.set(connection, performance.now());
}

/** Undefined if the statement must go unprepared. Only for texts of a fixed few. */
export function preparedName(connection: pg.ClientBase, text: string): string | undefined {
  if (!plannedAt.has(connection)) return undefined;
  if (!names.has(text)) names.set(text, `holdpoint_${names.size}`);
  return names.get(text);
}

export function arePlansDue(connection: pg.ClientBase): boolean {
  const isDue = performance.now() - (plannedAt.get(connection) ?? Infinity) > PLAN_LIFETIME_MS;
  if (isDue) plannedAt.set(connection, performance.now());
  return isDue;
}
