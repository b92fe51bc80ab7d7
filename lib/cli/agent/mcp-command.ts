import type { Command } from "commander";
import { credentialsOption, seconds } from "../program";
import type { Client } from "./connect-agent";

const NOTES = `
An MCP client runs this in place of the server, and speaks to it over stdio:
  holdpoint mcp -- npx -y @modelcontextprotocol/server-filesystem /srv/docs
  holdpoint mcp --url https://mcp.example.com/mcp --header Authorization=ACME_AUTH

--header reads the header's whole value from that variable, or from the file
named by the same variable with _FILE added. There is no OAuth sign-in.

It uses the credential that connect stored, or HOLDPOINT_URL and HOLDPOINT_TOKEN.
The server gets no HOLDPOINT_ or REEFLEX_ variable.

A message over stdio may have 64 MiB. A batch is split, and its members are
answered one by one. A tool call with no id is dropped. One that asks for a task
is refused with an error, since it can have no result.

Exit status: the server's own, or 2 if it could not be started.`;

export function addMcpCommand(program: Command, client: Client): void {
  program
    .command("mcp")
    .summary("put the gate before an MCP server")
    .description("relay an MCP server to a client, and govern its tool calls")
    .argument("[command...]", "after --: the server's program and its arguments")
    .option("--url <server>", "the address of a server that speaks Streamable HTTP")
    .option(
      "--header <name=variable>",
      "with --url: send a header; may be repeated",
      (header, earlier: string[] = []) => [...earlier, header],
    )
    .option("--name <name>", "what the portal calls the server (default: from its command or host)")
    .option(
      "--wait <seconds>",
      "how long to wait for a person (default: HOLDPOINT_MAX_WAIT, or 900)",
      seconds,
    )
    .option("--answer-within <seconds>", 'when a held call is told to "call again"', seconds, 45)
    .addOption(credentialsOption())
    .passThroughOptions()
    .addHelpText("after", NOTES)
    .action(async (words, options) => (await import("./mcp")).mcp(words, options, client));
}
