// Finds the files behind one simple command, and gives the effects that they add to it.
import { type Effect, unknown } from "../effect";
import { among } from "../word-list";
import { baseName } from "../paths/locate";
import { inputFileOf, type State } from "../shell/state";
import { justRecipes } from "./just";
import { makeTargets } from "./make";
import { MANIFESTS } from "./manifests";
import { miseTasks } from "./mise";
import { packageScripts, scriptLists } from "./package-scripts";
import { apart, openFile, type Run, type Runner, type SourceFile, withinLimits } from "./read-file";
import { requestFiles } from "./request-files";
import { languageOf, runModule, runScriptFile, runSourced } from "./script-files";
import { sqlFiles } from "./sql-files";

export type Engine = Pick<Run, "walkText" | "runWords">;

const RUNNERS: Record<string, Runner> = {
  "npm pnpm yarn bun node": packageScripts,
  "run-s run-p npm-run-all": scriptLists,
  "make gmake": makeTargets,
  just: justRecipes,
  mise: miseTasks,
  "python python3 py uv": runModule,
  "source .": runSourced,
  "psql pgcli usql mysql mariadb mycli sqlite3 sqlite duckdb sqlcmd cqlsh clickhouse-client":
    sqlFiles,
  prisma: (run) => (run.args.includes("execute") ? sqlFiles({ ...run, name: "psql" }) : []),
  "curl wget http https xh gh": requestFiles,
  ...MANIFESTS,
};

/** A program in one of these folders is taken to be the well-known one of its name. */
export const SYSTEM_PROGRAM = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\/[^/]+$/;

export function fileEffects(
  [word = "", ...args]: string[],
  state: State,
  engine: Engine,
): Effect[] {
  if (state.isOnlyName) return [];
  // A runner such as `uv run` takes a script's bare name.
  const isFile = /\/|\.(py|[cm]?[jt]sx?)$/.test(word) && !SYSTEM_PROGRAM.test(word);
  if (!state.place.files) return isFile || among("source .", word) ? unreadScript(state) : [];
  const name = baseName(word).replace(/(?<=^python3)\.\d+$/, "");
  const runner = Object.entries(RUNNERS).find(([names]) => among(names, name))?.[1];
  const run = (one: Runner): Effect[] => runApart(one, name, args, state, engine);
  return [
    ...(runner ? run(runner) : []),
    ...(isFile ? run((one) => runScriptFile(openFile(word, one.state), null, one)) : []),
    ...(state.shared.sourced.has(word) ? run((one) => callSourced(word, one)) : []),
  ];
}

/** The effects in the script that an interpreter is given: by its path, or else as its input. */
export function interpreted(
  path: string | null,
  [name = "", ...args]: string[],
  state: State,
  engine: Engine,
): Effect[] {
  if (!state.place.files) return path !== null || inputFileOf(state) ? unreadScript(state) : [];
  const runner: Runner = (run) => {
    const script = path === null ? inputFileOf(run.state) : { path, state: run.state };
    // Node finds a script without its ending.
    const endings = languageOf(name) === "node" ? ["", ".js", "/index.js"] : [""];
    const file = endings.reduce<SourceFile | null>(
      (found, ending) => found ?? (script && openFile(script.path + ending, script.state)),
      null,
    );
    return runScriptFile(file, name, run);
  };
  return runApart(runner, name, args, state, engine);
}

/** Otherwise a script that the hook would read and hold could run by being sent as a bare call. */
function unreadScript({ place, isRemote }: State): Effect[] {
  if (!place.hasUnreadScripts || isRemote) return [];
  return [
    unknown("unknown_file", "It runs a file on the caller's disk, which Holdpoint cannot see."),
  ];
}

/** Runs it once for each folder that the shell may be in. */
function runApart(
  runner: Runner,
  name: string,
  args: string[],
  state: State,
  engine: Engine,
): Effect[] {
  const { input, inputFile } = state;
  return state.folders.flatMap((folder) => {
    const own = { ...apart(state), folders: [folder], input, inputFile };
    // One long helper must not use up the steps that the rest of its caller needs.
    const outer = state.file ? state.shared.work : state.shared.fileWork;
    const reserved = state.file ? Math.max(0, Math.floor(outer.stepsLeft / 4)) : 0;
    const work = { ...outer, stepsLeft: outer.stepsLeft - reserved };
    own.shared.work = work;
    const effects = withinLimits(() => runner({ ...engine, name, args, state: own }));
    Object.assign(outer, work, { stepsLeft: Math.max(work.stepsLeft, -1) + reserved });
    return effects;
  });
}

/** A function that the command took from a file with `source`. */
function callSourced(name: string, run: Run): Effect[] {
  return run.state.shared.sourced.get(name)?.([name, ...run.args], run) ?? [];
}
