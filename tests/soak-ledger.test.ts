// The soak's clients retry any 503, so its ledger must tell a bug's database error from a fault's.
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { Ledger } from "@/bench/soak/ledger";
import { createLogger } from "@/lib/portal/config/logger";
import { postgresUrl } from "./support/installation";

test.runIf(postgresUrl).each([
  ["22003", 1],
  ["23514", 1],
  ["42P01", 1],
  ["53100", 0],
  ["57P01", 0],
])(
  "SQLSTATE %s is %i failures of the soak, in a log line and on the wire",
  async (state, failures) => {
    const logged = new Ledger();
    const sent = new Ledger();
    const client = new pg.Client(postgresUrl);
    await client.connect();
    onTestFinished(() => client.end());
    client.connection.stream.prependListener("data", (chunk) => sent.noteDatabaseReply(chunk));
    const error = await client
      .query(`DO $$ BEGIN RAISE SQLSTATE '${state}'; END $$`)
      .catch((thrown) => thrown);
    createLogger("error", { write: (line) => logged.noteLogged(line) }).error(
      { error },
      "A request failed.",
    );
    expect([logged, sent].map((ledger) => ledger.failures.get("answers").length)).toEqual([
      failures,
      failures,
    ]);
  },
);
