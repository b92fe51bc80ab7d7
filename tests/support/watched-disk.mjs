// Loaded into the embedded database's process. It notes in the file `events` what reaches the WAL
// and the client, and fails as the files `full` and `broken` say. All are in WATCHED_DISK.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { Socket } from "node:net";
import { join } from "node:path";

const folder = process.env.WATCHED_DISK;
const { openSync, writeSync, fsyncSync } = fs;
const { write } = Socket.prototype;
const events = openSync(join(folder, "events"), "a");
const paths = new Map();

const note = (event) => writeSync(events, `${event}\n`);
const isWal = (fd) => /pg_wal\/[0-9A-F]{24}$/.test(paths.get(fd));
const isNewWal = (fd) => /pg_wal\/xlogtemp/.test(paths.get(fd));

function failIf(condition, code) {
  if (fs.existsSync(join(folder, condition))) throw Object.assign(new Error(code), { code });
}

fs.openSync = (path, ...rest) => {
  const fd = openSync(path, ...rest);
  paths.set(fd, String(path));
  return fd;
};

fs.writeSync = (fd, ...rest) => {
  if (isNewWal(fd)) failIf("full", "ENOSPC");
  if (isWal(fd)) note("write");
  return writeSync(fd, ...rest);
};

fs.fsyncSync = (fd) => {
  if (isWal(fd)) failIf("broken", "EIO");
  fsyncSync(fd);
  if (isWal(fd)) note("sync");
};

Socket.prototype.write = function (chunk, ...rest) {
  if (Buffer.from(chunk).includes("COMMIT\0")) note("committed");
  return write.call(this, chunk, ...rest);
};

syncBuiltinESMExports();
