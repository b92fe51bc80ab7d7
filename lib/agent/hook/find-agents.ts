import { existsSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { configFolder } from "@/lib/agent/sdk/surroundings";
import { type Agent, agentsByTitle } from "@/lib/core/agents/registry";
import { userFileOf } from "./find-hook";
import { machine } from "./machine";

/**
 * The agents that seem to be installed. An editor's extension, or `npx`, puts no program on PATH, so
 * an agent's own folder counts too. Nothing that is found is run.
 */
export function agentsFound(): Agent[] {
  return agentsByTitle().filter(
    (agent) => isOnPath(agent) || hasOwnFolder(agent) || agent.settings.moreFiles?.(machine).length,
  );
}

function isOnPath({ program }: Agent): boolean {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.some((folder) => existsSync(join(folder, program.names[0])));
}

/** The hook's file may lie deeper than the folder that the agent makes when it first runs. */
function hasOwnFolder(agent: Agent): boolean {
  const shared = [
    dirname(configFolder()),
    join(machine.home, ".config"),
    machine.resolve(machine.home),
  ];
  const nearest = dirname(userFileOf(agent));
  const isBelowOwn =
    shared.includes(dirname(dirname(nearest))) && !shared.includes(dirname(nearest));
  return existsSync(isBelowOwn ? dirname(nearest) : nearest);
}
