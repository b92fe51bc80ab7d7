// A Postgres of a run's own, on a loopback port, with its default durability.
import { execFile, execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { freePort } from "../../tests/support/free-port";

const DEBIAN = "/usr/lib/postgresql";
const isRoot = process.getuid?.() === 0;

function findPrograms() {
  const debian = existsSync(DEBIAN)
    ? readdirSync(DEBIAN)
        .sort((a, b) => Number(b) - Number(a))
        .map((version) => join(DEBIAN, version, "bin"))
    : [];
  return [...(process.env.PATH ?? "").split(delimiter), ...debian].find((folder) =>
    existsSync(join(folder, "initdb")),
  );
}

function programs() {
  if (!findPrograms() && isRoot && existsSync("/usr/bin/apt-get")) {
    console.error("Installing Postgres…");
    execFileSync("sh", ["-c", "apt-get update -qq && apt-get install -qq --yes postgresql"], {
      env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
      stdio: ["ignore", "ignore", "inherit"],
    });
  }
  const found = findPrograms();
  if (!found) {
    throw new Error("This needs Postgres 15 or later: install it, so that initdb is on PATH.");
  }
  return found;
}

/** `env` is for the server's processes. It is stopped and removed when this process ends. */
export async function startPostgres({ env = {} } = {}) {
  const bin = programs();
  const port = await freePort();
  const folder = mkdtempSync("/tmp/holdpoint-postgres-");
  // Postgres refuses to run as root.
  const [uid, gid] = isRoot
    ? ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "postgres"])))
    : [];
  if (isRoot) chownSync(folder, uid, gid);
  const options = { cwd: folder, uid, gid, env: { PATH: process.env.PATH, ...env } };
  const run = (program, ...args) =>
    promisify(execFile)(join(bin, program), ["-D", "data", ...args], options);
  const urlOf = (name) => `postgresql://postgres@127.0.0.1:${port}/${name}`;
  const postgres = {
    port,
    folder,
    start: () =>
      run("pg_ctl", "-l", "log", "-w", "-o", `-h 127.0.0.1 -p ${port} -k ${folder}`, "start"),
    /** `immediate` is a crash: the next start replays the write-ahead log. */
    stop: (mode = "fast") => run("pg_ctl", "-m", mode, "-w", "stop"),
    async createDatabase(name) {
      await query(urlOf("postgres"), `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
  };
  process.on("exit", () => {
    if (existsSync(join(folder, "data/postmaster.pid"))) {
      execFileSync(join(bin, "pg_ctl"), ["-D", "data", "-m", "immediate", "stop"], {
        ...options,
        stdio: "ignore",
      });
    }
    rmSync(folder, { recursive: true, force: true });
  });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
  await run("initdb", "-U", "postgres", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8");
  await postgres.start();
  return postgres;
}

export async function query(url, sql, values) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql, values).finally(() => client.end())).rows;
}
