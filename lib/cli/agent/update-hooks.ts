// The second half of `update`. An older client starts it, so its name and options must stay.
import { type Connected, findConnections, placeOf } from "@/lib/agent/coverage/connections";
import { countHooks } from "@/lib/agent/coverage/judge-hook";
import { memoryFile, readMemory } from "@/lib/agent/coverage/memory";
import { reportAsPerson } from "@/lib/agent/coverage/report-machine";
import { readCredentials } from "@/lib/agent/hook/credentials-file";
import { machine } from "@/lib/agent/hook/machine";
import { configFolder } from "@/lib/agent/sdk/surroundings";
import { agentNamed } from "@/lib/core/agents/registry";
import { messageOf } from "@/lib/core/base/errors";
import { COULD_NOT_RUN } from "../program";
import { print, printError } from "../terminal";
import { writeHook } from "./connect-agent";

export async function refreshHooks(): Promise<void> {
  const remembered = readMemory(memoryFile())?.connections ?? {};
  const connections = findConnections(configFolder(), remembered, []);
  let changes = 0;
  for (const connected of connections) {
    for (const file of connected.files) {
      try {
        if (await refreshHook(connected, file)) changes += 1;
      } catch (error) {
        printError(messageOf(error));
        process.exitCode = COULD_NOT_RUN;
      }
    }
  }
  if (changes > 0) print("Start a new session of each agent whose hook changed.");
  else if (!process.exitCode) print("No hook needed a change.");
  await reportAsPerson("connect", connections);
}

async function refreshHook(connected: Connected, file: string): Promise<boolean> {
  const agent = agentNamed(connected.kind);
  // Each file that is written may add to the credential's record.
  const credentials = connected.credentials && readCredentials(connected.path);
  // A hook that someone removed is not put back unasked. A file that cannot be read throws below.
  if (!credentials || countHooks(agent, file) === 0) return false;
  const owner = { ...machine, ...placeOf(connected, file).user };
  const { files, notices, warnings } = await writeHook(
    agent,
    [file],
    connected.path,
    credentials,
    owner,
  );
  const isChanged = files.some(({ isAdded }) => isAdded);
  if (isChanged) print(`Brought ${agent.title}'s hook in ${file} up to date.`);
  notices.forEach(print);
  if (warnings.length > 0) throw new Error(warnings.join(" "));
  return isChanged || notices.length > 0;
}
