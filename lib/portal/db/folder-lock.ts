// The lock is a listening Unix socket. The kernel closes it however its holder ends, so no process
// id has to be trusted.
import { once } from "node:events";
import { mkdir, rm, stat } from "node:fs/promises";
import { connect, createServer, type Server, type Socket } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import { OperatorError, systemCode } from "@/lib/core/base/errors";

// Relative, because a socket's path may have only about 100 bytes.
const SOCKET = "./lock.sock";
const TURN = "./lock.turn";
/** The database of a server that was killed needs a moment to close. */
const PATIENCE_MS = 3000;

/** `receive` is given whoever connects to the lock, and must see them off. */
export async function lockWorkingFolder(
  receive: (clientInfo: Socket) => void = (clientInfo) => clientInfo.destroy(),
): Promise<() => Promise<void>> {
  const giveUpAt = Date.now() + PATIENCE_MS;
  do {
    const server = await inTurn(() => takeIfFree(receive));
    if (server) {
      return async () => {
        await once(server.close(), "close");
      };
    }
    await pause(100);
  } while (Date.now() < giveUpAt);
  throw new OperatorError(
    `The data folder ${process.cwd()} is in use by another Holdpoint: stop that one, or set HOLDPOINT_DATA_DIR to another folder.`,
  );
}

/** `folder` is relative to the working folder. */
export function visitLock(folder: string): Socket {
  return connect(`${folder}/${SOCKET}`);
}

export async function isLocked(folder: string): Promise<boolean> {
  const probe = visitLock(folder);
  const failure = await once(probe, "connect").then(() => null, systemCode);
  probe.destroy();
  return failure !== "ENOENT" && failure !== "ECONNREFUSED";
}

async function takeIfFree(receive: (clientInfo: Socket) => void): Promise<Server | null> {
  if (await isLocked(".")) return null;
  await rm(SOCKET, { force: true });
  const server = createServer(receive).listen(SOCKET);
  await once(server, "listening");
  return server;
}

/**
 * Two starts must not both find the socket dead and replace it. A turn lasts milliseconds, so an
 * old one was abandoned.
 */
async function inTurn(work: () => Promise<Server | null>): Promise<Server | null> {
  try {
    await mkdir(TURN);
  } catch (error) {
    if (systemCode(error) !== "EEXIST") throw error;
    const turn = await stat(TURN).catch(() => null);
    if (turn && Math.abs(Date.now() - turn.mtimeMs) > PATIENCE_MS / 2) {
      await rm(TURN, { recursive: true, force: true });
    }
    return null;
  }
  return work().finally(() => rm(TURN, { recursive: true, force: true }));
}
