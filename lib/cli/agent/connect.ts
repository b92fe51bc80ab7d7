import { dirname } from "node:path";
import { credentialsPath, portalOrigin, readCredentials } from "@/lib/agent/hook/credentials-file";
import { exchangeToken } from "@/lib/agent/hook/exchange-token";
import { agentNamed, type AgentName } from "@/lib/core/agents/registry";
import { OperatorError } from "@/lib/core/base/errors";
import {
  createPrivateFile,
  makePrivateFolder,
  readIfThere,
  replacePrivateFile,
} from "@/lib/core/system/private-files";
import { print } from "../terminal";
import { type Client, installClient } from "./connect-agent";
import { connectAgents } from "./connect-agents";
import { type ConnectOptions, oneTimeToken } from "./connect-credentials";
import { printManagedSettings } from "./connect-managed";

interface Options extends ConnectOptions {
  agent?: AgentName | "all";
  managed?: boolean;
}

export async function connect({ agent, ...options }: Options, client: Client): Promise<void> {
  if (options.managed) {
    if (!agent || agent === "all") {
      throw new OperatorError("--managed needs --agent, with one name.");
    }
    return printManagedSettings(agentNamed(agent), options.url);
  }
  if (agent) return connectAgents(agent, options, client);
  if (options.token === undefined) {
    if (options.allowHttp && !options.isUrlTyped) return allowHttpFor(options.credentials);
    if (options.url) return connectAgents("all", options, client);
    throw new OperatorError(
      "Give --url, the portal's address, to connect by a code, or run the line from its Gates page.",
    );
  }
  if (options.project) throw new OperatorError("--project needs --agent.");
  const url = portalOrigin(options.url ?? "", "--url");
  const token = oneTimeToken(options.token);
  // The token works once, so there must be somewhere to keep its secrets before it is spent.
  const path = credentialsPath(options.credentials);
  await makePrivateFolder(dirname(path), "The folder");
  const previous = await readIfThere(path);
  const credentials = await exchangeToken(url, token, options);

  const backup = `${path}.${Date.now()}.old`;
  if (previous !== null) await createPrivateFile(backup, previous);
  await replacePrivateFile(path, `${JSON.stringify(credentials, null, 2)}\n`);
  const kept = credentials.gate_token ? "secrets are" : "agent credential is";
  print(
    `Connected to the gate “${credentials.gate.name}”. ` +
      `Its ${kept} in ${path}, which only you can read.`,
  );
  if (previous !== null) print(`What that file held before is in ${backup}.`);
  if (client.isRunning) {
    print(`The command is now ${await installClient(client)}: try its exec --help.`);
  }
}

async function allowHttpFor(given: string | undefined): Promise<void> {
  const path = credentialsPath(given);
  const stored = readCredentials(path);
  if (!stored) {
    throw new OperatorError(`There is no credential in ${path}: give --agent, or --token.`);
  }
  await replacePrivateFile(path, `${JSON.stringify({ ...stored, allow_http: true }, null, 2)}\n`);
  print(`The credential in ${path} may now be used over plain HTTP, with ${stored.core_url}.`);
}
