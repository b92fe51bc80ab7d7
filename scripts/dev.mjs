// Next reloads the pages by itself. This rebuilds and restarts the server when its own code
// changes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { bundleOptions } from "./bundle.mjs";
import { prepare } from "./prepare.mjs";
import { root } from "./run.mjs";

await prepare({ pages: false });
// From here on dist/ follows the editor, so the next start must not take it for a finished build.
rmSync(join(root, "dist/built-from.txt"));

/** @type {import("node:child_process").ChildProcess | undefined} */
let server;

/** @returns {Promise<void>} */
async function stopServer() {
  if (server?.exitCode === null && server.signalCode === null && server.kill("SIGTERM")) {
    await once(server, "exit");
  }
}

/**
 * @param {import("esbuild").BuildResult} result
 * @returns {Promise<void>}
 */
async function restart({ errors }) {
  if (errors.length > 0) return;
  if (server) console.log("The server's code changed. Restarting…");
  await stopServer();
  server = spawn(process.execPath, ["--enable-source-maps", "dist/cli.js", "serve", "--dev"], {
    cwd: root,
    stdio: "inherit",
  });
}

const { context } = await import("esbuild");
const watcher = await context({
  ...bundleOptions,
  sourcemap: true,
  plugins: [{ name: "restart", setup: (build) => build.onEnd(restart) }],
});
await watcher.watch();

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, () => stopServer().then(() => process.exit()));
}
