import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "@playwright/test";
import pg from "pg";
import { BASELINE_WASM } from "../../tests/support/templates";

export const root = fileURLToPath(new URL("../..", import.meta.url));
const postgresUrl = process.env.HOLDPOINT_TEST_POSTGRES;

/** Runs commands as a user would, with a throwaway home and none of the caller's settings. */
export class Machine {
  home = mkdtempSync(join(tmpdir(), "holdpoint-e2e-"));
  programs = [];
  /** Where commands are typed, and where the shell looks for them. */
  folder = root;
  path = process.env.PATH;

  /** A line for the shell, as it stands in the README or on a page. */
  shell(line, settings = {}) {
    return this.#start("sh", ["-c", `exec ${line}`], settings);
  }

  holdpoint(args, settings = {}) {
    return this.#start(join(root, "bin/holdpoint.mjs"), args, settings);
  }

  /** The settings of a new installation. Making an embedded database is slow, so it is a copy. */
  async newInstallation() {
    const settings = await this.untouchedInstallation();
    if (postgresUrl) return settings;
    const template = join(process.env.HOLDPOINT_TEST_TEMPLATES, "migrated");
    cpSync(template, settings.HOLDPOINT_DATA_DIR, { recursive: true });
    return { ...settings, NODE_OPTIONS: BASELINE_WASM };
  }

  /** The settings of an installation with an empty data folder, as at a user's first start. */
  async untouchedInstallation() {
    const settings = { PORT: "0", HOLDPOINT_DATA_DIR: mkdtempSync(join(this.home, "data-")) };
    if (!postgresUrl) return settings;
    const name = `holdpoint_e2e_${randomBytes(6).toString("hex")}`;
    const client = new pg.Client(postgresUrl);
    await client.connect();
    await client.query(`CREATE DATABASE ${name}`).finally(() => client.end());
    return {
      ...settings,
      DATABASE_URL: Object.assign(new URL(postgresUrl), { pathname: `/${name}` }).href,
    };
  }

  async close() {
    await Promise.all(this.programs.map((program) => program.stop()));
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  #start(file, args, settings) {
    // Its own process group, so that a signal reaches npm and what npm started, as Ctrl-C would.
    const child = spawn(file, args, {
      cwd: this.folder,
      detached: true,
      env: { PATH: this.path, HOME: this.home, npm_config_update_notifier: "false", ...settings },
    });
    const program = {
      pid: child.pid,
      stdout: "",
      stderr: "",
      code: undefined,
      ended: once(child, "close").then(([code]) => Object.assign(program, { code })),
      async says(pattern) {
        await expect
          .poll(() => pattern.test(program.stdout + program.stderr) || program.code !== undefined, {
            timeout: 150_000,
            intervals: [50],
          })
          .toBe(true);
        expect(program.stdout + program.stderr).toMatch(pattern);
        return pattern.exec(program.stdout + program.stderr);
      },
      stop(signal = "SIGINT") {
        if (child.exitCode === null && child.signalCode === null) {
          process.kill(signal === "SIGKILL" ? child.pid : -child.pid, signal);
        }
        return program.ended;
      },
    };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        program[stream] += text;
      });
    }
    this.programs.push(program);
    return program;
  }
}

export const READY = /is ready at (\S+)/;
