// Git's files are read directly, since starting git would cost more than the decision.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

export function repositoryOf(folder: string): string | null {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? null : repositoryOf(dirname(folder));
}

export function gitFacts(repository: string): { repository: string; branch?: string } {
  // In a linked work tree, .git is a file that names the real folder.
  const own = resolve(
    repository,
    /^gitdir: (.+)/.exec(textIn(join(repository, ".git")))?.[1] ?? ".git",
  );
  const remote = /^\[remote "origin"\][^[]*?^\s*url\s*=\s*(\S+)/m.exec(
    textIn(resolve(own, textIn(join(own, "commondir")).trim(), "config")),
  )?.[1];
  // A remote's address may carry a token.
  return {
    repository: remote?.replace(/\/\/.*@/, "//").replace(/\?.*/, "") ?? repository,
    branch: /^ref: refs\/heads\/(.+)/.exec(textIn(join(own, "HEAD")))?.[1],
  };
}

function textIn(file: string): string {
  try {
    // Asking first is far cheaper than an exception.
    return statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, "utf8") : "";
  } catch {
    return "";
  }
}
