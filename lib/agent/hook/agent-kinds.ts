// What differs between the agents whose hooks we speak.
import { homedir } from "node:os";
import { join, resolve } from "node:path";

interface AgentKind {
  title: string;
  /** The keys of its hook's input. */
  eventKey: string;
  folderKey: string;
  projectVariable: string;
  /** What a hook gets when its entry names no timeout. */
  usualTimeout: number;
  /** Where its settings list the hooks that run before a tool. */
  listPath: string[];
  entryFields: Record<string, string>;
  userFile(): string;
  /** The first is the one to write to. */
  projectFiles: [string, ...string[]];
  managedFiles: string[];
}

export const agentNames = ["openhands", "claude-code"] as const;
export type AgentName = (typeof agentNames)[number];

/**
 * Both agents let an action run when its hook times out, so the wait for a person ends a minute
 * before this.
 */
export const HOOK_TIMEOUT_SECONDS = 960;

export const AGENTS: Record<AgentName, AgentKind> = {
  openhands: {
    title: "OpenHands",
    eventKey: "event_type",
    folderKey: "working_dir",
    projectVariable: "OPENHANDS_PROJECT_DIR",
    usualTimeout: 60,
    listPath: ["pre_tool_use"],
    entryFields: {},
    userFile: () => join(homedir(), ".openhands/hooks.json"),
    projectFiles: [".openhands/hooks.json"],
    managedFiles: [],
  },
  "claude-code": {
    title: "Claude Code",
    eventKey: "hook_event_name",
    folderKey: "cwd",
    projectVariable: "CLAUDE_PROJECT_DIR",
    usualTimeout: 600,
    listPath: ["hooks", "PreToolUse"],
    entryFields: { onFailure: "block" },
    userFile: () =>
      resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json"),
    projectFiles: [".claude/settings.local.json", ".claude/settings.json"],
    managedFiles: [
      "/etc/claude-code/managed-settings.json",
      "/Library/Application Support/ClaudeCode/managed-settings.json",
    ],
  },
};

export function isAgentName(name: string | undefined): name is AgentName {
  return agentNames.some((known) => known === name);
}
