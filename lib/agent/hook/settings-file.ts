import { spawnSync } from "node:child_process";
import { chmod, rm, stat } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { realPath } from "@/lib/agent/sdk/surroundings";
import type { SettingsFile } from "@/lib/core/agents/adapter";
import { makePrivateFolder, replacePrivateFile } from "@/lib/core/system/private-files";
import { machine } from "./machine";

/** Keeps the file's mode, and a link to it. Returns whether anything changed. */
export async function changeSettingsFile(
  path: string,
  change: (file: SettingsFile) => string,
): Promise<boolean> {
  const real = realPath(path);
  const file = machine.read(path);
  const text = change(file);
  if (text === file.text) return false;
  // An empty file in a project would still hide the user's own from an agent that reads only one.
  const isEmpty = ["", "{}"].includes(text.trim());
  const isLink = basename(real) !== basename(path) || realPath(dirname(path)) !== dirname(real);
  if (isEmpty && !isLink) {
    await rm(real);
    return true;
  }
  await makePrivateFolder(dirname(real), "The folder");
  const mode = await stat(real).then(
    (stats) => stats.mode & 0o777,
    () => 0o644,
  );
  await replacePrivateFile(real, text);
  await chmod(real, mode);
  return true;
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
  if (git("ls-files", "--error-unmatch") === 0) return "tracked";
  return git("check-ignore", "--quiet") === 1 ? "untracked" : "outside";
}
