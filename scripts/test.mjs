// Runs the named stages, as in `npm test -- unit database`, or else the usual ones.
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findChromium } from "./chromium.mjs";
import { prepare } from "./prepare.mjs";
import { root, runNode } from "./run.mjs";

const cache = join(root, "node_modules/.cache");
const results = join(cache, "holdpoint-results.json");
const totals = { passed: 0, failed: 0, skipped: 0 };
const asked = process.argv.slice(2);
const isAll = asked.includes("all");
const ON_EMBEDDED = { HOLDPOINT_TEST_POSTGRES: "" };

/** @type {Record<string, () => void | Promise<void>>} */
const stages = {
  format: () => runNode(["node_modules/prettier/bin/prettier.cjs", "--check", "--cache", "."]),
  lint,
  types: () => runNode(["node_modules/typescript/bin/tsc"]),
  schema: () => runNode(["scripts/migration.mjs"], { quiet: true }),
  unit: () => vitest(["--project=unit"]),
  database: () => vitest(["--project=database*"]),
  browser: () => playwright("browser"),
  embedded,
  agents: () => playwright("agents"),
  install: () => playwright("install"),
};

const USUAL = ["format", "lint", "types", "schema", "unit", "database", "browser"];
const NEED_PAGES = ["browser", "embedded", "agents", "install"];

const unknown = asked.find((name) => name !== "all" && !Object.hasOwn(stages, name));
if (unknown) {
  const names = Object.keys(stages).join(", ");
  console.error(`There is no stage ${JSON.stringify(unknown)}. The stages are ${names}, and all.`);
  process.exit(2);
}
const chosen = Object.entries(stages).filter(([name]) => isChosen(name));

await prepare({ pages: chosen.some(([name]) => NEED_PAGES.includes(name)) });
mkdirSync(cache, { recursive: true });
const times = [];
for (const [name, stage] of chosen) {
  console.log(`\n== ${name}`);
  const started = performance.now();
  await stage();
  times.push(`${name} ${Math.round((performance.now() - started) / 1000)} s`);
}
console.log(`\n${times.join(", ")}`);
console.log(`${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);

/**
 * @param {string} name
 * @returns {boolean}
 */
function isChosen(name) {
  // Without a Postgres, the other stages have already run on the embedded database.
  if (isAll) return name !== "embedded" || Boolean(process.env.HOLDPOINT_TEST_POSTGRES);
  return (asked.length === 0 ? USUAL : asked).includes(name);
}

/**
 * ESLint's cache misses a finding that another file's types cause, so `all` goes without it.
 * @returns {void}
 */
function lint() {
  const caching = ["--cache", "--cache-strategy=content", `--cache-location=${cache}/eslint.json`];
  runNode(["node_modules/eslint/bin/eslint.js", "--max-warnings=0", ...(isAll ? [] : caching)]);
}

/**
 * What a run on Postgres leaves out: the tests in which the embedded database matters.
 * @returns {Promise<void>}
 */
async function embedded() {
  const files = isAll ? [] : testsOfEmbedded();
  vitest(["--project=database*", ...files], ON_EMBEDDED);
  await playwright(isAll ? "browser" : "embedded", ON_EMBEDDED);
}

/**
 * Found by their text, so that a new test that skips Postgres cannot be forgotten here.
 * @returns {string[]}
 */
function testsOfEmbedded() {
  const mentionsIt = /skipIf\(postgresUrl\)|runIf\(!postgresUrl\)|embedded/i;
  return readdirSync(join(root, "tests"))
    .filter((name) => name.endsWith(".test.ts"))
    .map((name) => `tests/${name}`)
    .filter((path) => mentionsIt.test(readFileSync(join(root, path), "utf8")));
}

/**
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 * @returns {void}
 */
function vitest(args, env = {}) {
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${results}`];
  runNode(["node_modules/vitest/vitest.mjs", "run", ...reporters, ...args], { env });
  const report = JSON.parse(readFileSync(results, "utf8"));
  count(report.numPassedTests, report.numFailedTests, report.numPendingTests);
}

/**
 * @param {string} project
 * @param {Record<string, string>} [more]
 * @returns {Promise<void>}
 */
async function playwright(project, more = {}) {
  const env = {
    HOLDPOINT_CHROMIUM: await findChromium(),
    HOLDPOINT_TEST_EVERY_LOOK: String(isAll),
    PLAYWRIGHT_JSON_OUTPUT_FILE: results,
    ...more,
  };
  const args = ["test", `--project=${project}`, "--reporter=list,json"];
  runNode(["node_modules/@playwright/test/cli.js", ...args], { env });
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
