// The entry of dist/holdpoint.cjs, the client that the portal serves. Each command loads only its
// own modules, and the hook, which runs before every tool call, goes round the argument parser.

declare const HOLDPOINT_VERSION: string;

const [file = "", command, agent, ...given] = process.argv.slice(1);
const isAfterCall = given.at(-1) === "--after";
const options = isAfterCall ? given.slice(0, -1) : given;

// An agent runs the action after any status but 2, and Node exits 1 when a module fails to load.
if (command === "hook") {
  process.on("exit", (code) => {
    if (code !== 0) process.exitCode = isAfterCall ? 0 : 2;
  });
}

if (isUsualHookCall()) void startHook();
else void runCommand();

/** Whether the arguments are as `connect` writes them. */
function isUsualHookCall(): boolean {
  if (command !== "hook" || agent?.startsWith("-")) return false;
  return options.length === 0 || (options.length === 2 && options[0] === "--credentials");
}

async function startHook(): Promise<void> {
  if (isAfterCall) {
    return (await import("@/lib/agent/hook/report-result")).runAfterHook(agent, options[1]);
  }
  const { runHook } = await import("@/lib/agent/hook/run-hook");
  await runHook(agent, options[1], file);
}

async function runCommand(): Promise<void> {
  const { newProgram, runProgram } = await import("../program");
  const { addClientCommands } = await import("./client-commands");
  const program = newProgram(HOLDPOINT_VERSION);
  addClientCommands(program, { file, version: HOLDPOINT_VERSION, isRunning: true });
  await runProgram(program);
}

export {};
