// Runs the named stages whole, as in `npm test -- unit database`. With none named, it makes a short
// run: the usual stages, without their slow files.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SLOW_FILES } from "../tests/slow-files.mjs";
import { findChromium } from "./chromium.mjs";
import { findPostgres, startCluster } from "./postgres.mjs";
import { prepare } from "./prepare.mjs";
import { quickestDisk } from "./quickest-disk.mjs";
import { installAgents } from "./real-agents.mjs";
import { root, run, runNode, runNodesTogether } from "./run.mjs";

const cache = join(root, "node_modules/.cache");
const results = join(cache, "holdpoint-results.json");
const totals = { passed: 0, failed: 0, skipped: 0 };
const asked = process.argv.slice(2);
const isAll = asked.includes("all");
const isShort = asked.length === 0;
const ON_EMBEDDED = { HOLDPOINT_TEST_POSTGRES: "" };

/** Starts a command in a network of its own, which has only loopback. */
const ONLY_LOOPBACK = [
  "unshare",
  "--net",
  "--map-root-user",
  "sh",
  "-c",
  'ip link set lo up && exec "$@"',
  "sh",
];

/** ESLint's cache misses a finding that another file's types cause, so `all` goes without it. */
const LINT_CACHE = ["--cache", "--cache-strategy=content", `--cache-location=${cache}/eslint.json`];

/**
 * Each check's arguments for Node. A check keeps only one core busy, so they run side by side.
 * @type {Record<string, string[]>}
 */
const checks = {
  format: ["node_modules/prettier/bin/prettier.cjs", "--check", "--cache", "."],
  lint: ["node_modules/eslint/bin/eslint.js", "--max-warnings=0", ...(isAll ? [] : LINT_CACHE)],
  types: ["node_modules/typescript/bin/tsc"],
  schema: ["--import=./tests/support/baseline-wasm.mjs", "scripts/migration.mjs"],
};

/** @type {Record<string, () => void | Promise<void>>} */
const suites = {
  unit: () => vitest(["--project=unit"]),
  database: () => vitest(["--project=database*"]),
  // So that a short run tries both databases.
  browser: () => playwright("browser", isShort ? ON_EMBEDDED : {}),
  embedded,
  agents,
  install: () => playwright("install"),
};

const STAGES = [...Object.keys(checks), ...Object.keys(suites)];
const USUAL = [...Object.keys(checks), "unit", "database", "browser"];
const NEED_PAGES = ["browser", "embedded", "agents", "install"];
const USE_POSTGRES = ["database", "browser"];

const unknown = asked.find((name) => name !== "all" && !STAGES.includes(name));
if (unknown) {
  const names = STAGES.join(", ");
  console.error(`There is no stage ${JSON.stringify(unknown)}. The stages are ${names}, and all.`);
  process.exit(2);
}

if (USE_POSTGRES.some(isChosen)) process.env.HOLDPOINT_TEST_POSTGRES ??= await ownPostgres();
await prepare({ pages: NEED_PAGES.some(isChosen) });
mkdirSync(cache, { recursive: true });
/** @type {string[]} */
const times = [];
const chosenChecks = Object.entries(checks).filter(([name]) => isChosen(name));
if (chosenChecks.length > 0) {
  const names = chosenChecks.map(([name]) => name).join(" + ");
  await timed(names, () => runNodesTogether(chosenChecks.map(([, args]) => args)));
}
for (const [name, suite] of Object.entries(suites)) {
  if (isChosen(name)) await timed(name, suite);
}
console.log(`\n${times.join(", ")}`);
console.log(`${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
if (isShort) {
  console.log(
    `This left out the ${SLOW_FILES.length} files in tests/slow-files.mjs. ` +
      "`npm test -- database browser` runs them too.",
  );
}

/**
 * @param {string} name
 * @returns {boolean}
 */
function isChosen(name) {
  // Without a Postgres, the other stages have already run on the embedded database.
  if (isAll) return name !== "embedded" || Boolean(process.env.HOLDPOINT_TEST_POSTGRES);
  return (isShort ? USUAL : asked).includes(name);
}

/**
 * Tests take half the CPU on a Postgres that is already running, since each embedded database is a
 * new process.
 * @returns {Promise<string>} The URL of a throwaway one, or nothing if Postgres is not installed.
 */
async function ownPostgres() {
  const bin = findPostgres();
  if (!bin) {
    console.log("Postgres is not installed, so the tests use the slower, embedded database.");
    return "";
  }
  const settings = ["max_connections=200", "max_wal_size=256MB"];
  try {
    return (await startCluster(bin, { within: quickestDisk(), settings })).urlOf("postgres");
  } catch (error) {
    console.error(`The Postgres in ${bin} did not start: ${String(error).trim()}`);
    console.error("Set HOLDPOINT_TEST_POSTGRES to nothing, to test on the embedded database.");
    process.exit(2);
  }
}

/**
 * @param {string} name
 * @param {() => void | Promise<void>} work
 * @returns {Promise<void>}
 */
async function timed(name, work) {
  console.log(`\n== ${name}`);
  const started = performance.now();
  await work();
  times.push(`${name} ${Math.round((performance.now() - started) / 1000)} s`);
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
 * Where Linux lets us, the agents have no network but loopback. No Postgres can be reached from
 * there, so the portal uses its embedded database.
 * @returns {Promise<void>}
 */
async function agents() {
  installAgents();
  const [program = "", ...args] = ONLY_LOOPBACK;
  const canIsolate = spawnSync(program, [...args, "true"]).status === 0;
  if (!canIsolate) console.log("unshare or ip failed, so only a proxy keeps the agents offline.");
  await playwright("agents", ON_EMBEDDED, canIsolate ? ONLY_LOOPBACK : []);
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
 * @param {Record<string, string>} [more]
 * @returns {void}
 */
function vitest(args, more = {}) {
  const env = { HOLDPOINT_TEST_SHORT: String(isShort), ...more };
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${results}`];
  runNode(["node_modules/vitest/vitest.mjs", "run", ...reporters, ...args], { env });
  const report = JSON.parse(readFileSync(results, "utf8"));
  count(report.numPassedTests, report.numFailedTests, report.numPendingTests);
}

/**
 * @param {string} project
 * @param {Record<string, string>} [more]
 * @param {string[]} [wrapper] A command that starts it.
 * @returns {Promise<void>}
 */
async function playwright(project, more = {}, wrapper = []) {
  const env = {
    HOLDPOINT_CHROMIUM: await findChromium(),
    HOLDPOINT_TEST_EVERY_LOOK: String(isAll),
    HOLDPOINT_TEST_SHORT: String(isShort),
    PLAYWRIGHT_JSON_OUTPUT_FILE: results,
    ...more,
  };
  const args = ["test", `--project=${project}`, "--reporter=list,json"];
  const [program = "", ...before] = [...wrapper, process.execPath];
  run(program, [...before, "node_modules/@playwright/test/cli.js", ...args], { env });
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
