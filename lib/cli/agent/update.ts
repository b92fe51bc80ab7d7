// `update` runs in the old client, and `refreshHooks` in the new one, which alone knows its lines.
import { spawnSync, type SpawnSyncReturns } from "node:child_process";
import { existsSync } from "node:fs";
import { chmod, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { findConnections } from "@/lib/agent/coverage/connections";
import { memoryFile, readMemory } from "@/lib/agent/coverage/memory";
import { clientAt } from "@/lib/agent/coverage/survey-machine";
import { examineHook } from "@/lib/agent/hook/examine-hook";
import { findAccess } from "@/lib/agent/hook/find-access";
import { CLIENT_NAME } from "@/lib/agent/hook/hook-command";
import { membersOf } from "@/lib/agent/sdk/json";
import { requestJson, requestText, type Send, strangeReply } from "@/lib/agent/sdk/request";
import { configFolder, realPath } from "@/lib/agent/sdk/surroundings";
import { agents } from "@/lib/core/agents/registry";
import { messageOf, OperatorError } from "@/lib/core/base/errors";
import { buildWords, clientBuildOf, compareVersions } from "@/lib/core/protocol/client-build";
import { makePrivateFolder, replacePrivateFile } from "@/lib/core/system/private-files";
import { COULD_NOT_RUN } from "../program";
import { print, printError } from "../terminal";
import { type Client, installedClient } from "./connect-agent";

const SECONDS = { facts: 15, download: 120, start: 60 };

interface Portal {
  url: string;
  send?: Send;
}

interface Served {
  sha256: string;
  packageUrl: string;
}

export async function update(options: { credentials?: string }, running: Client): Promise<void> {
  const portal = portalOf(options.credentials);
  const served = await readServed(portal);
  const installed = installedClient();
  const advice = adviceOnOtherClients(running, portal, served);
  if (!existsSync(installed)) {
    throw new OperatorError(
      [`There is no client at ${installed} to update, so nothing changed.`, ...advice].join(" "),
    );
  }
  if (clientAt(installed)?.build === served.sha256) {
    print(`${installed} is already the portal's client.`);
  } else {
    await replaceClient(installed, portal, served).catch((error: unknown) => {
      throw new OperatorError(`${messageOf(error)} The client was left as it is.`);
    });
  }
  const refresh = [installed, "refresh-hooks"];
  if (spawnSync(process.execPath, refresh, { stdio: "inherit" }).status !== 0) {
    printError("Not every hook was brought up to date. Mend the cause, and run update again.");
    process.exitCode = COULD_NOT_RUN;
  }
  advice.forEach(print);
}

/** The portal that the agents here are connected to, and never one that a variable names. */
function portalOf(named: string | undefined): Portal {
  const remembered = readMemory(memoryFile())?.connections ?? {};
  const stored = findConnections(configFolder(), remembered, []).filter((one) => one.credentials);
  const urls = [...new Set(stored.map(({ url }) => url))];
  if (!named && urls.length > 1) {
    throw new OperatorError(
      `The agents here share one client, and are connected to ${urls.join(" and ")}. ` +
        "Give --credentials the file of one whose portal's client they should all run.",
    );
  }
  const { options, stored: file } = findAccess(named ?? stored[0]?.path);
  return { url: file?.credentials.url ?? options.url, send: options.send };
}

async function readServed({ url, send }: Portal): Promise<Served> {
  const facts = await requestJson(`${url}/api/v1/client`, { send, seconds: SECONDS.facts });
  const { sha256, package: packed } = membersOf(facts);
  if (typeof sha256 !== "string") throw strangeReply(url);
  return { sha256, packageUrl: String(membersOf(packed).url) };
}

async function replaceClient(installed: string, portal: Portal, served: Served): Promise<void> {
  const address = downloadOf(portal);
  const code = await requestText(address, { send: portal.send, seconds: SECONDS.download });
  const fresh = clientBuildOf(code);
  if (fresh.build !== served.sha256) {
    throw new OperatorError(`${address} does not have the SHA-256 that the portal gives for it.`);
  }
  const old = clientAt(installed);
  if (old && compareVersions(old.version, fresh.version) > 0) {
    print(`${installed} is ${old.version}, newer than the portal's ${fresh.version}, and stays.`);
    return;
  }
  const target = realPath(installed);
  await makePrivateFolder(dirname(target), "The folder");
  const folder = await mkdtemp(join(dirname(target), "update-"));
  try {
    const draft = join(folder, CLIENT_NAME);
    await replacePrivateFile(draft, code);
    await chmod(draft, 0o700);
    requireStart(draft, fresh.version);
    await rename(draft, target);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
  print(`Updated ${installed}${old ? ` from ${buildWords(old)}` : ""} to ${buildWords(fresh)}.`);
}

/** The hook loads other modules than a command does, so it must show that it can refuse. */
function requireStart(file: string, version: string): void {
  const run = (...words: string[]): SpawnSyncReturns<string> =>
    spawnSync(process.execPath, [file, ...words], {
      input: "",
      encoding: "utf8",
      timeout: SECONDS.start * 1000,
    });
  const command = run("--version");
  const hook = run("hook");
  const answers = command.status === 0 && command.stdout.includes(version);
  if (answers && hook.status === 2 && /^Holdpoint/m.test(hook.stderr)) return;
  const cause = /^\w*Error.*/m.exec(command.stderr + hook.stderr)?.[0] ?? "no sign of life";
  throw new OperatorError(
    `The portal's client does not start on Node ${process.version}: ${cause}.`,
  );
}

function downloadOf({ url }: Portal): string {
  return `${url}/api/v1/client/${CLIENT_NAME}`;
}

/** For those that are not this user's to replace, or that npm would put back. */
function adviceOnOtherClients(running: Client, portal: Portal, served: Served): string[] {
  const isOld = (file: string): boolean =>
    realPath(file) !== realPath(installedClient()) && clientAt(file)?.build !== served.sha256;
  const advice = agents.flatMap((agent) => {
    const { client, files } = examineHook(agent);
    const isManaged = files.some((file) => agent.settings.managedFiles.includes(file));
    if (!client || !isManaged || !isOld(client)) return [];
    return (
      `${agent.title}'s hook is managed. Its owner must put ${downloadOf(portal)} at ${client}, ` +
      `and merge what its connect --agent ${agent.name} --managed prints.`
    );
  });
  if (realPath(running.file).includes("/node_modules/") && isOld(running.file)) {
    advice.push(
      `This command is from the npm package. For that, run npm install ${served.packageUrl}`,
    );
  }
  return advice;
}
