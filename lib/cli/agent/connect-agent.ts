// What `connect` does on this machine for one agent. `connect-agents.ts` puts the steps in order.
import { chmod, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { countHooks } from "@/lib/agent/coverage/judge-hook";
import { examineAndAsk } from "@/lib/agent/hook/ask-agent";
import type { Credentials } from "@/lib/agent/hook/credentials-file";
import { examineHook } from "@/lib/agent/hook/examine-hook";
import { projectFilesOf, userFileOf } from "@/lib/agent/hook/find-hook";
import { CLIENT_NAME, newHook } from "@/lib/agent/hook/hook-command";
import { changeHookFile } from "@/lib/agent/hook/hook-file";
import { machine } from "@/lib/agent/hook/machine";
import { gitStandingOf } from "@/lib/agent/hook/settings-file";
import { configFolder, realPath } from "@/lib/agent/sdk/surroundings";
import type { Machine } from "@/lib/core/agents/adapter";
import type { Agent } from "@/lib/core/agents/registry";
import { makePrivateFolder, replacePrivateFile } from "@/lib/core/system/private-files";

/** The one-file client, which `connect` installs as the hook. */
export interface Client {
  file: string;
  version: string;
  /** It is the program that is running, and the machine may have no other. */
  isRunning: boolean;
}

export interface Installed {
  files: { path: string; isAdded: boolean }[];
  /** What else was changed, or what the user should know. */
  notices: string[];
  /** What is amiss, or left to do. */
  warnings: string[];
}

export function installedClient(): string {
  return join(configFolder(), CLIENT_NAME);
}

export async function installClient({ file }: Client): Promise<string> {
  const installed = installedClient();
  await makePrivateFolder(configFolder(), "The folder");
  await replacePrivateFile(installed, await readFile(file, "utf8"));
  await chmod(installed, 0o700);
  return installed;
}

/**
 * The files that the hook goes into. It throws whatever would stop `installHook`, and changes no
 * file. Where a fleet's settings have the hook there are none, since a second would ask twice.
 */
export async function planHook(
  agent: Agent,
  path: string,
  isForProject: boolean,
): Promise<string[]> {
  const { settings } = agent;
  if (examineHook(agent).files.some((file) => settings.managedFiles.includes(file))) return [];
  const file = isForProject ? projectFilesOf(agent)[0] : userFileOf(agent);
  const files = [...new Set([file, ...(settings.moreFiles?.(machine) ?? [])])];
  const hook = newHook(agent.name, installedClient(), path);
  for (const one of files) settings.install(machine.read(one), hook);
  for (const one of files) await makePrivateFolder(dirname(realPath(one)), "The folder");
  return files;
}

export function storeCredentials(path: string, credentials: Credentials): Promise<void> {
  return replacePrivateFile(path, `${JSON.stringify(credentials, null, 2)}\n`);
}

/** `path` is the credential's file, which also records what `disconnect` must undo. */
export async function installHook(
  agent: Agent,
  files: string[],
  path: string,
  credentials: Credentials,
): Promise<Installed> {
  // A file that has lost its hook is no longer expected to have one.
  const kept = credentials.settings_files?.filter((file) => countHooks(agent, file) !== 0);
  const written = await writeHook(agent, files, path, { ...credentials, settings_files: kept });
  const { problems } = await examineAndAsk(agent);
  return {
    files: written.files,
    notices: [...(agent.caveat ? [agent.caveat] : []), ...written.notices],
    warnings: [...gitWarnings(files, path), ...written.warnings, ...problems],
  };
}

/** `owner` has the variables with which the agent finds its settings. */
export async function writeHook(
  agent: Agent,
  files: string[],
  path: string,
  credentials: Credentials,
  owner: Machine = machine,
): Promise<Installed> {
  const { settings } = agent;
  const { extraSetting } = settings;
  const [first] = files;
  const notices: string[] = [];
  const record = { ...credentials };
  record.settings_files = [...new Set([...(credentials.settings_files ?? []), ...files])];
  if (first && extraSetting && !extraSetting.isIn(machine.read(first))) {
    record.skill_shell_files = [...new Set([...(credentials.skill_shell_files ?? []), first])];
    notices.push(extraSetting.notice);
  }
  await storeCredentials(path, record);

  const portalUrl = credentials.portal_url ?? credentials.url;
  const hook = { ...newHook(agent.name, installedClient(), path), portalUrl };
  const changed: Installed["files"] = [];
  const warnings: string[] = [];
  for (const file of files) {
    const change = await changeHookFile(agent, file, (old) => settings.install(old, hook), owner);
    changed.push({ path: file, isAdded: change.isChanged });
    if (change.trustFile) notices.push(`Marked the hook as trusted in ${change.trustFile}.`);
    if (change.trustFailure) warnings.push(`The hook is not yet trusted. ${change.trustFailure}`);
  }
  return { files: changed, notices, warnings };
}

function gitWarnings(settingsFiles: string[], credentialsFile: string): string[] {
  const warnings = settingsFiles
    .filter((file) => gitStandingOf(file) === "tracked")
    .map(
      (file) =>
        `git tracks ${file}. The hook holds no secret, but its paths are this machine's, ` +
        "so on another it would refuse every action.",
    );
  if (gitStandingOf(credentialsFile) !== "outside") {
    warnings.push(
      `${credentialsFile} is in a git repository that does not ignore it. Never commit it.`,
    );
  }
  return warnings;
}
