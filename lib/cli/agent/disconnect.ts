import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { forgetConnection } from "@/lib/agent/coverage/report-machine";
import { approvedFolder } from "@/lib/agent/hook/approved-call";
import { awaitedFolder } from "@/lib/agent/hook/awaited-call";
import { conversationsFolder } from "@/lib/agent/hook/conversation";
import { deferredFolder } from "@/lib/agent/hook/deferred-call";
import {
  type Credentials,
  credentialsPath,
  readCredentials,
} from "@/lib/agent/hook/credentials-file";
import { isConnected } from "@/lib/agent/hook/examine-hook";
import { revokeCredential } from "@/lib/agent/hook/exchange-token";
import { projectFilesOf, userFileOf } from "@/lib/agent/hook/find-hook";
import { CLIENT_NAME, readHookCommand } from "@/lib/agent/hook/hook-command";
import { changeHookFile } from "@/lib/agent/hook/hook-file";
import { machine } from "@/lib/agent/hook/machine";
import { changeSettingsFile } from "@/lib/agent/hook/settings-file";
import { shellsFolder } from "@/lib/agent/hook/shell-folders";
import { deliverLast } from "@/lib/agent/journal/examine";
import { allNotesFolder } from "@/lib/agent/journal/folders";
import { PortalError } from "@/lib/agent/sdk/request";
import { configFolder } from "@/lib/agent/sdk/surroundings";
import { hasCopies, storeFolder } from "@/lib/agent/undo/store";
import { type Agent, agentNamed, type AgentName, agents } from "@/lib/core/agents/registry";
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
  for (const agent of options.agent ? [agentNamed(options.agent)] : [...agents, undefined]) {
    if (await disconnectOne(agent, options)) wasConnected = true;
  }
  if (!agents.some(isConnected)) {
    const client = join(configFolder(), CLIENT_NAME);
    for (const path of [
      client,
      shellsFolder(),
      approvedFolder(),
      awaitedFolder(),
      deferredFolder(),
      conversationsFolder(),
      allNotesFolder(),
    ]) {
      await rm(path, { force: true, recursive: true });
    }
    // They may be all that is left of someone's work.
    if (hasCopies()) print(`Copies of unsaved work stay in ${storeFolder()} until you delete it.`);
  }
  if (!wasConnected) print("Nothing is connected here.");
}

/** With no agent, it is for the credential that `connect` stores without `--agent`. */
async function disconnectOne(agent: Agent | undefined, options: Options): Promise<boolean> {
  const named = options.credentials ?? (agent && credentialsOfUserHook(agent));
  const path = credentialsPath(named, agent?.name);
  let credentials: Credentials | null = null;
  try {
    credentials = readCredentials(path);
  } catch (error) {
    stopUnlessForced(error, options);
  }
  // A gate's machine is no agent, and its secrets are not ours to throw away.
  if (credentials?.gate_token) return false;
  const files = agent ? filesWithHook(agent, credentials) : [];
  const undelivered = credentials && (await deliverLast(credentials, path));
  // The portal is told first, so that no agent stops being governed unrecorded.
  if (credentials) await revoke(credentials, agent, options);
  if (undelivered) printError(`Warning: ${undelivered}`);
  if (agent) await removeHook(agent, files, credentials);
  const isStored = credentials !== null || (dirname(path) === configFolder() && existsSync(path));
  if (isStored) {
    await rm(path);
    print(`Removed ${path}.`);
  }
  await forgetConnection(path);
  return isStored || files.length > 0;
}

/** A project's settings may be anyone's, so only the user's own say where the credential is. */
function credentialsOfUserHook(agent: Agent): string | undefined {
  const [hook] = agent.settings.hooksIn(machine.read(userFileOf(agent)));
  return hook && readHookCommand(hook.command).credentials;
}

function filesWithHook(agent: Agent, credentials: Credentials | null): string[] {
  const recorded = credentials?.settings_files ?? [];
  const paths = new Set([userFileOf(agent), ...projectFilesOf(agent), ...recorded]);
  return [...paths].filter((path) => agent.settings.hooksIn(machine.read(path)).length > 0);
}

async function revoke(
  credentials: Credentials,
  agent: Agent | undefined,
  options: Options,
): Promise<void> {
  const name = agent ? `${agent.title}'s credential` : "The credential";
  try {
    await revokeCredential(credentials);
    const gate = credentials.gate.name;
    print(`${name} for the gate “${gate}” is revoked, and the portal has logged that.`);
  } catch (error) {
    const isRefused = error instanceof PortalError && error.status === 401;
    if (isRefused) print(`${name} no longer worked. ${error.message}`);
    else stopUnlessForced(error, options);
  }
}

async function removeHook(
  agent: Agent,
  files: string[],
  credentials: Credentials | null,
): Promise<void> {
  const { settings } = agent;
  for (const file of files) {
    const change = await changeHookFile(agent, file, settings.uninstall);
    if (change.isChanged) print(`Removed the hook from ${file}.`);
    if (change.trustFile) print(`Removed the trust in it from ${change.trustFile}.`);
    if (change.trustFailure) printError(`Warning: the trust in it stays. ${change.trustFailure}`);
  }
  if (!settings.extraSetting) return;
  for (const file of credentials?.skill_shell_files ?? []) {
    await changeSettingsFile(file, settings.extraSetting.remove);
  }
}

function stopUnlessForced(error: unknown, { force }: Options): void {
  if (!force) {
    throw new OperatorError(
      `${messageOf(error)} It stays connected, since disconnecting must be logged. ` +
        "With --force it is removed here all the same.",
    );
  }
  printError(
    "Warning: the portal was not told, so disconnect this agent on its gate's page too. " +
      messageOf(error),
  );
}
