import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The folder with package.json, whether this file runs as source or from the bundle. */
export function projectRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, "package.json")) && dirname(folder) !== folder) {
    folder = dirname(folder);
  }
  return folder;
}

/**
 * How a user starts this program: from a checkout by its file, and otherwise by the name that npm
 * linked.
 */
export function programName(): string {
  return existsSync(join(projectRoot(), "scripts")) ? "./bin/holdpoint.mjs" : "holdpoint";
}
