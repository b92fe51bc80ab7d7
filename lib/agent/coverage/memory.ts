// What this machine remembers between reports. It is read before every tool call, so this file
// imports little. It holds no token, and losing it costs one more report.
import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { repositoryOf } from "@/lib/agent/sdk/git-facts";
import { configFolder } from "@/lib/agent/sdk/surroundings";
import type { User } from "@/lib/core/agents/adapter";
import type { AgentName } from "@/lib/core/agents/registry";
import type { HookState } from "@/lib/core/protocol/coverage";

export const DAY_MS = 24 * 3600 * 1000;

/** An agent that was connected here. It is remembered even if its credential's file is deleted. */
export interface Connection {
  kind: AgentName;
  url: string;
  /** The SHA-256 of its credential. */
  hash: string;
  /** The settings files that `connect` gave its hook. */
  files: string[];
  /** By file: the home and variables that lead the agent to it. Another's hook may lack them. */
  users: Record<string, User>;
  /** Those of its files whose hook has been seen to work. */
  worked: string[];
  /** The projects whose own settings switch its hook off. */
  offIn: string[];
  /** As it was last judged. */
  state?: HookState;
}

export interface Memory {
  v: 1;
  /** By the path of each one's credential. */
  connections: Record<string, Connection>;
  installed: AgentName[];
  /** Each file that the last survey rested on, and how it stood. */
  stamps: Record<string, string>;
  /** The files by which a project could switch a hook off, and how they stood in recent ones. */
  projectFiles: string[];
  projects: Record<string, string>;
  /** What the portal last took, and when. */
  said: string | null;
  saidAt: number;
  /** When to look again, though nothing has changed. */
  dueAt: number;
  failures: number;
}

/** A hook names its credential in full, and may lack the variable that moved our folder. */
export function memoryFile(credentials?: string): string {
  const beside = credentials ? dirname(credentials) : "";
  return join(basename(beside) === "holdpoint" ? beside : configFolder(), "coverage.json");
}

export function readMemory(file: string): Memory | null {
  try {
    const memory = JSON.parse(readFileSync(file, "utf8")) as Memory;
    return memory.v === 1 && memory.connections && memory.stamps ? memory : null;
  } catch {
    return null;
  }
}

/** Empty for a file that is not there. No program can set a file's ctime back. */
export function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : "";
  } catch {
    return "";
  }
}

export function projectOf(folder: string): string {
  return repositoryOf(folder) ?? folder;
}

/** Empty for a project that has none of the files. */
export function projectStampOf(project: string, files: string[]): string {
  return files.map((file) => stampOf(join(project, file))).join("");
}

export function isUpToDate(memory: Memory, project: string): boolean {
  const left = memory.dueAt - Date.now();
  // More than a day is left only if the clock was set back.
  if (!(left > 0 && left <= DAY_MS)) return false;
  return (
    Object.entries(memory.stamps).every(([path, stamp]) => stampOf(path) === stamp) &&
    ["", memory.projects[project]].includes(projectStampOf(project, memory.projectFiles))
  );
}
