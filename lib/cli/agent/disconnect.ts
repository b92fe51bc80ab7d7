import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type AgentName, agentNames, AGENTS } from "@/lib/agent/hook/agent-kinds";
import { approvedFolder } from "@/lib/agent/hook/approved-call";
import {
  type Credentials,
  credentialsPath,
  readCredentials,
} from "@/lib/agent/hook/credentials-file";
import { credentialsNamedIn, examineHook } from "@/lib/agent/hook/examine-hook";
import { revokeCredential } from "@/lib/agent/hook/exchange-token";
import { CLIENT_NAME, ownHooks, withoutHook } from "@/lib/agent/hook/hook-entries";
import {
  changeAgentSettings,
  projectFilesOf,
  readAgentSettings,
} from "@/lib/agent/hook/settings-file";
import { shellsFolder } from "@/lib/agent/hook/shell-folders";
import { withoutSkillShellOff } from "@/lib/agent/hook/skill-shell";
import { PortalError } from "@/lib/agent/sdk/request";
import { configFolder } from "@/lib/agent/sdk/surroundings";
import { messageOf, OperatorError } from "@/lib/core/base/errors";
import { print, printError } from "../terminal";

interface Options {
  agent?: AgentName;
  credentials?: string;
  force?: boolean;
}

/** With no agent named it undoes every `connect`. */
export async function disconnect(options: Options): Promise<void> {
  let wasConnected = false;
  for (const agent of options.agent ? [options.agent] : [...agentNames, undefined]) {
    wasConnected = (await disconnectOne(agent, options)) || wasConnected;
  }
  if (
    !agentNames.some(
      (agent) =>
        examineHook(agent).files.length > 0 || existsSync(credentialsPath(undefined, agent)),
    )
  ) {
    const client = join(configFolder(), CLIENT_NAME);
    for (const path of [client, `${client}.cache`, shellsFolder(), approvedFolder()]) {
      await rm(path, { force: true, recursive: true });
    }
  }
  if (!wasConnected) print("Nothing is connected here.");
}

async function disconnectOne(
  agent: AgentName | undefined,
  { credentials: given, force }: Options,
): Promise<boolean> {
  // A project's settings may be anyone's, so only the user's own say where the credential is.
  const [own] = agent ? ownHooks(readAgentSettings(AGENTS[agent].userFile()) ?? {}, agent) : [];
  const path = credentialsPath(given ?? (own && credentialsNamedIn(own.hook.command)), agent);
  let credentials: Credentials | null = null;
  // The portal is told first, so that no agent stops being governed unrecorded.
  const forced = (error: unknown): void => {
    if (!force) {
      throw new OperatorError(
        `${messageOf(error)} It stays connected, since disconnecting must be logged. With --force it is removed here all the same.`,
      );
    }
    printError(
      `Warning: the portal was not told, so disconnect this agent on its gate's page too. ${messageOf(error)}`,
    );
  };
  try {
    credentials = readCredentials(path);
  } catch (error) {
    forced(error);
  }
  // A gate's machine is no agent, and its secrets are not ours to throw away.
  if (credentials?.gate_token) return false;
  const candidates = agent
    ? [
        ...new Set([
          AGENTS[agent].userFile(),
          ...projectFilesOf(agent),
          ...(credentials?.settings_files ?? []),
        ]),
      ]
    : [];
  const files = candidates.filter(
    (file) => agent && ownHooks(readAgentSettings(file) ?? {}, agent).length > 0,
  );
  if (credentials) {
    await revokeCredential(credentials).then(
      () =>
        print(
          `The credential for the gate “${credentials.gate.name}” is revoked, and the portal has logged that.`,
        ),
      (error: unknown) =>
        error instanceof PortalError && error.status === 401
          ? print(`The credential no longer worked. ${error.message}`)
          : forced(error),
    );
  }
  for (const file of files) {
    if (
      agent &&
      (await changeAgentSettings(file, (settings) => withoutHook(settings, agent, file)))
    ) {
      print(`Removed the hook from ${file}.`);
    }
  }
  for (const file of credentials?.skill_shell_files ?? []) {
    await changeAgentSettings(file, withoutSkillShellOff);
  }
  const isStored = credentials !== null || (dirname(path) === configFolder() && existsSync(path));
  if (isStored) await rm(path).then(() => print(`Removed ${path}.`));
  return isStored || files.length > 0;
}
