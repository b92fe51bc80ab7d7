// How an installation's files are put into a release's folder, and taken out again.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  brotliCompressSync,
  brotliDecompressSync,
  constants,
  gunzipSync,
  gzipSync,
} from "node:zlib";
import { scratchFolder } from "../installation";
import { Laptop, SETTINGS } from "../laptop";

const PACKED = "database.tar.br";
const WAL_PAGE = 8192;
const CONFIG = ".config/holdpoint";
const CLIENT = "holdpoint.cjs";
const MACHINE_FILES = {
  "credentials.json": `${CONFIG}/credentials.json`,
  "claude-code.json": `${CONFIG}/claude-code.json`,
  "hook.json": `${CONFIG}/hook.json`,
  "claude-settings.json": SETTINGS["claude-code"],
};

/**
 * Most of a database is its two templates, which a window as large as the whole folder packs to
 * nothing.
 */
export function storeData(dataDir, folder, { quality }) {
  mkdirSync(join(folder, "data"));
  for (const name of readdirSync(dataDir).filter((one) => /\.(key|json)$/.test(one))) {
    cpSync(join(dataDir, name), join(folder, "data", name));
  }
  blankSpentWal(join(dataDir, "database/pg_wal/000000010000000000000001"));
  const tar = execFileSync("tar", ["-cf", "-", "--numeric-owner", "database"], {
    cwd: dataDir,
    maxBuffer: 2 ** 28,
  });
  const params = {
    [constants.BROTLI_PARAM_QUALITY]: quality,
    [constants.BROTLI_PARAM_LARGE_WINDOW]: true,
    [constants.BROTLI_PARAM_LGWIN]: 26,
  };
  writeFileSync(join(folder, "data", PACKED), brotliCompressSync(tar, { params }));
}

/**
 * After a clean stop Postgres reads only the first page of this file and its last record. The rest
 * would be two fifths of what is stored.
 */
function blankSpentWal(path) {
  const wal = readFileSync(path);
  const lastPage = Math.floor(wal.findLastIndex((byte) => byte !== 0) / WAL_PAGE);
  writeFileSync(path, wal.fill(0, WAL_PAGE, (lastPage - 1) * WAL_PAGE));
}

/** A copy of the data folder. A server on Postgres has one too, without the database. */
export function copyData(folder, { withDatabase }) {
  const dataDir = scratchFolder();
  cpSync(join(folder, "data"), dataDir, {
    recursive: true,
    filter: (path) => !path.endsWith(PACKED),
  });
  if (!withDatabase) return dataDir;
  const input = brotliDecompressSync(readFileSync(join(folder, "data", PACKED)), {
    params: { [constants.BROTLI_DECODER_PARAM_LARGE_WINDOW]: true },
  });
  execFileSync("tar", ["-xf", "-", "--no-same-owner"], { cwd: dataDir, input });
  return dataDir;
}

/** A home whose path needs no quotes, so that it can be replaced wherever it stands. */
export function newMachine() {
  return new Laptop("holdpoint-laptop-");
}

/**
 * What differs from one machine and one run to the next, and what stands for it in the stored
 * files.
 */
const placesOf = (machine, url) => [
  [machine.home, "/home/tester"],
  [process.execPath, "/opt/node/bin/node"],
  [url, "https://holdpoint.example.test"],
];

export function storeMachine(machine, url, folder) {
  mkdirSync(join(folder, "machine"));
  for (const [name, path] of Object.entries(MACHINE_FILES)) {
    writeFileSync(
      join(folder, "machine", name),
      placesOf(machine, url).reduce(
        (text, [real, stored]) => text.replaceAll(real, stored),
        readFileSync(join(machine.home, path), "utf8"),
      ),
    );
  }
  writeFileSync(
    join(folder, "machine", `${CLIENT}.gz`),
    gzipSync(readFileSync(join(machine.home, CONFIG, CLIENT))),
  );
}

export function copyMachine(folder, url) {
  const machine = newMachine();
  for (const [name, path] of Object.entries(MACHINE_FILES)) {
    machine.write(
      path,
      placesOf(machine, url).reduce(
        (text, [real, stored]) => text.replaceAll(stored, real),
        readFileSync(join(folder, "machine", name), "utf8"),
      ),
    );
  }
  machine.write(
    `${CONFIG}/${CLIENT}`,
    String(gunzipSync(readFileSync(join(folder, "machine", `${CLIENT}.gz`)))),
  );
  return machine;
}
