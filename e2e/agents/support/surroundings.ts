// What a developer puts around an agent: a terminal, and an MCP server.
import { join } from "node:path";
import { quoteWord } from "../../../lib/core/base/shell-words";
import { projectRoot } from "../../../lib/portal/config/project-root";
import { programOf } from "../../../scripts/real-agents.mjs";
import { environmentOf } from "./fixtures";

export const FILE_SERVER = join(
  projectRoot(),
  "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js",
);

/** Runs the agent under util-linux's `script`, and hangs up on it once `act` is done. */
export async function inTerminal({ driver, laptop, model }, args, act) {
  const words = [programOf(driver.name), ...args].map(quoteWord).join(" ");
  const line = `stty rows 40 cols 200; exec ${words}`;
  const env = { ...environmentOf({ driver, laptop, model }), TERM: "xterm-256color" };
  const run = laptop.run("script", ["-qfc", line, "/dev/null"], { env, input: null });
  let screen = "";
  run.child.stdout.on("data", (text) => {
    screen += text;
  });
  try {
    await act({
      type: (keys) => run.child.stdin.write(keys),
      shown: () => screen,
      isRunning: () => run.child.exitCode === null,
    });
  } finally {
    run.child.kill("SIGTERM");
    await run;
  }
}
