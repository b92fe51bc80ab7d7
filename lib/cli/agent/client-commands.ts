// The commands that need no server code. They are all that the one-file client has.
import { Argument, type Command, Option } from "commander";
import { agentNames } from "@/lib/core/agents/registry";
import { limits } from "@/lib/core/protocol/limits";
import { environments, verbs } from "@/lib/core/protocol/normalise";
import { credentialsOption, seconds, urlOption, wholeNumber } from "../program";
import type { Client } from "./connect-agent";
import {
  CONNECT_NOTES,
  HOOK_NOTES,
  PLAN_NOTES,
  PRICE_NOTES,
  UNDO_NOTES,
  UPDATE_NOTES,
} from "./help-notes";
import { addMcpCommand } from "./mcp-command";

const HOLD_STATUSES = [
  "pending",
  "approved",
  "denied",
  "expired",
  "withdrawn",
  "resolved_at_gate",
  "closed",
  "all",
];

export function addClientCommands(program: Command, client: Client): void {
  const agentOption = (description: string): Option =>
    new Option("--agent <name>", description).choices(agentNames);

  program.commandsGroup("Connect an agent:");

  program
    .command("connect")
    .summary("connect this machine to a gate")
    .description(
      "fetch credentials, with a one-time token from the Gates page or with a code that you " +
        "type into the portal, and install the agents' hooks",
    )
    .addOption(urlOption().makeOptionMandatory(false))
    .option(
      "--token <token>",
      "the one-time token, rfx_reg_…; with none, --url shows a code, and --agent alone installs the hook again",
    )
    .addOption(
      agentOption("install the hook for this agent, or for all that are found").choices([
        "all",
        ...agentNames,
      ]),
    )
    .option("--project", "write the hook to this folder's settings, and not your own")
    .option(
      "--allow-http",
      "accept plain HTTP to another machine; with no token, for the credential that is stored",
    )
    .addOption(
      new Option("--managed", "print the settings for a fleet, and change nothing").conflicts([
        "token",
        "project",
        "allowHttp",
      ]),
    )
    .addOption(credentialsOption())
    .addHelpText("after", CONNECT_NOTES)
    .action(async (options, command: Command) => {
      const isUrlTyped = command.getOptionValueSource("url") === "cli";
      await (await import("./connect")).connect({ ...options, isUrlTyped }, client);
    });

  program
    .command("doctor")
    .summary("check an agent's hook and credential")
    .description(
      "check the hook, its timeout, the credential and the clock, as an agent started in " +
        "this folder would find them, and tell the portal what was found",
    )
    .addOption(agentOption("check only this agent"))
    .addOption(credentialsOption())
    .option("--json", "print the result as JSON")
    .addHelpText("after", "\nExit status: 0 all is well, 1 something is wrong, 2 could not check.")
    .action(async (options) => (await import("./doctor")).doctor(options));

  program
    .command("update")
    .summary("fetch the portal's client")
    .description("replace the installed client with the portal's, and bring its hooks up to date")
    .addOption(credentialsOption())
    .addHelpText("after", UPDATE_NOTES)
    .addHelpText("after", "\nExit status: 0 it is up to date, 2 it could not be updated.")
    .action(async (options) => (await import("./update")).update(options, client));

  // What `update` has the new client do.
  program
    .command("refresh-hooks", { hidden: true })
    .action(async () => (await import("./update-hooks")).refreshHooks());

  program
    .command("disconnect")
    .summary("reverse connect")
    .description("revoke an agent's credential, which the portal logs, and remove its hook")
    .addOption(agentOption("disconnect only this agent"))
    .option("--force", "remove it here even if the portal cannot be told")
    .addOption(credentialsOption())
    .action(async (options) => (await import("./disconnect")).disconnect(options));

  program
    .command("hook")
    .summary("govern one tool call; the agent runs this")
    .description("govern one tool call, which an agent sends as JSON on standard input")
    .addArgument(new Argument("<agent>", "the agent that calls").choices(agentNames))
    .addOption(credentialsOption())
    .option("--after", "the call is over: only report its result, even if the input is damaged")
    .addHelpText("after", HOOK_NOTES)
    .addHelpText("after", "\nExit status: 0 it may run, 2 it must not. After a call, always 0.")
    .action(async (agent, { credentials, after }) => {
      if (after) {
        return (await import("@/lib/agent/hook/report-result")).runAfterHook(agent, credentials);
      }
      return (await import("@/lib/agent/hook/run-hook")).runHook(agent, credentials, client.file);
    });

  // What a hook leaves behind, to be run if it is killed.
  program
    .command("withdraw-hold", { hidden: true })
    .addArgument(new Argument("<agent>").choices(agentNames))
    .argument("<id>")
    .addOption(credentialsOption())
    .action(async (agent, id, { credentials }) =>
      (await import("@/lib/agent/hook/hold-keeper")).withdrawKeptHold(id, agent, credentials),
    );

  // What a hook starts to deliver the journal, so that its agent need not wait.
  program
    .command("deliver-journal", { hidden: true })
    .addArgument(new Argument("<agent>").choices(agentNames))
    .addOption(credentialsOption())
    .action(async (agent, { credentials }) => {
      const { findAccess } = await import("@/lib/agent/hook/find-access");
      const { runCourier } = await import("@/lib/agent/journal/courier");
      await runCourier(findAccess(credentials, agent).options);
    });

  program
    .command("undo")
    .summary("put back unsaved work that an action destroyed")
    .description(
      "put back a copy of unsaved work for the project that holds this folder, after saving " +
        "what it replaces",
    )
    .argument("[id]", "which copy (default: the latest)")
    .option("--list", "list the copies, or with an id what is in that one, and change nothing")
    .addHelpText("after", UNDO_NOTES)
    .addHelpText("after", "\nExit status: 0 done, 1 there is no copy, 2 it could not be put back.")
    .action(async (id, options) => (await import("./undo")).undo(id, options));

  program.commandsGroup("Ask before acting:");

  program
    .command("price")
    .summary("say how a command would be judged")
    .description(
      "say whether the default policy would allow, hold or deny a shell command, and why; it " +
        "runs nothing and needs no portal",
    )
    .argument("[command]", "the command, in quotes")
    .addOption(
      new Option("--environment <name>", "where it would run (default: production)").choices(
        environments,
      ),
    )
    .option("--workstation", "as on a workstation gate, with the project that holds this folder")
    .option("--json", "print the answer as JSON")
    .option(
      "--jsonl",
      'read lines of {"command": …} from standard input, and write a line for each',
    )
    .option("--calls <file...>", "replay recorded tool calls, and list those that would be stopped")
    .option("--recorded-project <folder>", "with --calls: the project's folder in the recording")
    .addOption(agentOption("with --calls: the agent that made them (default: claude-code)"))
    .addHelpText("after", PRICE_NOTES)
    .addHelpText("after", "\nExit status: 0 whatever the answer is, 2 the input could not be read.")
    .action(async (command, options) => (await import("./price")).price(command, options));

  program
    .command("exec")
    .description("run a command once Holdpoint allows it")
    .argument(
      "<command...>",
      "after --: a program and its arguments, or one line for the shell in quotes",
    )
    .option("--hold <why>", "always ask a person")
    .option(
      "--wait <seconds>",
      "how long to wait for a person (default: HOLDPOINT_MAX_WAIT, or 900)",
      seconds,
    )
    .addOption(
      new Option(
        "--environment <name>",
        "where it runs (default: the gate's, or production)",
      ).choices(environments),
    )
    .addOption(credentialsOption())
    .passThroughOptions()
    .addHelpText(
      "after",
      "\nIt uses the credential that connect stored, or HOLDPOINT_URL and HOLDPOINT_TOKEN.\n" +
        "Exit status: the command's own, or 77 denied, 75 no approval to use, 69 unreachable, " +
        "2 could not ask.",
    )
    .action(async (words, options) => (await import("./exec")).execCommand(words, options));

  addMcpCommand(program, client);

  program
    .command("send-hold")
    .summary("ask a person, and print the outcome")
    .description(
      "ask a person to approve a command, wait, and print the outcome; the command is never run",
    )
    .argument("[command]", "the command to approve, in quotes and after --")
    .option("--sample", "ask about a made-up command, to try the portal")
    .addOption(new Option("--verb <verb>", "what it does (default: execute)").choices(verbs))
    .option("--environment <name>", "where it would run (default: the gate's, or production)")
    .option("--system <name>", "the system that it acts through", "shell")
    .option("--target <text>", "what it acts on")
    .addOption(
      new Option("--reversibility <value>", "whether it can be undone").choices([
        "reversible",
        "recoverable",
        "irreversible",
      ]),
    )
    .option("--reason <text>", "why it needs a person")
    .option("--wait <seconds>", "how long to wait, which is also the hold's deadline", seconds, 900)
    .option("--json", "print the outcome as JSON")
    .addOption(credentialsOption())
    .addHelpText(
      "after",
      "\nIt uses the gate's secrets that connect stored, or HOLDPOINT_URL, HOLDPOINT_TOKEN " +
        "and HOLDPOINT_EVIDENCE_SIGNING_KEY.\n" +
        "Exit status: 0 approved, 77 denied, 75 no approval to use, 69 unreachable, 2 could " +
        "not ask.",
    )
    .action(async (command, options) => (await import("./send-hold")).sendHold(command, options));

  program
    .command("plan")
    .summary("screen a task, and simulate a plan for it")
    .description(
      "screen a task, and have the portal's model simulate a plan for it; nothing is run",
    )
    .argument("<task...>", "its words, or - to read it from standard input")
    .option("--session <id>", "the agent session whose allowed actions may back the plan's claims")
    .option(
      "--wait <seconds>",
      "if it needs review, how long to wait for a person (default: no wait)",
      seconds,
    )
    .addOption(urlOption().makeOptionMandatory(false))
    .addOption(credentialsOption())
    .option("--json", "print the result as JSON")
    .addHelpText("after", PLAN_NOTES)
    .addHelpText(
      "after",
      "\nIt uses HOLDPOINT_API_TOKEN if that is set, and otherwise this machine's " +
        "credential.\n" +
        "Exit status: 0 ready or approved, 77 blocked or denied, 75 not approved yet, 69 " +
        "unreachable, 2 could not ask.",
    )
    .action(async (words, options) => (await import("./plan")).planTask(words.join(" "), options));

  const holds = program
    .command("holds")
    .helpGroup("Review:")
    .summary("list, show, approve or deny holds")
    .description("review holds at a terminal, with the API token in HOLDPOINT_API_TOKEN");
  const holdsCommand = (name: string, description: string): Command =>
    holds
      .command(name)
      .description(description)
      .addOption(urlOption())
      .option("--json", "print the result as JSON");
  holdsCommand("list", "list holds, the soonest deadline first")
    .addOption(
      new Option("--status <status>", "which ones").choices(HOLD_STATUSES).default("pending"),
    )
    .option("--search <text>", "only those that mention this")
    .option("--limit <count>", "how many", wholeNumber(1000), 50)
    .action(async (options) => (await import("./holds")).listHolds(options));
  holdsCommand("show", "show what a hold would do")
    .argument("<id>", "its id, or its link")
    .action(async (id, options) => (await import("./holds")).showHold(id, options));
  for (const decision of ["approve", "deny"] as const) {
    const command = holdsCommand(
      decision,
      decision === "approve"
        ? "approve a hold, where an approval rule lets an API token do so"
        : "deny a hold",
    )
      .argument("<id>", "its id, or its link")
      .requiredOption("--reason <text>", "why; it goes into the log")
      .addOption(
        new Option("--yes", "do not ask for confirmation at a terminal").hideHelp(
          decision === "deny",
        ),
      )
      .addHelpText("after", "\nExit status: 0 recorded, 1 nothing was decided, 2 could not ask.")
      .action(async (id, options) => (await import("./holds")).decideHold(decision, id, options));
    if (decision === "deny") continue;
    command.option(
      "--grant <minutes>",
      `also allow the same for this long, at most ${limits.grantMinutes}`,
      wholeNumber(limits.grantMinutes),
    );
  }
}
