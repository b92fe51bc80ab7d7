// OpenHands's agent server, which is what runs in its containers, never reads the user's
// hooks.json. It reads only the one in a conversation's workspace.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { realPath } from "@/lib/agent/sdk/surroundings";
import { projectFilesOf } from "./settings-file";

const PROGRAMS = ["agent-server", "openhands-agent-server"];
/** Where OpenHands's two kinds of image keep the program. */
const IMAGE_FOLDERS = ["/usr/local/bin", "/agent-server/.venv/bin"];

export function hasAgentServer(): boolean {
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...IMAGE_FOLDERS];
  return folders.some((folder) => PROGRAMS.some((name) => existsSync(join(folder, name))));
}

/** This folder's hooks.json. Null at the root and at home, where a container's shell starts. */
export function workspaceFile(): string | null {
  const folder = process.cwd();
  const isWorkspace = folder !== dirname(folder) && folder !== realPath(homedir());
  return isWorkspace ? projectFilesOf("openhands")[0] : null;
}

/** Whom the hook in these files governs, as `doctor` says it. */
export function agentServerStanding(hookFiles: string[]): { isProblem: boolean; words: string } {
  const file = workspaceFile();
  if (file !== null && hookFiles.includes(file)) {
    const words =
      `The agent server reads the hook only where its workspace is ${process.cwd()}. ` +
      "Run connect --agent openhands --project in each other workspace.";
    return { isProblem: false, words };
  }
  const isProblem = hasAgentServer();
  const fact = isProblem
    ? "OpenHands's agent server is installed here, and is not governed"
    : "This governs the openhands command, but no agent server";
  const remedy = "Run connect --agent openhands --project in the workspace folder.";
  return { isProblem, words: `${fact}: it reads only its workspace's hooks.json. ${remedy}` };
}
