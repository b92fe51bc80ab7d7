import { setTimeout as pause } from "node:timers/promises";
import { query } from "../support/postgres";
import { checkGrants } from "./check-grants";
import { checkHolds } from "./check-holds";
import { checkKeys } from "./check-keys";
import { checkLog } from "./check-log";
import { checkDecisions, checkEvidence } from "./check-records";
import { checkResults } from "./check-results";
import { Client } from "./client";
import { FAULTS } from "./faults";
import { pushEvidence, writeAllAtOnce } from "./gate-work";
import { startInstallation } from "./installation";
import { Random } from "./random";
import { Stuck } from "./waiting";
import { startWork } from "./workload";

/** Fills the ledger, and returns the size of the log. */
export async function soak({ seed, seconds, program }, ledger) {
  const installation = await startInstallation(program, ledger);
  const client = new Client(installation, ledger, new Random(seed));
  const endsAt = performance.now() + seconds * 1000;
  const finishWork = await startWork(client, endsAt);
  await injectFaults(client, endsAt).catch((error) =>
    error instanceof Stuck ? ledger.fail("recovery", error.message) : Promise.reject(error),
  );
  await finishWork(async () => {
    await writeAllAtOnce(client);
    await withdrawPending(client);
  });
  const entries = await checkLog(installation, ledger);
  const checks = [checkEvidence, checkDecisions, checkHolds, checkKeys, checkGrants, checkResults];
  for (const check of checks) check(entries, ledger);
  return entries.length;
}

/**
 * The first round has every fault alone, and is always finished. In later ones, half have a second
 * fault on top.
 */
async function injectFaults(client, endsAt) {
  const random = client.random.fork("faults");
  const began = performance.now();
  for (let round = 0; ; round += 1) {
    for (const fault of random.shuffled(FAULTS)) {
      if (round > 0 && performance.now() > endsAt) return;
      const faults =
        round > 0 && random.chance(0.5)
          ? [fault, random.pick(FAULTS.filter(({ part }) => part !== fault.part))]
          : [fault];
      await pause(random.between(100, round > 0 ? 2000 : 500));
      console.error(
        `${((performance.now() - began) / 1000).toFixed(1).padStart(7)} s  ${faults.map(({ name }) => name).join(", and ")}`,
      );
      const turn = client.fork(`${round} ${fault.name}`);
      await Promise.all(
        faults.map(async ({ name, strike }) =>
          client.ledger.count("faults", name, await strike(turn.fork(name))),
        ),
      );
      await Promise.all(
        client.installation.servers.map((server) =>
          pushEvidence(turn, { size: 1, copies: 1, retries: true, server }),
        ),
      );
    }
  }
}

/**
 * No agent waits for these: a budget held them, or the answer that named them was lost. A hold that
 * anyone voted on must have ended by itself.
 */
async function withdrawPending(client) {
  const { installation, ledger } = client;
  const reviewed = new Set(ledger.votes.map(({ hold_id }) => hold_id));
  for (const gate of installation.gates) {
    const pending = await query(
      installation.databaseUrl,
      "SELECT hold_id FROM hold WHERE gate_id = $1 AND status = 'pending'",
      [gate.id],
    );
    const left = pending.filter(({ hold_id }) => !reviewed.has(hold_id));
    while (left.length > 0) {
      const part = left.splice(0, 500);
      await client.untilAnswered(gate, (bound) => bound.withdraw(...part));
    }
  }
}
