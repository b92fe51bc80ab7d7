// Two servers on one Postgres, each behind a proxy, with the people and gates that use them.
import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { startPostgres } from "../support/postgres";
import { scratchFolder, signIn, startServer } from "../support/server";
import { addGate, requireOk } from "../support/work";
import { Conditions } from "./conditions";
import { LossyProxy } from "./proxy";
import { patiently } from "./waiting";

/**
 * The engine's shortest deadline is a minute. The installation begins this far in the past, so that
 * a short run meets some.
 */
const HEAD_START_SECONDS = 60;

export async function startInstallation(program, ledger) {
  const postgres = await startPostgres();
  const databaseUrl = await postgres.createDatabase("soak");
  const conditions = new Conditions(databaseUrl);
  await conditions.installClock();
  await conditions.setClocks({ servers: HEAD_START_SECONDS, database: HEAD_START_SECONDS });
  const [wire, ...fronts] = await Promise.all([postgres.port, null, null].map(LossyProxy.start));
  wire.onEveryReply = (chunk) => ledger.noteDatabaseReply(chunk);
  const settings = {
    DATABASE_URL: Object.assign(new URL(databaseUrl), { port: wire.port }).href,
    HOLDPOINT_URL: `http://127.0.0.1:${fronts[0].port}`,
    HOLDPOINT_LOG_KEY: randomBytes(32).toString("hex"),
    HOLDPOINT_ENCRYPTION_KEY: randomBytes(32).toString("hex"),
    SOAK_CONDITIONS: conditions.file,
  };
  const servers = fronts.map(
    (front) =>
      new Server(front, { ...settings, HOLDPOINT_DATA_DIR: scratchFolder() }, program, ledger),
  );
  await Promise.all(servers.map((server) => server.start()));
  await conditions.installDisk();
  const portal = { publicUrl: settings.HOLDPOINT_URL };
  const admin = await signIn(portal);
  const reviewers = await Promise.all(
    ["ana", "bo", "cem"].map((name) => addReviewer(portal, admin, `${name}@example.test`)),
  );
  const gates = await Promise.all(
    [1, 2, 3].map((number) => addGate(admin, portal.publicUrl, `Simulated gate ${number}`)),
  );
  return { postgres, databaseUrl, conditions, wire, servers, admin, reviewers, gates };
}

async function addReviewer(portal, admin, email) {
  const password = "a reviewer's long password";
  const { token } = (await admin.post("/api/v1/invitations", { email, role: "reviewer" })).body;
  requireOk(await admin.post("/api/v1/invitations/accept", { token, password }));
  return Object.assign(await signIn(portal, { email, password }), { email });
}

class Server {
  #running = null;

  constructor(front, settings, program, ledger) {
    Object.assign(this, {
      front,
      settings,
      program,
      ledger,
      url: `http://127.0.0.1:${front.port}`,
      refusedWrites: 0,
    });
  }

  async start() {
    const running = await startServer(
      this.settings,
      ["--import", resolve("bench/soak/preload.mjs")],
      this.program,
    );
    this.#running = running;
    this.front.target = Number(new URL(running.url).port);
    createInterface(running.child.stderr).on("line", (line) => {
      if (line.includes("ENOSPC")) this.refusedWrites += 1;
      this.ledger.noteLogged(line);
    });
    running.ended.then(
      ({ code, stderr }) =>
        this.#running === running &&
        this.ledger.fail(
          "recovery",
          `A server ended by itself, with code ${code}: ${stderr.slice(-1500)}`,
        ),
    );
  }

  /** As a supervisor would, it tries again while Postgres is away. */
  async killAndRestart() {
    const running = this.#running;
    this.#running = null;
    // The server's port may pass to some other program.
    this.front.target = null;
    await running.stop("SIGKILL");
    await patiently("Starting a killed server", () => this.start().then(() => true));
  }
}
