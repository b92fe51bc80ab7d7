import { accessSync, constants, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { root, run, runNode } from "./run.mjs";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/**
 * The browser for the tests: the one in HOLDPOINT_CHROMIUM, or one on PATH, or else one that this
 * installs.
 * @returns {Promise<string>}
 */
export async function findChromium() {
  const given = process.env.HOLDPOINT_CHROMIUM;
  if (given && !isExecutable(given)) {
    console.error(`HOLDPOINT_CHROMIUM names ${JSON.stringify(given)}, which is not a program.`);
    process.exit(2);
  }
  const playwrights = (await import("@playwright/test")).chromium.executablePath();
  const found = given || onPath(NAMES) || (existsSync(playwrights) && playwrights);
  if (found) return found;
  console.error("Installing Chromium…");
  if (process.getuid?.() === 0 && existsSync("/etc/debian_version")) {
    run("apt-get", ["update"], { quiet: true });
    run("apt-get", ["install", "--yes", "chromium"], {
      quiet: true,
      env: { DEBIAN_FRONTEND: "noninteractive" },
    });
    const installed = onPath(NAMES);
    if (installed) return installed;
  }
  runNode([join(root, "node_modules/@playwright/test/cli.js"), "install", "chromium"]);
  return playwrights;
}

/**
 * @param {string[]} names
 * @returns {string | undefined}
 */
function onPath(names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isExecutable);
}

/**
 * @param {string} path
 * @returns {boolean}
 */
function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
