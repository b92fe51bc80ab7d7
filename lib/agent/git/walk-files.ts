import { type BigIntStats, lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isRepository, repositoryOf } from "@/lib/agent/sdk/git-facts";
import { systemCode } from "@/lib/core/base/errors";

/** A file, or a link, which is never followed. */
export interface WalkedFile {
  path: string;
  /** The top of the innermost work tree that holds it. */
  repository: string | null;
  bytes: number;
  isLink: boolean;
  isExecutable: boolean;
  /** Its times and size, as git's index notes them. */
  stamp: string;
  modifiedNs: bigint;
}

export interface Walk {
  files: WalkedFile[];
  /** Time ran out, or something could not be read. */
  isPartial: boolean;
}

const SECOND_NS = 1_000_000_000n;

/** A path that does not exist adds nothing, and one inside another counts once. */
export function walkFiles(
  paths: string[],
  deadline: number,
  skips: (path: string) => boolean,
): Walk {
  const files: WalkedFile[] = [];
  let isPartial = false;
  const seen = new Set<string>();
  const pending: { path: string; repository?: string | null }[] = paths.map((path) => ({ path }));
  for (const { path, repository: known } of pending) {
    if (performance.now() > deadline) return { files, isPartial: true };
    if (seen.has(path) || skips(path)) continue;
    seen.add(path);
    try {
      const stats = lstatSync(path, { bigint: true });
      const outer = known === undefined ? repositoryOf(dirname(path)) : known;
      if (stats.isDirectory()) {
        const names = readdirSync(path);
        const repository = names.includes(".git") && isRepository(path) ? path : outer;
        for (const name of names) pending.push({ path: join(path, name), repository });
      } else if (stats.isFile() || stats.isSymbolicLink()) {
        files.push(fileOf(path, outer, stats));
      }
    } catch (error) {
      // A name that a folder listed and that cannot be found is not in UTF-8.
      const isAbsent = known === undefined && /^(ENOENT|ENOTDIR)$/.test(systemCode(error) ?? "");
      isPartial ||= !isAbsent;
    }
  }
  return { files, isPartial };
}

export function isGitFolder(path: string): boolean {
  return basename(path) === ".git";
}

function fileOf(path: string, repository: string | null, stats: BigIntStats): WalkedFile {
  const { ctimeNs, mtimeNs, size } = stats;
  const times = [ctimeNs, mtimeNs].map((time) => `${time / SECOND_NS}:${time % SECOND_NS}`);
  return {
    path,
    repository,
    bytes: Number(size),
    isLink: stats.isSymbolicLink(),
    isExecutable: stats.isFile() && (stats.mode & 0o100n) !== 0n,
    stamp: [...times, size].join(" "),
    modifiedNs: mtimeNs,
  };
}
