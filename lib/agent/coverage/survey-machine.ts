// One look at every agent on this machine.
import { readFileSync } from "node:fs";
import { agentsFound } from "@/lib/agent/hook/find-agents";
import { agentNamed, type AgentName } from "@/lib/core/agents/registry";
import { type ClientBuild, clientBuildOf } from "@/lib/core/protocol/client-build";
import { isLost } from "@/lib/core/protocol/survey-limits";
import { pause } from "@/lib/core/system/pause";
import { type Connected, currentUser } from "./connections";
import { type Judgement, judgeHook, look, NO_PROJECT, Watch } from "./judge-hook";
import { stampOf } from "./memory";

/** An editor may save a file by moving it aside first, or in several writes. */
const SECOND_LOOK_MS = 100;

export interface Surveyed {
  connected: Connected;
  judgement: Judgement;
  client: ClientBuild | null;
}

export interface Survey {
  agents: Surveyed[];
  /** Installed, with neither a credential nor a hook. */
  unhooked: AgentName[];
  installed: AgentName[];
  watch: Watch;
}

/** `foundBefore` count as installed too, since a hook's PATH may be shorter than a person's. */
export async function surveyMachine(
  connections: Connected[],
  foundBefore: AgentName[],
  project: string,
): Promise<Survey> {
  const watch = new Watch();
  const clients = new Map<string | undefined, ClientBuild | null>();
  const agents = connections.map((connected) => {
    const judgement = judgeHook(connected, project, watch);
    const file = judgement.client;
    if (!clients.has(file)) clients.set(file, clientAt(file));
    const { files } = agentNamed(connected.kind).protects;
    // Codex reads a project's settings only once it trusts it, so no look has sought that file.
    for (const one of files.filter((name) => name.endsWith(".toml"))) watch.projectFiles.add(one);
    return { connected, judgement, client: clients.get(file) ?? null };
  });
  await doubtLossesMidSave(agents, watch);

  const found = agentsFound().map(({ name }) => name);
  const installed = [...new Set([...foundBefore, ...found])].sort();
  const unhooked = installed.filter(
    (kind) => !connections.some((one) => one.kind === kind) && !hasOtherHook(kind, project),
  );
  return { agents, unhooked, installed, watch };
}

async function doubtLossesMidSave(agents: Surveyed[], watch: Watch): Promise<void> {
  const newlyLost = agents.filter(
    ({ connected, judgement }) => isLost(judgement.state) && !isLost(connected.state),
  );
  if (newlyLost.length === 0) return;
  await pause(SECOND_LOOK_MS, undefined);
  if (Object.entries(watch.stamps).every(([path, stamp]) => stampOf(path) === stamp)) return;
  for (const { judgement } of newlyLost) judgement.state = null;
}

/** A fleet's hook may take its credential from the environment. */
function hasOtherHook(kind: AgentName, project: string): boolean {
  const agent = agentNamed(kind);
  return [NO_PROJECT, project].some(
    (folder) => look(agent, currentUser(agent), folder, new Watch()).hooks?.length,
  );
}

export function clientAt(file: string | undefined): ClientBuild | null {
  try {
    return file ? clientBuildOf(readFileSync(file, "utf8")) : null;
  } catch {
    return null;
  }
}
