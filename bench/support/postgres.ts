// A Postgres of a run's own, on a loopback port, with its default durability.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import pg from "pg";
import { findPostgres, OLDEST_POSTGRES, startCluster } from "../../scripts/postgres.mjs";

function programs() {
  if (!findPostgres() && process.getuid?.() === 0 && existsSync("/usr/bin/apt-get")) {
    console.error("Installing Postgres…");
    execFileSync("sh", ["-c", "apt-get update -qq && apt-get install -qq --yes postgresql"], {
      env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
      stdio: ["ignore", "ignore", "inherit"],
    });
  }
  const found = findPostgres();
  if (!found) {
    throw new Error(
      `This needs Postgres ${OLDEST_POSTGRES} or later: install it, so that initdb is on PATH.`,
    );
  }
  return found;
}

/** `env` is for the server's processes. It is stopped and removed when this process ends. */
export async function startPostgres({ env = {} } = {}) {
  const cluster = await startCluster(programs(), { env });
  return {
    ...cluster,
    async createDatabase(name) {
      await query(cluster.urlOf("postgres"), `CREATE DATABASE ${name}`);
      return cluster.urlOf(name);
    },
  };
}

export async function query(url, sql, values) {
  const client = new pg.Client(url);
  // The soak may stop Postgres between two steps here, which would otherwise end the process.
  client.on("error", () => {});
  await client.connect();
  return (await client.query(sql, values).finally(() => client.end())).rows;
}
