// The entry of dist/holdpoint.cjs, the client that the portal serves. A hook runs before every tool
// call, so it goes round the argument parser.
import { runHook } from "@/lib/agent/hook/run-hook";
import { surroundingsOf } from "@/lib/agent/sdk/surroundings";
import { priceTool } from "@/lib/core/pricing/tools/price-tool";

declare const HOLDPOINT_VERSION: string;
/** From one-file-head.ts. Null while the cache is good. */
declare const saveCache: (() => void) | null;

/** The cache holds only functions that have run, so these are priced before it is saved. */
const USUAL_CALLS = [
  ...["Read", "Write", "Edit", "Grep"].map((tool) => ({ tool, input: { file_path: "a" } })),
  {
    tool: "Bash",
    input: {
      command: `cd a && git commit -m "$(cat <<'E'\nb\nE\n)"; for f in *; do sed -n 1p "$f" | grep -r c; done; npm test > d 2>&1; find . -name e; python f; rm g`,
    },
  },
];

const [file = "", command, agent, ...rest] = process.argv.slice(1);

if (command === "hook" && saveCache) {
  process.on("exit", () => {
    const { place } = surroundingsOf({});
    for (const call of USUAL_CALLS) priceTool({ ...call, namespace: "claude-code" }, place);
    saveCache();
  });
}
if (
  command === "hook" &&
  agent?.startsWith("-") !== true &&
  (rest.length === 0 || (rest.length === 2 && rest[0] === "--credentials"))
) {
  void runHook(agent, rest[1], file);
} else void runCommand();

async function runCommand(): Promise<void> {
  const [{ newProgram, runProgram }, { addClientCommands }] = await Promise.all([
    import("../program"),
    import("./client-commands"),
  ]);
  const program = newProgram(HOLDPOINT_VERSION);
  addClientCommands(program, { file, version: HOLDPOINT_VERSION, isRunning: true });
  await runProgram(program);
}
