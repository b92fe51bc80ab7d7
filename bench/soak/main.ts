// See docs/performance.md. Exits 0 if every check passed, 1 if one failed, and 2 if the soak could
// not be run.
import { randomInt } from "node:crypto";
import { Command, InvalidArgumentError, Option } from "commander";
import { buildWithout, GUARDS } from "./guards";
import { Ledger } from "./ledger";
import { report } from "./report";
import { soak } from "./soak";

const MOST_SECONDS = 3600;
/** For the first round, the start and the checks. */
const SPARE_SECONDS = 900;

const options = new Command("npm run soak --")
  .option(
    "--seed <number>",
    "repeats a run's choices (default: a random one)",
    wholeNumber(2 ** 32),
  )
  .option("--seconds <number>", "how long faults go on", wholeNumber(MOST_SECONDS), 300)
  .addOption(new Option("--short", "each fault once").conflicts("seconds"))
  .addOption(
    new Option(
      "--break <guard>",
      "run servers that lack this guard, so that the soak must fail",
    ).choices(Object.keys(GUARDS)),
  )
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();
const seed = options.seed ?? randomInt(2 ** 32);
const seconds = options.short ? 0 : options.seconds;

process.on("uncaughtException", giveUp);
setTimeout(() => giveUp(new Error("It ran out of time.")), (seconds + SPARE_SECONDS) * 1000);
console.log(
  `Soaking with seed ${seed}${options.break ? `, without the guard ${options.break}` : ""}.`,
);
const ledger = new Ledger();
const began = performance.now();
const size = await soak(
  { seed, seconds, program: options.break && (await buildWithout(options.break).catch(giveUp)) },
  ledger,
).catch(giveUp);
const hasPassed = report(ledger);
if (!hasPassed && !options.break) {
  console.error(
    [
      "\nEach error that the servers logged, most of them the faults' own:",
      ...ledger.logged.values(),
    ].join("\n"),
  );
}
console.log(
  `\n${hasPassed ? "Passed" : "Failed"}: seed ${seed}, ${size} entries, ${Math.round((performance.now() - began) / 1000)} seconds.`,
);
process.exit(hasPassed ? 0 : 1);

function wholeNumber(most) {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) > most) {
      throw new InvalidArgumentError(`It must be a whole number, at most ${most}.`);
    }
    return Number(text);
  };
}

function giveUp(error) {
  console.error(`The soak with seed ${seed} could not be finished.`, error);
  process.exit(2);
}
