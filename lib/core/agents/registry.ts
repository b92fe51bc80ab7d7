import type { AgentAdapter, ConnectChoice, Fields, Machine } from "./adapter";
import { claudeCode } from "./claude-code";
import { codex } from "./codex";
import { copilot } from "./copilot";
import { cursor } from "./cursor";
import { gemini } from "./gemini";
import { openCode } from "./opencode";
import { openHands } from "./openhands";

/**
 * Add a new agent at the end. Where no agent is named, as for the credential that `exec` uses or a
 * tool in a `toolMap`, the first that fits is taken.
 */
const REGISTRY = [openHands, claudeCode, gemini, cursor, copilot, openCode, codex] as const;

export type AgentName = (typeof REGISTRY)[number]["name"];
export type Agent = AgentAdapter<AgentName>;

export const agents: readonly Agent[] = REGISTRY;
export const agentNames: AgentName[] = agents.map(({ name }) => name);

export function findAgent(name: string | undefined): Agent | undefined {
  return agents.find((agent) => agent.name === name);
}

export function agentNamed(name: AgentName): Agent {
  return findAgent(name) as Agent;
}

/** The other agent that has run the hook in this one's settings, if the event is another's. */
export function guestOf(host: Agent, event: Fields, machine: Machine): Agent | undefined {
  return agents.find(
    ({ hook: { guest } }) => guest?.of === host.name && guest.isCaller(event, machine),
  );
}

/** In the order in which people are shown them. */
export function agentsByTitle(): Agent[] {
  return agents.toSorted((one, other) => one.title.localeCompare(other.title, "en"));
}

export function connectChoices(): (ConnectChoice & { agent: Agent })[] {
  return agentsByTitle().flatMap((agent) => agent.choices.map((choice) => ({ ...choice, agent })));
}

/** The name of the agent's program that this path runs, if the path does not end in that name. */
export function agentProgramAt(path: string): string | undefined {
  return agents.find(({ program }) => program.file?.test(`/${path}`))?.program.names[0];
}

/** Whether a word among another program's arguments is taken for the start of an agent. */
export function isWrappedAgent(word: string): boolean {
  return agents.some(({ program }) => program.wrappedAs === word);
}
