// Runs the named stages, as in `npm test -- unit database`, or else the usual ones.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findChromium } from "./chromium.mjs";
import { prepare } from "./prepare.mjs";
import { root, runNode } from "./run.mjs";

const results = join(root, "node_modules/.cache/holdpoint-results.json");
const totals = { passed: 0, failed: 0, skipped: 0 };

/** @type {Record<string, () => void | Promise<void>>} */
const stages = {
  lint: () => runNode(["node_modules/eslint/bin/eslint.js", "--max-warnings=0"]),
  types: () => runNode(["node_modules/typescript/bin/tsc"]),
  schema: () => runNode(["scripts/migration.mjs"], { quiet: true }),
  unit: () => vitest("unit"),
  database: () => vitest("database"),
  browser: () => playwright("browser"),
  operating: () => playwright("operating"),
  install: () => playwright("install"),
  agents: () => playwright("agents"),
};

/** One repeats a part of `browser`, and the others need the registry. */
const ONLY_WHEN_ASKED = ["operating", "install", "agents"];

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(stages, name));
if (unknown) {
  console.error(`There is no stage ${JSON.stringify(unknown)}. The stages are ${Object.keys(stages).join(", ")}.`);
  process.exit(2);
}
const chosen = Object.entries(stages).filter(([name]) => (asked.length === 0 ? !ONLY_WHEN_ASKED.includes(name) : asked.includes(name)));

await prepare({ pages: chosen.some(([name]) => name === "browser" || ONLY_WHEN_ASKED.includes(name)) });
mkdirSync(join(results, ".."), { recursive: true });
for (const [name, stage] of chosen) {
  console.log(`\n== ${name}`);
  await stage();
}
console.log(`\n${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);

/**
 * @param {string} project
 * @returns {void}
 */
function vitest(project) {
  runNode(["node_modules/vitest/vitest.mjs", "run", `--project=${project}`, "--reporter=default", "--reporter=json", `--outputFile.json=${results}`]);
  const report = JSON.parse(readFileSync(results, "utf8"));
  count(report.numPassedTests, report.numFailedTests, report.numPendingTests);
}

/**
 * @param {string} project
 * @returns {Promise<void>}
 */
async function playwright(project) {
  const env = { HOLDPOINT_CHROMIUM: await findChromium(), PLAYWRIGHT_JSON_OUTPUT_FILE: results };
  runNode(["node_modules/@playwright/test/cli.js", "test", `--project=${project}`, "--reporter=list,json"], { env });
  const { stats } = JSON.parse(readFileSync(results, "utf8"));
  count(stats.expected, stats.unexpected, stats.skipped);
}

/**
 * @param {number} passed
 * @param {number} failed
 * @param {number} skipped
 * @returns {void}
 */
function count(passed, failed, skipped) {
  totals.passed += passed;
  totals.failed += failed;
  totals.skipped += skipped;
}
