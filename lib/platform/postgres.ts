// How Holdpoint connects to a real Postgres.
import pg from "pg";
import { messageOf, OperatorError } from "@/lib/base/errors";
import { allowPreparing } from "./prepared";

export const POSTGRES_CONNECTION: pg.ClientConfig = {
  application_name: "holdpoint",
  keepAlive: true,
  // The system's usual two hours are longer than a firewall remembers an idle connection.
  keepAliveInitialDelayMillis: 30_000,
  // Gates give up after three seconds, and a 503 tells them more than silence.
  connectionTimeoutMillis: 2500,
};

/** Poolers refuse these as start-up parameters. */
const SESSION = [
  // Postgres itself must end the transaction of a server that froze with the log's lock.
  "SET idle_in_transaction_session_timeout = '60s'",
  "SET statement_timeout = '60s'",
  "SET jit = off",
  "SET default_transaction_isolation = 'read committed'",
  // With it off, a crash would lose what was acknowledged. Every other value waits for the disk.
  "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
].join("; ");

export const POSTGRES_POOL: pg.PoolConfig = { ...POSTGRES_CONNECTION, max: 10, onConnect: (connection) => connection.query(SESSION), query_timeout: 65_000 };

export const POSTGRES_WRITER: pg.PoolConfig = {
  max: 1,
  idleTimeoutMillis: 0,
  pipeline: true,
  onConnect: (connection) => connection.query(SESSION).then(() => allowPreparing(connection)),
};

/** A connection of its own, with no time limits, for work that may take long. */
export async function connectToPostgres(connectionString: string): Promise<pg.Client> {
  const connection = new pg.Client({ ...POSTGRES_CONNECTION, connectionString }).on("error", () => {});
  await connection.connect().catch(async (error: unknown) => {
    await connection.end();
    const nextStep = "check that Postgres is running there, and that the URL's user, password and database are right";
    throw new OperatorError(`The database at DATABASE_URL (host ${connection.host}, port ${connection.port}) cannot be used: ${messageOf(error)}; ${nextStep}.`);
  });
  return connection;
}
