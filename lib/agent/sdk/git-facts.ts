// Git's files are read directly, since starting git would cost more than the decision.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

/** Codex's sandbox leaves an empty `.git` in folders such as /tmp, which makes them no project. */
export function isRepository(folder: string): boolean {
  const path = join(folder, ".git");
  if (!existsSync(path)) return false;
  return (
    statSync(path).isFile() || ["HEAD", "objects"].some((name) => existsSync(join(path, name)))
  );
}

export function repositoryOf(folder: string): string | null {
  if (isRepository(folder)) return folder;
  return dirname(folder) === folder ? null : repositoryOf(dirname(folder));
}

/** A work tree's own files of git's, and those that it shares with the others. */
export function gitFolders(repository: string): { own: string; common: string } {
  // In a linked work tree, .git is a file that names the real folder.
  const own = resolve(
    repository,
    /^gitdir: (.+)/.exec(textIn(join(repository, ".git")))?.[1] ?? ".git",
  );
  return { own, common: resolve(own, textIn(join(own, "commondir")).trim()) };
}

export function gitFacts(repository: string): { repository: string; branch?: string } {
  const { own, common } = gitFolders(repository);
  const remote = /^\[remote "origin"\][^[]*?^\s*url\s*=\s*(\S+)/m.exec(
    textIn(join(common, "config")),
  )?.[1];
  // A remote's address may carry a token.
  return {
    repository: remote?.replace(/\/\/.*@/, "//").replace(/\?.*/, "") ?? repository,
    branch: /^ref: refs\/heads\/(.+)/.exec(textIn(join(own, "HEAD")))?.[1],
  };
}

export function textIn(file: string): string {
  try {
    // Asking first is far cheaper than an exception.
    return statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, "utf8") : "";
  } catch {
    return "";
  }
}
