import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { root, runNode } from "./run.mjs";

/**
 * Runs the Prisma CLI offline. It would download its native engine first, though `generate` and
 * `format` never use it; naming any executable in its place stops that.
 * @param {string[]} args
 * @returns {void}
 */
export function prisma(args) {
  const cli = createRequire(import.meta.url).resolve("prisma/build/index.js");
  runNode([cli, ...args, "--schema=prisma"], {
    quiet: true,
    env: { CHECKPOINT_DISABLE: "1", PRISMA_SCHEMA_ENGINE_BINARY: process.execPath },
  });
}

/** @returns {string[]} */
export function schemaFiles() {
  return readdirSync(join(root, "prisma"))
    .filter((name) => name.endsWith(".prisma"))
    .map((name) => `prisma/${name}`);
}
