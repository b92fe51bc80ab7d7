// The agents that are connected on this machine, and where each one's hook should be.
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { type Credentials, readCredentials } from "@/lib/agent/hook/credentials-file";
import type { User } from "@/lib/core/agents/adapter";
import { type Agent, agentNamed, type AgentName, agentNames } from "@/lib/core/agents/registry";
import { hashToken } from "@/lib/core/crypto/tokens";
import type { Connection } from "./memory";

const MOST_CONNECTIONS = 50;

/** An agent, and the file of its credential. */
export interface Holder {
  kind: AgentName;
  path: string;
}

export interface Connected extends Connection {
  path: string;
  /** Null if the file is gone or damaged. */
  credentials: Credentials | null;
}

/** Those that are named, those that are remembered, and those with the usual file in `folder`. */
export function findConnections(
  folder: string,
  remembered: Record<string, Connection>,
  named: Holder[],
): Connected[] {
  const holders = [
    ...named,
    ...Object.entries(remembered).map(([path, { kind }]) => ({ kind, path })),
    ...agentNames.map((kind) => ({ kind, path: join(folder, `${kind}.json`) })),
  ];
  const found: Connected[] = [];
  for (const { kind, path } of holders) {
    const one = connectionAt(kind, path, remembered[path]);
    if (one && !found.some(({ hash }) => hash === one.hash)) found.push(one);
  }
  return found.slice(0, MOST_CONNECTIONS);
}

function connectionAt(kind: AgentName, path: string, before?: Connection): Connected | null {
  const credentials = usableCredentials(path);
  if (!credentials) return before ? { ...before, path, credentials } : null;
  const hash = hashToken(credentials.agent_credential);
  const kept =
    before?.hash === hash ? before : { kind, users: before?.users ?? {}, worked: [], offIn: [] };
  const { url, settings_files: files = [] } = credentials;
  return { ...kept, url, hash, files, path, credentials };
}

function usableCredentials(path: string): Credentials | null {
  try {
    return readCredentials(path);
  } catch {
    return null;
  }
}

function movingVariables({ protects, program }: Agent): string[] {
  const own = protects.folderVariable ? [protects.folderVariable.name] : [];
  return [...own, ...(program.homeVariables ?? []), "XDG_CONFIG_HOME"];
}

export function plainUser(): User {
  return { home: homedir(), variables: {} };
}

/** What in this process says where the agent's settings lie. */
export function currentUser(agent: Agent): User {
  const given = movingVariables(agent).flatMap((name) => {
    const value = process.env[name];
    return value?.startsWith("/") ? [[name, value] as const] : [];
  });
  return { home: homedir(), variables: Object.fromEntries(given) };
}

/** How the agent must be started to read this file. `project` is null for the user's own settings. */
export function placeOf(
  { kind, users }: Connection,
  file: string,
): { user: User; project: string | null } {
  const agent = agentNamed(kind);
  const user = users[file] ?? plainUser();
  const readsIt = (one: User): boolean => resolve(agent.settings.userFile(one)) === file;
  if (readsIt(user)) return { user, project: null };
  const ending = `/${agent.settings.projectFiles[0]}`;
  if (file.endsWith(ending)) return { user, project: file.slice(0, -ending.length) || "/" };

  // A variable moved it. The file's path shows what its value was.
  const above = [dirname(file), resolve(file, "../.."), resolve(file, "../../..")];
  const candidates = above.flatMap((folder) =>
    movingVariables(agent).map((name) => ({ ...user, variables: { [name]: folder } })),
  );
  return { user: candidates.find(readsIt) ?? user, project: null };
}
