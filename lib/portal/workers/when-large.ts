import { isMainThread } from "node:worker_threads";
import { JOBS, type Lane, runInThread } from "./threads";

/** In characters. A smaller envelope seldom takes as long as starting a thread does. */
const LARGE = 32 * 1024;
/** A value costs time however short it is. */
const LEAST_A_VALUE = 8;

/**
 * Makes a pure function run on a worker thread whenever its first argument is large. Its arguments
 * and its result must be plain data. Never call it in a commit or a snapshot, which would keep its
 * lock or the embedded database's one connection meanwhile.
 */
export function whenLarge<Args extends unknown[], Result>(
  lane: Lane,
  name: string,
  work: (...args: Args) => Result,
): (...args: Args) => Promise<Result> {
  JOBS[name] = work as (...args: unknown[]) => Result;
  return async (...args) =>
    isMainThread && roomAfter(args[0], LARGE) < 0
      ? ((await runInThread(lane, name, args)) as Result)
      : work(...args);
}

/** It stops counting once there is none. */
function roomAfter(value: unknown, room: number): number {
  let left = room - LEAST_A_VALUE;
  if (typeof value === "string") return left - value.length;
  if (typeof value !== "object" || value === null) return left;
  for (const key in value) {
    left = roomAfter((value as Record<string, unknown>)[key], left - key.length);
    if (left < 0) break;
  }
  return left;
}
