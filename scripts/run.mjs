// The scripts run before anything is installed or compiled, so they are JavaScript, typed by JSDoc.
import { execFile, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** @typedef {{ quiet?: boolean, env?: Record<string, string> }} RunOptions `quiet` shows output only on failure. */

/**
 * Runs a program in the project's folder, and ends this process if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {RunOptions} [options]
 * @returns {void}
 */
export function run(program, args, { quiet = false, env = {} } = {}) {
  const result = spawnSync(program, args, {
    cwd: root,
    stdio: quiet ? "pipe" : "inherit",
    encoding: "utf8",
    maxBuffer: Infinity,
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: "1", ...env },
  });
  if (result.status === 0) return;
  if (quiet) process.stderr.write(`${result.stdout ?? ""}${result.stderr ?? ""}`);
  console.error(
    `Stopped: "${[program, ...args].join(" ")}" failed${result.error ? ` (${result.error.message})` : ""}.`,
  );
  process.exit(result.status ?? 1);
}

/**
 * @param {string[]} args
 * @param {RunOptions} [options]
 * @returns {void}
 */
export function runNode(args, options) {
  run(process.execPath, args, options);
}

/**
 * Runs Node once for each list of arguments, all at once. When all have ended, it shows the output
 * of those that failed, and ends this process if any did.
 * @param {string[][]} commands
 * @returns {Promise<void>}
 */
export async function runNodesTogether(commands) {
  const options = { cwd: root, maxBuffer: Infinity };
  const outcomes = await Promise.allSettled(
    commands.map((args) => promisify(execFile)(process.execPath, args, options)),
  );
  const failures = outcomes.filter((outcome) => outcome.status === "rejected");
  for (const { reason } of failures) {
    console.error(`${reason.stdout ?? ""}${reason.stderr ?? ""}Stopped: "${reason.cmd}" failed.`);
  }
  if (failures.length > 0) process.exit(1);
}
