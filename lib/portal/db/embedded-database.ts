import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type pg from "pg";
import { OperatorError } from "@/lib/core/base/errors";
import { projectRoot } from "@/lib/portal/config/project-root";

/** Within the data folder. */
export const DATABASE_FOLDER = "database";
export const COPY_IF_IN_USE = "--copy-if-in-use";

export type ChildReport = { socketFolder: string } | { isCreated: true } | { problem: string };

interface EmbeddedDatabase {
  pool: pg.PoolConfig;
  stop(): Promise<void>;
}

/** PGlite runs in a child, since its queries would block this process's event loop. */
export async function startEmbeddedDatabase(
  dataDir: string,
  onLost: () => void,
  { copyIfInUse = false }: { copyIfInUse?: boolean } = {},
): Promise<EmbeddedDatabase> {
  const child = fork(
    join(projectRoot(), "dist/embedded-child.js"),
    copyIfInUse ? [COPY_IF_IN_USE] : [],
    { cwd: dataDir, execArgv: [], stdio: ["ignore", "ignore", "pipe", "ipc"] },
  );
  // By way of the console, which a server turns into JSON lines.
  if (child.stderr) createInterface(child.stderr).on("line", (line) => console.error(line));
  const exited = once(child, "exit");
  const report = await Promise.race([
    once(child, "message").then(([message]) => message as ChildReport),
    exited.then((): ChildReport => ({
      problem: `The embedded database in ${dataDir} ended while it was starting.`,
    })),
  ]);
  if ("problem" in report) {
    if (child.connected) child.disconnect();
    throw new OperatorError(report.problem);
  }
  // Unpacking a database takes as much memory as serving it, and only an exit returns that.
  if ("isCreated" in report) {
    if (child.connected) child.disconnect();
    await exited;
    return startEmbeddedDatabase(dataDir, onLost, { copyIfInUse });
  }
  // Not "exit", which can come before the child's last words have been passed on.
  child.once("close", onLost);
  return {
    // With more than one connection, PGlite can give one connection another's rows.
    pool: {
      host: report.socketFolder,
      port: 5432,
      user: "postgres",
      database: "postgres",
      ssl: false,
      max: 1,
      idleTimeoutMillis: 0,
    },
    async stop(): Promise<void> {
      child.off("close", onLost);
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}
