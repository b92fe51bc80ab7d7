import { spawnSync } from "node:child_process";
import { chmod, rm, stat } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { realPath } from "@/lib/agent/sdk/surroundings";
import { makePrivateFolder, replacePrivateFile } from "@/lib/core/system/private-files";
import { type AgentName, AGENTS } from "./agent-kinds";
import { readJsonFile } from "./json-file";

type Settings = Record<string, unknown>;

const REMEDY = "mend it, and try again. It was left as it is";

export function readAgentSettings(path: string): Settings | null {
  return readJsonFile(path, REMEDY)?.value ?? null;
}

/**
 * Keeps the file's indentation, line ends and mode, and a link to it. Returns whether anything
 * changed.
 */
export async function changeAgentSettings(
  path: string,
  change: (settings: Settings) => Settings,
): Promise<boolean> {
  const real = realPath(path);
  const { text = "", value = {} } = readJsonFile(path, REMEDY) ?? {};
  const changed = change(value);
  if (JSON.stringify(changed) === JSON.stringify(value)) return false;
  // An empty file in a project would still hide the user's own from OpenHands.
  if (
    Object.keys(changed).length === 0 &&
    basename(real) === basename(path) &&
    realPath(dirname(path)) === dirname(real)
  ) {
    return rm(real).then(() => true);
  }
  await makePrivateFolder(dirname(real), "The folder");
  const mode = await stat(real).then(
    (file) => file.mode & 0o777,
    () => 0o644,
  );
  const json = `${JSON.stringify(changed, null, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2)}\n`;
  await replacePrivateFile(real, text.includes("\r\n") ? json.replaceAll("\n", "\r\n") : json);
  await chmod(real, mode);
  return true;
}

export function projectFilesOf(agent: AgentName): [string, ...string[]] {
  return AGENTS[agent].projectFiles.map((file) => resolve(file)) as [string, ...string[]];
}

/**
 * `untracked` is inside a repository, where one `git add` would commit it. With no git, nothing is
 * in one.
 */
export function gitStandingOf(path: string): "tracked" | "untracked" | "outside" {
  const real = realPath(path);
  const git = (...words: string[]): number | null =>
    spawnSync("git", ["-c", "core.fsmonitor=false", ...words, "--", basename(real)], {
      cwd: dirname(real),
      stdio: "ignore",
    }).status;
  return git("ls-files", "--error-unmatch") === 0
    ? "tracked"
    : git("check-ignore", "--quiet") === 1
      ? "untracked"
      : "outside";
}
