// npm run bench. docs/performance.md gives the method.
import { availableParallelism, cpus } from "node:os";
import { Argument, program } from "commander";
import { measureHook } from "./hook";
import { measureOldLog } from "./old-log";
import { measureOverload } from "./overload";
import { measurePages } from "./pages";
import { measureScale } from "./scale";
import { measureSessions } from "./sessions";
import { measureStalls } from "./stalls";
import { startPostgres } from "./support/postgres";
import { measureWaiting } from "./waiting";
import { measureWrites } from "./writes";
import { measureYear } from "./year";

const PARTS = {
  writes: (postgres, isQuick) =>
    measureWrites({
      postgres,
      name: "writes",
      ...(isQuick ? { rounds: 5, seconds: 1 } : { rounds: 9, seconds: 2 }),
    }),
  pages: (postgres, isQuick) =>
    measurePages({
      postgres,
      ...(isQuick ? { rounds: 5, seconds: 4 } : { rounds: 9, seconds: 10 }),
    }),
  sessions: measureSessions,
  old_log: (postgres, isQuick) =>
    measureOldLog(postgres, { size: 200_000, rounds: isQuick ? 3 : 7 }),
  very_old_log: (postgres) => measureOldLog(postgres, { size: 1_000_000, rounds: 7 }),
  waiting: measureWaiting,
  overload: measureOverload,
  stalls: measureStalls,
  hook: measureHook,
  scale: (postgres) => measureScale(postgres, [100_000, 1_000_000]),
  year: measureYear,
  embedded: async (postgres) => ({
    writes: await measureWrites({
      postgres,
      name: "embedded",
      isEmbedded: true,
      rounds: 3,
      seconds: 2,
    }),
    stalls: await measureStalls(null),
    hook: await measureHook(null),
    ...(await measureScale(null, [100_000])),
  }),
};

program
  .name("npm run bench --")
  .addArgument(
    new Argument("[parts...]", "what to measure (default: all but year)").choices(
      Object.keys(PARTS),
    ),
  )
  .option("--quick", "only the ratios, in short turns")
  .option("--json", "print only the result, as one line of JSON")
  .parse();
const { quick, json } = program.opts();

const postgres = await startPostgres();
const results = {
  machine: { cores: availableParallelism(), cpu: cpus()[0]?.model, node: process.version },
};
const usualParts = quick
  ? ["writes", "pages", "old_log"]
  : Object.keys(PARTS).filter((part) => part !== "year");
for (const part of program.args.length > 0 ? program.args : usualParts) {
  results[part] = await PARTS[part](postgres, quick);
  if (!json) console.dir({ [part]: results[part] }, { depth: null, breakLength: 160, compact: 2 });
}
const ratios = {
  evidence_1: results.writes?.evidence_1.ratio,
  evidence_100: results.writes?.evidence_100.ratio,
  decide: results.writes?.decide.ratio,
  decide_with_pages: results.pages?.ratio,
  export_in_old_log: results.old_log?.ratio,
};
console.log(json ? JSON.stringify({ ratios, ...results }) : results.machine);
process.exit(0);
