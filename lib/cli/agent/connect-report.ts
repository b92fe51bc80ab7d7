// What `connect` says that it did: step by step for one agent, and a line each for several.
import { homedir } from "node:os";
import type { Credentials } from "@/lib/agent/hook/credentials-file";
import type { Agent } from "@/lib/core/agents/registry";
import { listed } from "@/lib/core/base/numbers";
import { quoteWord } from "@/lib/core/base/shell-words";
import { print, printError } from "../terminal";
import { type Installed, installedClient } from "./connect-agent";

/** Each part is set once its step is done. */
export interface Outcome {
  agent: Agent;
  /** The credential's file. */
  path: string;
  credentials?: Credentials;
  /** Unset if the credential replaced none. */
  isReplacedRevoked?: boolean;
  installed?: Installed;
  test?: string;
  /** Why it stopped short, and what to do. */
  failure?: string;
}

const NOT_REVOKED =
  "The credential that it replaces could not be revoked: " +
  "if its gate's page still lists it, disconnect it there.";
const IN_MANAGED_SETTINGS = "The hook is in this machine's managed settings.";

export function printOne(outcome: Outcome): void {
  const { agent, path, credentials, isReplacedRevoked, installed, test, failure } = outcome;
  if (credentials) {
    const gate = credentials.gate.name;
    print(`The credential for the gate “${gate}” is in ${path}, which only you can read.`);
  }
  if (isReplacedRevoked !== undefined) {
    print(isReplacedRevoked ? "The one that it replaces is revoked." : NOT_REVOKED);
  }
  if (installed?.files.length === 0) print(IN_MANAGED_SETTINGS);
  for (const file of installed?.files ?? []) {
    print(`${file.isAdded ? "Added the hook to" : "The hook was already in"} ${file.path}.`);
  }
  for (const notice of installed?.notices ?? []) print(notice);
  for (const warning of installed?.warnings ?? []) printError(`Warning: ${warning}`);
  printCertificateAdvice([outcome], agent.title);
  if (failure) return printError(failure);
  if (test) print(test);
  printNextSteps(`a new ${agent.title} session`);
}

export function printSeveral(outcomes: Outcome[]): void {
  const width = Math.max(...outcomes.map(({ agent }) => agent.title.length));
  const row = ({ title }: Agent, text: string): string => `  ${title.padEnd(width)}  ${text}`;
  const connected = outcomes.filter(({ failure }) => !failure);
  const gateOf = ({ credentials }: Outcome): string | undefined => credentials?.gate.name;
  for (const gate of new Set(connected.map(gateOf))) {
    print(`Connected to the gate “${gate}”, each with a credential of its own:`);
    for (const { agent, installed } of connected.filter((one) => gateOf(one) === gate)) {
      const files = installed?.files.map(({ path }) => fromHome(path)) ?? [];
      const where =
        files.length > 0 ? `The hook is in ${listed(files, "and")}.` : IN_MANAGED_SETTINGS;
      print(row(agent, where));
      for (const notice of installed?.notices ?? []) print(`${" ".repeat(width + 4)}${notice}`);
    }
  }
  const sections: Record<string, (outcome: Outcome) => string[]> = {
    "Not connected:": ({ failure }) => (failure ? [failure] : []),
    "Left to do:": ({ installed, isReplacedRevoked }) => [
      ...(installed?.warnings ?? []),
      ...(isReplacedRevoked === false ? [NOT_REVOKED] : []),
    ],
  };
  for (const [heading, linesOf] of Object.entries(sections)) {
    const rows = outcomes.flatMap((one) => linesOf(one).map((line) => row(one.agent, line)));
    if (rows.length > 0) [heading, ...rows].forEach(printError);
  }
  printCertificateAdvice(outcomes, "each agent");
  if (connected.length > 0) printNextSteps("a new session of each");
}

function printCertificateAdvice(outcomes: Outcome[], who: string): void {
  const usesTls = outcomes.some(({ credentials }) => credentials?.core_url.startsWith("https:"));
  if (!usesTls || !process.env.NODE_EXTRA_CA_CERTS) return;
  print(
    "If the portal's certificate is trusted through NODE_EXTRA_CA_CERTS, " +
      `start ${who} with that set too, or every action is refused.`,
  );
}

function printNextSteps(session: string): void {
  print(`Start ${session}. The portal shows it as connected after its first tool call.`);
  print(`To check or undo this: ${quoteWord(installedClient())} doctor, or disconnect.`);
}

function fromHome(path: string): string {
  return path.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path;
}
