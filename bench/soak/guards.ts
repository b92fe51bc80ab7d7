// Builds a server with one guard taken out, to show that the soak notices.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { bundleOptions } from "../../scripts/bundle.mjs";

/** Each is a file, a text in it, and what takes its place. */
export const GUARDS = {
  "commit-first": [
    "lib/portal/log/group-queue.ts",
    "// A failure at COMMIT",
    "if (!mayRetry && results.size > 0) return group.forEach((member) => member.resolve(results.get(member))); //",
  ],
  "one-outcome": [
    "lib/portal/holds/decide-hold.ts",
    'if (status !== "pending")',
    'if (status === "expired")',
  ],
  "spend-once": ["lib/portal/engine/resubmission.ts", 'consumed: "consumed"', "consumed: null"],
  "spend-in-time": ["lib/portal/engine/wire-holds.ts", " && expiresAt > time", ""],
  "rising-time": [
    "lib/portal/log/commit.ts",
    "this.databaseClock > this.tip.lastTime ? this.databaseClock : this.tip.lastTime + 1n",
    "this.databaseClock",
  ],
  "never-401": [
    "lib/portal/http/serve-api.ts",
    '"unavailable", "The portal\'s database did not answer',
    '"invalid_token", "The portal\'s database did not answer',
  ],
};

/**
 * Returns the program's path. It lies within the project, where it finds the packages, pages and
 * migrations.
 */
export async function buildWithout(guard) {
  const [file, text, replacement] = GUARDS[guard];
  const parts = readFileSync(file, "utf8").split(text);
  if (parts.length !== 2) {
    throw new Error(
      `The guard ${guard} cannot be broken, because ${file} no longer has ` +
        `exactly one ${JSON.stringify(text)}. Update bench/soak/guards.ts.`,
    );
  }
  const outdir = mkdtempSync(resolve("node_modules/.cache/holdpoint/broken-"));
  process.on("exit", () => rmSync(outdir, { recursive: true, force: true }));
  let isPatched = false;
  const patch = ({ path }) => {
    if (path !== resolve(file)) return null;
    isPatched = true;
    return { contents: parts.join(replacement), loader: "ts" };
  };
  const plugins = [
    { name: "break", setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, patch) },
  ];
  await build({
    ...bundleOptions,
    absWorkingDir: process.cwd(),
    outdir,
    outExtension: { ".js": ".mjs" },
    plugins,
  });
  if (!isPatched) {
    throw new Error(
      `The guard ${guard} cannot be broken, because ${file} is no longer part of the server.`,
    );
  }
  return join(outdir, "cli.mjs");
}
