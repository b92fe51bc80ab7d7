import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { constants, hostname } from "node:os";
import { findAccess } from "@/lib/agent/hook/find-access";
import { maxWaitSeconds } from "@/lib/agent/hook/max-wait";
import { interruption } from "@/lib/agent/hook/interruption";
import type { HeldAction } from "@/lib/agent/sdk/govern";
import { Holdpoint, USUAL_WAIT_SECONDS } from "@/lib/agent/sdk/holdpoint";
import type { OutcomeStatus } from "@/lib/agent/sdk/outcome";
import { type ActionResult, hasResult } from "@/lib/agent/sdk/reporting";
import { uptimeMs } from "@/lib/agent/sdk/request";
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
/** These come from outside. Any other, such as SIGSEGV, is the command's own failure. */
const STOPPING_SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGKILL", "SIGTERM"];
/** Such a line exits 0 as soon as its last command has started. */
const ENDS_IN_BACKGROUND = /(?<!\\)&\s*$/;

type Ending = ActionResult & { exitCode: number };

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
  const access = findAccess(options.credentials);
  // The rest of what it finds is for hooks.
  const { url, allowHttp, send, token, gate, environment, protect, hasHook } = access.options;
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
    credentialsFile: access.stored?.path,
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
  if (!outcome.mayRun || signal.aborted) {
    process.exitCode = EXIT_CODES[outcome.mayRun ? "unanswered" : outcome.status] ?? COULD_NOT_RUN;
    if (outcome.mayRun) await holdpoint.report(outcome, { status: "interrupted" });
    return;
  }

  const output = hasResult(outcome) ? await import("./exec-output") : null;
  const sizeBefore = output?.outputSize() ?? null;
  const ending = await (rest.length === 0 ? runLine(program) : run(program, rest));
  process.exitCode = ending.exitCode;
  const outputSha256 = await output?.hashOutputSince(sizeBefore);
  const delivery = await holdpoint.report(outcome, { ...ending, outputSha256 });
  if (delivery.state === "kept") printError(`Its result will be reported later. ${delivery.why}`);
}

async function runLine(line: string): Promise<Ending> {
  const shell = SHELLS.find((path) => existsSync(path)) ?? "/bin/sh";
  const ending = await run(shell, ["-c", "--", line]);
  const isUnfinished = ending.status === "succeeded" && ENDS_IN_BACKGROUND.test(line);
  return isUnfinished ? { status: "unknown", exitCode: ending.exitCode } : ending;
}

function run(program: string, words: string[]): Promise<Ending> {
  return new Promise((resolve) => {
    const started = uptimeMs();
    const child = spawn(program, words, { stdio: "inherit" });
    let isStopped = false;
    const stop = (name: NodeJS.Signals, isPassedOn: boolean): void => {
      isStopped = true;
      if (isPassedOn) child.kill(name);
    };
    for (const name of ["SIGTERM", "SIGHUP"] as const) process.on(name, () => stop(name, true));
    // A terminal sends its Ctrl-C to the command too, and many take a second one for "stop at
    // once".
    process.on("SIGINT", () => stop("SIGINT", !process.stdin.isTTY));
    child.on("exit", (code, signal) => {
      const failure =
        isStopped || STOPPING_SIGNALS.includes(signal ?? "") ? "interrupted" : "failed";
      resolve({
        status: code === 0 ? "succeeded" : failure,
        exitCode: code ?? 128 + constants.signals[signal ?? "SIGKILL"],
        durationMs: uptimeMs() - started,
      });
    });
    child.on("error", (error) => {
      printError(`${program} could not be started (${systemCode(error)}).`);
      resolve({ status: "failed", exitCode: systemCode(error) === "ENOENT" ? 127 : 126 });
    });
  });
}
