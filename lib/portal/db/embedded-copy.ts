// The embedded database has one connection, so a long read would keep every gate waiting. A backup
// reads a copy instead, which it asks the lock's holder to make. Both ends run in the database's
// own process, whose working folder is the data folder.
import { constants, cpSync, rmSync } from "node:fs";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import type { Socket } from "node:net";
import { basename, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { messageOf, OperatorError } from "@/lib/core/base/errors";
import { DATABASE_FOLDER } from "./embedded-database";
import { isLocked, lockWorkingFolder, visitLock } from "./folder-lock";

const COPY_FOLDER = /^database\.copy-\w{6}$/;
const COPIED = "copied";
const SILENT_VISITOR_MS = 5000;

/**
 * The database runs on this thread, so no file changes during a synchronous copy. The copy is what
 * a kill would leave, and opening it recovers every commit.
 */
export function serveCopy(clientInfo: Socket): void {
  clientInfo.on("error", () => {}).setTimeout(SILENT_VISITOR_MS, () => clientInfo.destroy());
  clientInfo.setEncoding("utf8").once("data", (folder: string) => {
    if (!COPY_FOLDER.test(folder)) return void clientInfo.destroy();
    clientInfo.setTimeout(0);
    try {
      cpSync(DATABASE_FOLDER, join(folder, DATABASE_FOLDER), {
        recursive: true,
        mode: constants.COPYFILE_FICLONE,
      });
      clientInfo.end(COPIED);
    } catch (error) {
      // A copy that filled the disk must be gone before the database writes again.
      rmSync(join(folder, DATABASE_FOLDER), { recursive: true, force: true });
      clientInfo.end(messageOf(error));
    }
  });
}

/** Makes a copy's folder the working folder, until this process ends. Returns what unlocks it. */
export async function enterCopy(): Promise<() => Promise<void>> {
  const folder = resolve(await mkdtemp("database.copy-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  process.chdir(folder);
  const unlock = await lockWorkingFolder();
  const holder = visitLock("..");
  holder.write(basename(folder));
  const answer = await text(holder).catch(messageOf);
  if (answer !== COPIED) {
    throw new OperatorError(
      `The running server did not copy its embedded database: ${answer || "it gave no answer"}. Try again, or stop the server first.`,
    );
  }
  return unlock;
}

/** No erasure would reach the commands in a copy whose reader was killed. */
export async function removeAbandonedCopies(): Promise<void> {
  for (const name of await readdir(".")) {
    if (COPY_FOLDER.test(name) && !(await isLocked(name))) {
      await rm(name, { recursive: true, force: true });
    }
  }
}
