import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { statSync } from "node:fs";
import { findAccess } from "@/lib/agent/hook/find-access";
import { maxWaitSeconds } from "@/lib/agent/hook/max-wait";
import { interruption } from "@/lib/agent/hook/interruption";
import { loadSdk } from "@/lib/agent/mcp/load-sdk";
import { type ClientFacts, Relay } from "@/lib/agent/mcp/relay";
import { NAME_FORM, nameOfCommand, nameOfUrl } from "@/lib/core/agents/mcp-server-name";
import { AcceptedTools } from "@/lib/agent/mcp/tool-definitions";
import { httpServer, OWN_VARIABLE, startServer, streamPeer } from "@/lib/agent/mcp/transports";
import { Holdpoint } from "@/lib/agent/sdk/holdpoint";
import { plainUrl } from "@/lib/agent/sdk/request";
import { OperatorError } from "@/lib/core/base/errors";
import { MCP_NAMESPACE } from "@/lib/core/protocol/mcp-proxy";
import { readSecret } from "@/lib/core/system/variables";
import { printError } from "../terminal";
import type { Client } from "./connect-agent";

interface Options {
  url?: string;
  header?: string[];
  name?: string;
  wait?: number;
  answerWithin: number;
  credentials?: string;
}

export async function mcp(words: string[], options: Options, { file }: Client): Promise<never> {
  const url = serverUrl(words, options);
  const headers = Object.fromEntries((options.header ?? []).map(readHeader));
  const name = options.name ?? (url ? nameOfUrl(url) : nameOfCommand(words));
  if (name === undefined || !NAME_FORM.test(name)) {
    throw new OperatorError(
      "Give the server a --name of up to 64 letters and digits, with a single - or _ between words.",
    );
  }
  const access = findAccess(options.credentials);
  const accepted = new AcceptedTools(name);
  await accepted.prepare();
  const sdk = await loadSdk(file, access);

  const session = randomUUID();
  const settings = {
    ...access.options,
    protect: [...(access.options.protect ?? []), file],
    maxWaitSeconds: options.wait ?? maxWaitSeconds(),
    serverIsLocal: url === null,
  };
  const folder = servedFolder(words);
  const holdpoint = ({ name: clientName, root }: ClientFacts): Holdpoint => {
    const id = clientName?.replace(/[^\w.-]+/g, "-").slice(0, 64) || undefined;
    const agent = { namespace: MCP_NAMESPACE, session, id };
    return new Holdpoint({ ...settings, agent, cwd: root ?? folder });
  };
  // A setting that it refuses should stop the start, and not each call.
  holdpoint({});

  const { signal, watch } = interruption();
  const interrupted = once(signal, "abort");
  watch();
  const server = url ? httpServer(sdk, url, headers) : await startServer(sdk, words);
  const client = streamPeer(sdk, process.stdin, process.stdout);
  const relay = new Relay(sdk, client.transport, server.transport, {
    server: name,
    accepted,
    patienceMs: options.answerWithin * 1000,
    holdpoint,
    log: printError,
  });
  await relay.start();
  await Promise.race([client.ended, server.ended, interrupted]);
  const [, status] = await Promise.all([relay.gate.close(), server.stop()]);
  await Promise.all([client.flush(), relay.gate.running.close()]);
  process.exit(status);
}

/** Null for a server that is a command. */
function serverUrl(words: string[], { url, header }: Options): URL | null {
  const hasCommand = Boolean(words[0]?.trim());
  if (hasCommand === (url !== undefined)) {
    throw new OperatorError("Give either the server's command after --, or its address as --url.");
  }
  if (url === undefined) {
    if (header) throw new OperatorError("--header needs --url.");
    return null;
  }
  const address = plainUrl(url.trim());
  if (address) return address;
  throw new OperatorError(
    "--url must be the server's http or https address. Give a login with --header.",
  );
}

/** No error quotes what follows the name, in case it is the secret itself. */
function readHeader(given: string): [name: string, value: string] {
  const [, name, variable] = /^([\w-]+)=([a-z_]\w*)$/i.exec(given) ?? [];
  if (!name || !variable) {
    throw new OperatorError(
      "--header takes a name and the variable that holds its value, as in Authorization=ACME_AUTH.",
    );
  }
  if (OWN_VARIABLE.test(variable)) {
    throw new OperatorError("--header never sends one of Holdpoint's own variables to a server.");
  }
  const value = readSecret(process.env, variable)?.trim();
  if (!value) throw new OperatorError(`The variable for the header ${name} is not set.`);
  if (/^[ -~]+$/.test(value)) return [name, value];
  throw new OperatorError(`The value of the header ${name} must be one line of ASCII.`);
}

/**
 * A desktop client starts its servers in any folder. One that is given folders, as the filesystem
 * server is, works in the first. An option's value may be where its own code lies.
 */
function servedFolder(words: string[]): string | undefined {
  return words.find((word, at) => at > 0 && !words[at - 1]?.startsWith("-") && isFolder(word));
}

function isFolder(word: string): boolean {
  try {
    return /^[/.]/.test(word) && statSync(word).isDirectory();
  } catch {
    return false;
  }
}
