// As it comes, PGlite never syncs a file, and spins for ever once its Postgres has given up.
import { fsyncSync } from "node:fs";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";

/** The parts of Emscripten's file system for Node that its types leave out. */
interface HostFiles {
  stream_ops: { fsync?(stream: { nfd: number }): number };
  /** Turns Node's errors into the error numbers that Postgres expects. */
  tryFSOperation(operation: () => void): void;
}

const FSYNC_OFF = "-F";
/** The default method is fdatasync, which Emscripten answers without doing anything. */
const FSYNC_ON = ["-c", "fsync=on", "-c", "wal_sync_method=fsync"];

/** The usual 128 MB would only repeat what the system has in its own cache. */
const BUFFERS = "shared_buffers=32MB";

/** A line of Postgres's log after which it ends. Later lines of a message start with a tab. */
const LAST_WORDS = /^\d{4}-\S+ \S+ \S+ \[\d+\] (?:PANIC|FATAL): +(.*)/;

class SyncingFiles extends NodeFS {
  constructor(
    folder: string,
    private readonly onFatal: (cause: string) => never,
  ) {
    super(folder);
  }

  override async init(...args: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const { emscriptenOpts } = await super.init(...args);
    emscriptenOpts.preRun?.push((module) => addFsync(module.NODEFS as unknown as HostFiles));
    emscriptenOpts.onAbort = () => this.onFatal("Postgres aborted");
    return { emscriptenOpts };
  }
}

function addFsync(files: HostFiles): void {
  files.stream_ops.fsync = ({ nfd }) => {
    files.tryFSOperation(() => fsyncSync(nfd));
    return 0;
  };
}

/**
 * Opens a database whose commits are on the disk before they return. Postgres cannot go on after
 * it has failed to write or sync its WAL, so `onFatal` must end the process. `packed` is a
 * database to unpack into a new folder.
 */
export function openDurably(
  folder: string,
  onFatal: (cause: string) => never,
  packed?: Blob,
): Promise<PGlite> {
  const params = PGlite.defaultStartParams.filter((param) => param !== FSYNC_OFF);
  return PGlite.create({
    fs: new SyncingFiles(folder, onFatal),
    startParams: [...params, ...FSYNC_ON, "-c", BUFFERS],
    loadDataDir: packed,
    onStderr(line) {
      const cause = LAST_WORDS.exec(line)?.[1];
      if (cause) onFatal(cause);
      return false;
    },
  });
}
