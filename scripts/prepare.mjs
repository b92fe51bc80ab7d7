// Installs and builds whatever is missing or out of date, so that every command works on a fresh
// clone.
import "../bin/require-node.mjs";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withBuildLock } from "./build-lock.mjs";
import { bundleOptions } from "./bundle.mjs";
import { buildClientFiles } from "./client-files.mjs";
import { packClient } from "./client-package.mjs";
import { gatherLicences } from "./licences.mjs";
import { prisma, schemaFiles } from "./prisma.mjs";
import { root, run, runNode } from "./run.mjs";
import { buildVerifierPage } from "./verifier-page.mjs";

/** @typedef {{ doing: string, isDone: () => boolean, work: () => unknown }} Step */

/**
 * @param {{ pages: boolean }} needs
 * @returns {Promise<void>}
 */
export async function prepare({ pages }) {
  /** @type {Step[]} */
  const steps = [
    {
      doing: "Installing dependencies, which takes about a minute",
      isDone: isInstalled,
      work: install,
    },
    buildStep("Generating the database client", "prisma/generated", schemaFiles(), () =>
      prisma(["generate"]),
    ),
    buildStep("Building the server", "dist", ["lib", ...schemaFiles(), "scripts"], bundle),
  ];
  if (pages) {
    steps.push(
      buildStep(
        "Building the pages",
        ".next",
        ["app", "components", "lib", "next.config.ts"],
        buildPages,
      ),
    );
  }
  if (steps.every((step) => step.isDone())) return;
  await withBuildLock(async () => {
    for (const { doing, isDone, work } of steps) {
      if (isDone()) continue;
      announce(`${doing}…`);
      await work();
    }
  });
}

/**
 * A server's output is JSON lines unless a person is watching.
 * @param {string} msg
 * @returns {void}
 */
function announce(msg) {
  console.error(
    process.argv[2] === "serve" && !process.stderr.isTTY
      ? JSON.stringify({ level: "info", time: new Date().toISOString(), msg })
      : msg,
  );
}

/**
 * npm lists what it has installed in a file that it writes last.
 * @returns {boolean}
 */
function isInstalled() {
  const listing = join(root, "node_modules/.package-lock.json");
  if (!existsSync(listing)) return false;
  const installed = JSON.parse(readFileSync(listing, "utf8")).packages;
  /** @type {Record<string, { version: string, optional?: boolean, devOptional?: boolean }>} */
  const locked = JSON.parse(readFileSync(join(root, "package-lock.json"), "utf8")).packages;
  return Object.entries(locked).every(([path, { version, optional, devOptional }]) =>
    installed[path] ? installed[path].version === version : path === "" || optional || devOptional,
  );
}

/** @returns {void} */
function install() {
  // The build's tools are development dependencies, which NODE_ENV=production would leave out.
  // Scripts are left out because ours would start this build again. The rest undoes what `npm
  // install --global` or `npm pack --dry-run` passes down.
  run(
    "npm",
    [
      "ci",
      "--include=dev",
      "--ignore-scripts",
      "--no-audit",
      "--global=false",
      "--location=project",
      "--dry-run=false",
      `--prefix=${root}`,
    ],
    { quiet: true },
  );
}

/** @returns {Promise<void>} */
async function bundle() {
  rmSync(join(root, "dist"), { recursive: true, force: true });
  await (await import("esbuild")).build(bundleOptions);
  await buildVerifierPage();
  await buildClientFiles();
  packClient();
  runNode([join(root, "scripts/empty-database.mjs")]);
  gatherLicences();
}

/** @returns {void} */
function buildPages() {
  runNode([join(root, "node_modules/next/dist/bin/next"), "build"], {
    quiet: true,
    env: { NODE_ENV: "production" },
  });
}

/**
 * A step is done when its output folder holds the hash of what it was built from.
 * @param {string} doing
 * @param {string} output
 * @param {string[]} inputs
 * @param {() => unknown} build
 * @returns {Step}
 */
function buildStep(doing, output, inputs, build) {
  const stamp = join(root, output, "built-from.txt");
  const hash = hashOf(["package-lock.json", ...inputs]);
  return {
    doing,
    isDone: () => existsSync(stamp) && readFileSync(stamp, "utf8") === hash,
    async work() {
      rmSync(stamp, { force: true });
      await build();
      writeFileSync(stamp, hash);
    },
  };
}

/**
 * @param {string[]} paths
 * @returns {string}
 */
function hashOf(paths) {
  const hash = createHash("sha256");
  for (const path of paths.flatMap(filesAt)) {
    hash.update(`${path}\0`).update(readFileSync(join(root, path)));
  }
  return hash.digest("hex");
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesAt(path) {
  if (!statSync(join(root, path)).isDirectory()) return path.endsWith(".test.ts") ? [] : [path];
  return readdirSync(join(root, path))
    .sort()
    .flatMap((name) => filesAt(join(path, name)));
}
