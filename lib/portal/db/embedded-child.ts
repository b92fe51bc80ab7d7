// The embedded database's own process. Its working folder is the data folder, and it ends when its
// parent does.
import { existsSync, rmSync, writeSync } from "node:fs";
import { chmod, mkdtemp, readdir, readFile, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import { messageOf, OperatorError } from "@/lib/core/base/errors";
import { flushName, flushTree } from "@/lib/core/system/private-files";
import { openDurably } from "./durable-pglite";
import { enterCopy, removeAbandonedCopies, serveCopy } from "./embedded-copy";
import { type ChildReport, COPY_IF_IN_USE, DATABASE_FOLDER } from "./embedded-database";
import { endWithParent } from "./end-with-parent";
import { isLocked, lockWorkingFolder } from "./folder-lock";

/** A Unix socket's path may have about 100 bytes, and the socket's own name takes 32. */
const LONGEST_SOCKET_FOLDER = 64;
/** The Postgres within PGlite, which opens the files of no other major version. */
const POSTGRES_VERSION = "19";

// Ctrl-C reaches the whole process group, but the parent must finish its writes first.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
process.umask(0o077);
endWithParent();
const parentGone = new Promise((resolve) =>
  process.connected ? process.once("disconnect", resolve) : resolve(null),
);

try {
  const isCopy = process.argv.includes(COPY_IF_IN_USE) && (await isLocked("."));
  const unlock = isCopy ? await enterCopy() : await lockWorkingFolder(serveCopy);
  await removeAbandonedCopies();
  if (!existsSync(DATABASE_FOLDER)) {
    await create();
    await unlock();
    report({ isCreated: true });
    await parentGone;
    process.exit();
  }
  await requireOwnVersion();
  // An earlier release, or whoever copied the folder here, may have left files unsynced.
  if (!isCopy) await flushTree(DATABASE_FOLDER);
  const db = await openDurably(DATABASE_FOLDER, giveUp);
  const socketFolder = await mkdtemp(
    join(Buffer.byteLength(tmpdir()) > LONGEST_SOCKET_FOLDER ? "/tmp" : tmpdir(), "holdpoint-"),
  );
  process.on("exit", () => rmSync(socketFolder, { recursive: true, force: true }));
  // The pool replaces its connection after an error, and the new one may arrive before the old one
  // has gone.
  const server = new PGLiteSocketServer({
    db,
    path: join(socketFolder, ".s.PGSQL.5432"),
    maxConnections: 4,
  });
  await server.start();
  report({ socketFolder });
  await parentGone;
  await server.stop();
  await db.close();
  await unlock();
} catch (error) {
  report({
    problem:
      error instanceof OperatorError
        ? error.message
        : `The embedded database in ${process.cwd()} cannot be opened: ${messageOf(error)}.`,
  });
  await parentGone;
}
process.exit();

function report(message: ChildReport): void {
  if (process.connected) process.send?.(message, () => {});
}

/** The next start recovers every commit, as after a crash. */
function giveUp(cause: string): never {
  writeSync(process.stderr.fd, `The embedded database cannot go on: ${cause}.\n`);
  process.exit(1);
}

/**
 * Built aside and then renamed, so that a first start that is cut short leaves no half-made
 * database.
 */
async function create(): Promise<void> {
  // Optimising the WebAssembly would take much memory, for a process that is about to end.
  setFlagsFromString("--no-wasm-dynamic-tiering");
  setFlagsFromString("--no-wasm-tier-up");
  const draft = `${DATABASE_FOLDER}.draft`;
  await rm(draft, { recursive: true, force: true });
  const empty = await readFile(new URL("empty-database.tgz", import.meta.url));
  await (await openDurably(draft, giveUp, new Blob([empty], { type: "application/gzip" }))).close();
  // PGlite lets everyone write to the files that it unpacks, whatever the umask.
  for (const entry of await readdir(draft, { recursive: true, withFileTypes: true })) {
    if (entry.isFile()) await chmod(join(entry.parentPath, entry.name), 0o600);
  }
  await flushTree(draft);
  await rename(draft, DATABASE_FOLDER);
  await flushName(process.cwd());
}

async function requireOwnVersion(): Promise<void> {
  const version = (await readFile(join(DATABASE_FOLDER, "PG_VERSION"), "utf8")).trim();
  if (version === POSTGRES_VERSION) return;
  throw new OperatorError(
    `The embedded database in ${process.cwd()} is of Postgres ${version}, and this Holdpoint has ${POSTGRES_VERSION}: run the Holdpoint that made it, or restore a backup from that one into a new folder.`,
  );
}
