import { setFlagsFromString } from "node:v8";

/** Call it before the database is opened. */
export function limitMemory(): void {
  // Prisma's query compiler is WebAssembly that runs once for each kind of query. Optimising it
  // takes 80 MB, which are never given back.
  setFlagsFromString("--no-wasm-dynamic-tiering");
  setFlagsFromString("--no-wasm-tier-up");
  // On a large machine V8 would let garbage grow to four times the live heap before it collects
  // any. A tighter limit than this costs a seventh of the decisions, and saves 30 MB.
  setFlagsFromString("--heap-growing-percent=60");
}
