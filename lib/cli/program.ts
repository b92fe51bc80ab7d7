import { Command, InvalidArgumentError, Option } from "commander";
import { PortalError } from "@/lib/agent/sdk/request";
import { OperatorError } from "@/lib/core/base/errors";
import { printError } from "./terminal";

/** 1 is kept for a check that failed, so that a script can tell that from a fault. */
export const COULD_NOT_RUN = 2;

/**
 * The statuses of every command that asks for permission. From sysexits.h, since `exec` passes on its command's own
 * status, and few commands use these.
 */
export const NOT_ALLOWED = { denied: 77, unanswered: 75, unreachable: 69 };

export function newProgram(version: string): Command {
  // Exit 0 means "approved" or "verified", so a stray -h among other arguments must not give it.
  const onlyAsks = process.argv.length <= (process.argv.slice(2, 4).includes("holds") ? 5 : 4);
  return new Command("holdpoint")
    .description(
      "People approve or deny the risky actions of AI agents, and auditors get proof of it.",
    )
    .version(version, "--version")
    .enablePositionalOptions()
    .addHelpText(
      "after",
      "\nholdpoint <command> --help gives a command's options and exit statuses.",
    )
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 && onlyAsks ? 0 : COULD_NOT_RUN));
}

export async function runProgram(program: Command): Promise<void> {
  try {
    await program.commandsGroup("Help:").helpCommand(true).parseAsync();
  } catch (error) {
    if (error instanceof OperatorError || error instanceof PortalError) printError(error.message);
    else console.error(error);
    process.exit(COULD_NOT_RUN);
  }
}

export function credentialsOption(): Option {
  return new Option(
    "--credentials <file>",
    "where the secrets are kept (default: in ~/.config/holdpoint)",
  ).env("HOLDPOINT_CREDENTIALS");
}

export function urlOption(): Option {
  return new Option("--url <url>", "the portal's address")
    .env("HOLDPOINT_URL")
    .makeOptionMandatory();
}

export function wholeNumber(most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${most}.`);
  };
}

export const seconds = wholeNumber(7 * 24 * 3600);
