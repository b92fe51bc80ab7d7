import { FAULTS } from "./faults";
import { CHECKS } from "./ledger";

const WORK = [
  "evidence records acknowledged",
  "retries of a batch that had been stored",
  "bursts of fifty writers, all acknowledged",
  "engine decisions acknowledged",
  "budgets used up in a race",
  "holds acknowledged",
  "holds approved",
  "holds denied",
  "holds expired",
  "holds withdrawn",
  "votes that lost a race",
  "votes refused as late",
  "approvals spent",
  "second spends refused",
  "late spends refused",
  "keyed calls allowed",
  "used keys refused",
  "grants used up in a race",
  "grants revoked",
  "results of approved actions",
  "results of granted actions",
  "results of denied or unapproved actions",
  "repeats of a result that had been stored",
  "contradicting results",
  "outcomes seen by pollers",
  "checkpoints witnessed",
];
const SHOWN = 3;

/**
 * Prints the counts and the checks, and returns whether all passed. A kind of fault or work that
 * never happened proves nothing, so it fails.
 */
export function report(ledger) {
  const { counts, failures } = ledger;
  const tables = {
    faults: FAULTS.map(({ name }) => name),
    work: WORK,
    answers: [...counts.answers.keys()].sort(),
  };
  for (const [group, names] of Object.entries(tables)) {
    console.log(`\n${group[0].toUpperCase()}${group.slice(1)}`);
    for (const name of names) {
      console.log(`${String(counts[group].get(name) ?? 0).padStart(9)}  ${name}`);
      if (!counts[group].get(name)) ledger.fail("coverage", `Never happened: ${name}.`);
    }
  }
  console.log("\nChecks");
  for (const [check, details] of failures) {
    console.log(`${(details.length > 0 ? "FAILED" : "ok").padStart(9)}  ${CHECKS[check]}`);
    for (const detail of details.slice(0, SHOWN)) console.log(`             ${detail}`);
    if (details.length > SHOWN) console.log(`             …and ${details.length - SHOWN} more.`);
  }
  return [...failures.values()].every((details) => details.length === 0);
}
