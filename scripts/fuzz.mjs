// npm run fuzz. The targets are tests, so this runs them for longer, one at a time, with a new
// seed.
import { randomInt } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { prepare } from "./prepare.mjs";
import { root, runNode } from "./run.mjs";

await prepare({ pages: false });
const { Argument, InvalidArgumentError, Option, program } = await import("commander");
const targets = readdirSync(join(root, "bench/fuzz")).flatMap(
  (name) => /^(.+)\.test\.ts$/.exec(name)?.[1] ?? [],
);

program
  .name("npm run fuzz --")
  .addArgument(new Argument("[targets...]", "what to fuzz (default: all)").choices(targets))
  .option("--seed <number>", "repeats an earlier run (default: a new one)", positive)
  .addOption(new Option("--seconds <number>", "for each property").argParser(positive).default(10))
  .addOption(
    new Option("--runs <number>", "inputs for each property, in place of a time")
      .argParser(positive)
      .conflicts("seconds"),
  )
  .parse();
const { seed = randomInt(1, 1e9), seconds, runs } = program.opts();

console.log(`Seed ${seed}`);
const files = (program.args.length > 0 ? program.args : targets).map(
  (name) => `bench/fuzz/${name}.test.ts`,
);
runNode(
  [
    "node_modules/vitest/vitest.mjs",
    "run",
    "--no-file-parallelism",
    "--reporter=dot",
    "--disable-console-intercept",
    "--testTimeout=0",
    ...files,
  ],
  {
    env: { HOLDPOINT_FUZZ: JSON.stringify(runs ? { seed, runs } : { seed, seconds }) },
  },
);

/**
 * @param {string} text
 * @returns {number}
 */
function positive(text) {
  if (!/^[1-9]\d{0,8}$/.test(text)) {
    throw new InvalidArgumentError("It must be a whole number from 1 to 999999999.");
  }
  return Number(text);
}
