// Every command of the installed program.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Option } from "commander";
import { projectRoot } from "@/lib/portal/config/project-root";
import { addClientCommands } from "./agent/client-commands";
import { LOG_NOTES, VERIFY_NOTES, WITNESS_NOTES } from "./audit/help-notes";
import {
  BACKUP_NOTES,
  RESET_PASSWORD_NOTES,
  RESTORE_NOTES,
  SERVE_NOTES,
} from "./portal/help-notes";
import { newProgram, urlOption } from "./program";

const { version } = JSON.parse(readFileSync(join(projectRoot(), "package.json"), "utf8")) as {
  version: string;
};
export const program = newProgram(version);

const keyOption = (): Option =>
  new Option(
    "--key <key>",
    "a verifier key that you trust, or a file of them; may be repeated",
  ).argParser((key, keys: string[] = []) => [...keys, key]);

// Each command is loaded when it is run, so that the small ones do not pay for the server.
program.commandsGroup("Run the portal:");

program
  .command("serve")
  .summary("run the portal")
  .description(
    "run the portal; its settings are environment variables, such as PORT, HOLDPOINT_URL and " +
      "DATABASE_URL, which docs/operating.md lists",
  )
  .addOption(new Option("--dev").hideHelp())
  .addHelpText("after", SERVE_NOTES)
  .action(async (options) => (await import("./portal/serve")).serve(options));

program
  .command("demo")
  .description("run a throwaway portal with made-up agents, whose calls the real hook holds")
  .action(async () => (await import("./portal/demo/demo")).demo());

program
  .command("reset-password")
  .summary("give a locked-out member a new password")
  .description(
    "give a locked-out member a new password; run it on the server's machine, with its settings",
  )
  .argument("<email>", "the member's email address")
  .option("--password-stdin", "read the password from standard input (default: print a random one)")
  .option(
    "--acknowledge-restore <reason>",
    "first acknowledge a restore, when no admin can sign in to do so",
  )
  .addHelpText("after", RESET_PASSWORD_NOTES)
  .addHelpText(
    "after",
    "\nIt also stops single sign-on from being required. On the embedded database, stop the " +
      "server first.\n" +
      "Exit status: 0 reset, 2 nothing was changed.",
  )
  .action(async (email, options) =>
    (await import("./portal/reset-password")).resetPasswordCommand(email, options),
  );

program
  .command("backup")
  .summary("write the database and the keys to one encrypted file")
  .description(
    "write the database and the keys to one encrypted file; run it on the server's machine, " +
      "with its settings",
  )
  .argument("<file>", "a file that does not exist yet, such as holdpoint-backup.gz.age")
  .option(
    "--recipient <key>",
    "encrypt to an age public key, or a file of them; may be repeated (default: HOLDPOINT_BACKUP_RECIPIENT)",
    (key, keys: string[] = []) => [...keys, key],
  )
  .addOption(new Option("--unencrypted", "leave the private keys in clear").conflicts("recipient"))
  .addHelpText("after", BACKUP_NOTES)
  .addHelpText(
    "after",
    "\nTo encrypt to a passphrase instead, name a file that holds it in " +
      "HOLDPOINT_BACKUP_PASSPHRASE_FILE.\n" +
      "The server may be running.\n" +
      "Exit status: 0 written, 2 nothing was written.",
  )
  .action(async (file, options) => (await import("./portal/backup")).backupCommand(file, options));

program
  .command("restore")
  .summary("put a backup into an empty database")
  .description(
    "put a backup into the empty database that the settings name, and check its whole log",
  )
  .argument("<file>", "a file that holdpoint backup wrote")
  .option("--identity <file>", "the age private key, if the backup was encrypted to a recipient")
  .addHelpText("after", RESTORE_NOTES)
  .addHelpText(
    "after",
    "\nA passphrase is read from the file that HOLDPOINT_BACKUP_PASSPHRASE_FILE names.\n" +
      "An admin must then acknowledge the restore on the Attest page.\n" +
      "Exit status: 0 restored and checked, 1 restored but the check failed or did not finish, " +
      "2 nothing was restored.",
  )
  .action(async (file, options) =>
    (await import("./portal/restore")).restoreCommand(file, options),
  );

addClientCommands(program, {
  file: join(projectRoot(), "dist/holdpoint.cjs"),
  version,
  isRunning: false,
});

program.commandsGroup("Audit:");

program
  .command("verify")
  .summary("check a bundle or a receipt, offline")
  .description("check a bundle or a receipt, with no server or network")
  .argument("<file>", "a bundle, zipped or unzipped; a receipt; or a checkpoint")
  .addOption(keyOption())
  .option("--after <file>", "an earlier bundle or a kept checkpoint, whose history it must share")
  .option("--proof <file>", "a consistency proof from the portal, if --after needs one")
  .option("--report", "also print a verified bundle's report, in this verifier's own words")
  .option("--json", "print the result as JSON")
  .addHelpText("after", VERIFY_NOTES)
  .addHelpText(
    "after",
    "\nThe key is on the portal's Attest page. With no account, ask its operator for it, " +
      "apart from the bundle.\n" +
      "Exit status: 0 verified, 1 failed, 2 could not check, which is not a pass.",
  )
  .action(async (file, options) => (await import("./audit/verify")).verifyCommand(file, options));

program
  .command("export")
  .summary("export a period, and save its bundle")
  .description("export a period and save its bundle, with the API token in HOLDPOINT_API_TOKEN")
  .addOption(urlOption())
  .option(
    "--from <day or time>",
    "the first day, or the instant at which the period starts (default: last month)",
  )
  .option("--to <day or time>", "the last day, which is included, or the instant at which it ends")
  .option("--time-zone <name>", "the zone of those days", "UTC")
  .option("--output <file>", "where to save it (default: holdpoint-attestation-<entry>.zip)")
  .option("--json", "print the result as JSON")
  .addHelpText("after", "\nExit status: 0 saved, 1 the portal would not sign it, 2 could not ask.")
  .action(async (options) => (await import("./audit/export")).exportCommand(options));

program
  .command("log")
  .summary("print the log as JSON lines, or follow it")
  .description(
    "print the log as JSON lines, with an API token in HOLDPOINT_API_TOKEN that may read",
  )
  .addOption(urlOption())
  .option("--from <index>", "the first entry to print (default: 0)")
  .option("--follow", "go on as entries are logged, and wait out an outage")
  .option("--commands", "include commands, masked, and the words that could quote one")
  .addHelpText("after", LOG_NOTES)
  .addHelpText("after", "\nExit status: 0 printed, 1 the log changed meanwhile, 2 could not ask.")
  .action(async (options) => (await import("./audit/log")).logCommand(options));

program
  .command("witness")
  .summary("check from cron that the log only grows")
  .description(
    "check that the log only ever grows, with the API token in HOLDPOINT_API_TOKEN; run it " +
      "from cron on another machine",
  )
  .addOption(urlOption())
  .addOption(keyOption())
  .requiredOption("--state <file>", "where the last checkpoint is kept")
  .option("--quiet", "print nothing unless something is wrong")
  .addHelpText("after", WITNESS_NOTES)
  .addHelpText(
    "after",
    "\nExit status: 0 it continues, 1 a rollback, a fork or an unknown key, 2 could not check.",
  )
  .action(async (options) => (await import("./audit/witness")).witness(options));
