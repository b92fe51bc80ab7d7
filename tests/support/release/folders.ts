import { readdirSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "@/lib/portal/config/project-root";

const TESTS = join(projectRoot(), "tests");

/** The folder that keep.mjs is filling. */
export const newFolder = process.env.HOLDPOINT_KEEP_RELEASE;

export const keptReleases = readdirSync(TESTS)
  .filter((name) => /^release-\d/.test(name))
  .map((name) => ({ name, folder: join(TESTS, name) }));
