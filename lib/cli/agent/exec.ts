import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { constants, hostname } from "node:os";
import { findAccess } from "@/lib/agent/hook/find-access";
import { maxWaitSeconds } from "@/lib/agent/hook/max-wait";
import { interruption } from "@/lib/agent/hook/interruption";
import type { HeldAction } from "@/lib/agent/sdk/govern";
import { Holdpoint, USUAL_WAIT_SECONDS } from "@/lib/agent/sdk/holdpoint";
import type { OutcomeStatus } from "@/lib/agent/sdk/outcome";
import { ciRun } from "@/lib/agent/sdk/surroundings";
import { OperatorError, systemCode } from "@/lib/core/base/errors";
import { quoteWord } from "@/lib/core/base/shell-words";
import { COULD_NOT_RUN, NOT_ALLOWED } from "../program";
import { printError } from "../terminal";

interface Options {
  hold?: string;
  wait?: number;
  environment?: string;
  credentials?: string;
}

const EXIT_CODES: Partial<Record<OutcomeStatus, number>> = NOT_ALLOWED;
/** The line was priced as Bash, and dash reads some lines otherwise. */
const SHELLS = ["/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash"];

/**
 * One word is a line for the shell. Several are a program and its arguments, which no shell reads.
 */
export async function execCommand(words: string[], options: Options): Promise<void> {
  process.exitCode = COULD_NOT_RUN;
  const [program = "", ...rest] = words;
  if (program.trim() === "") throw new OperatorError("The command is empty.");
  if (options.hold !== undefined && ["", "--"].includes(options.hold.trim())) {
    throw new OperatorError("--hold must say why a person is needed.");
  }
  const seconds = options.wait ?? maxWaitSeconds() ?? USUAL_WAIT_SECONDS;
  // The rest of what it finds is for hooks.
  const { url, allowHttp, send, token, gate, environment, protect, hasHook } = findAccess(
    options.credentials,
  ).options;
  const agent = {
    namespace: "shell",
    id: "holdpoint-exec",
    session: (ciRun() ?? `${hostname()}/${process.ppid}`).slice(-128),
  };
  const holdpoint = new Holdpoint({
    url,
    allowHttp,
    send,
    token,
    gate,
    protect,
    hasHook,
    agent,
    environment: options.environment ?? environment,
    maxWaitSeconds: seconds,
  });

  const { signal, watch, release } = interruption();
  const onHold = ({ decision }: HeldAction): void => {
    watch();
    const { headline, hold_url, hold_id } = decision;
    if (headline) printError(headline);
    printError(`Held. Waiting up to ${seconds} s for a person: ${hold_url ?? hold_id}`);
  };
  const command = rest.length === 0 ? program : words.map(quoteWord).join(" ");
  const outcome = await holdpoint.govern(
    { tool: "Bash", input: { command }, holdReason: options.hold },
    { signal, onHold },
  );
  release();
  printError(outcome.message);
  if (outcome.mayRun && !signal.aborted) {
    process.exitCode = await (rest.length === 0
      ? run(SHELLS.find((path) => existsSync(path)) ?? "/bin/sh", ["-c", "--", program])
      : run(program, rest));
  } else {
    process.exitCode = EXIT_CODES[outcome.mayRun ? "unanswered" : outcome.status] ?? COULD_NOT_RUN;
  }
}

function run(program: string, words: string[]): Promise<number> {
  return new Promise((resolve) => {
    const child = spawn(program, words, { stdio: "inherit" });
    for (const name of ["SIGTERM", "SIGHUP"] as const) process.on(name, () => child.kill(name));
    // A terminal sends its Ctrl-C to the command too, and many take a second one for "stop at
    // once".
    process.on("SIGINT", () => process.stdin.isTTY || child.kill("SIGINT"));
    child.on("exit", (code, signal) =>
      resolve(code ?? 128 + constants.signals[signal ?? "SIGKILL"]),
    );
    child.on("error", (error) => {
      printError(`${program} could not be started (${systemCode(error)}).`);
      resolve(systemCode(error) === "ENOENT" ? 127 : 126);
    });
  });
}
