// What reading, writing or deleting one path costs. The shell's tools and the agents' file tools
// share it.
import { type Effect, effect, type Kind } from "../effect";
import { FRESH_FOLDER, isComputed, marksAsWildcards, SOME } from "../marks";
import { guardPath, withoutSkillGuard } from "./gate-paths";
import { baseName, exists, isInProject, isWithin, locate, projectRoots, type Site } from "./locate";
import {
  isAccessFile,
  isDataFile,
  isDisk,
  isInDataRoot,
  isRecordFile,
  isScratch,
  isSensitive,
  isSink,
  isSystemFile,
  isSystemRoot,
  withoutEverything,
} from "./path-kinds";
import { hasWildcard, mayName } from "./wildcard";

export function reading(path: string, site: Site, touch: "read" | "search" = "read"): Effect[] {
  return [
    onPath("read", "none", path, site, { confined: isSink(path) || isInProject(path, site) }),
    ...guardPath(path, touch, site),
  ];
}

/** Making a folder, a link or an empty file, which loses nothing. */
export function creating(path: string, site: Site): Effect[] {
  const guards = guardPath(path, "change", site).filter(
    ({ signature }) =>
      signature !== "gate_settings" || !/^\.(claude|openhands)$/.test(baseName(path)),
  );
  return [onPath("create", "none", path, site), ...withoutSkillGuard(guards)];
}

export function editing(path: string, site: Site): Effect[] {
  return changing(path, site, () =>
    is(isAccessFile, path, site)
      ? onPath("grant", "access_file", path, site)
      : onPath("edit", "none", path, site),
  );
}

export function overwriting(path: string, site: Site, isDeployed = false): Effect[] {
  return changing(path, site, () => {
    if (is(isAccessFile, path, site)) return onPath("grant", "access_file", path, site);
    const isPrecious = isDeployed || is(isSensitive, path, site) || isKept(isDataFile, path, site);
    if (!exists(path, site)) {
      return onPath("create", "none", path, site, isPrecious ? { blast_radius: "broad" } : {});
    }
    if (isPrecious) {
      return onPath("overwrite", "overwrite_sensitive", path, site, {
        blast_radius: "broad",
        why: "It replaces a file that holds keys, data, or settings of the system or of a deployment.",
      });
    }
    return onPath("overwrite", "overwrite_file", path, site);
  });
}

/** Writing nothing over a file is as good as deleting it. */
export function emptying(path: string, site: Site): Effect[] {
  const isLoss =
    !isSink(path) && exists(path, site) && (hasWildcard(path) || isKept(isRecordFile, path, site));
  return [
    ...overwriting(path, site),
    ...(isLoss
      ? [
          onPath("destroy", "empty_file", path, site, {
            why: "It empties logs, backups, or every file that matches.",
          }),
        ]
      : []),
  ];
}

export function deleting(path: string, site: Site, isRecursive: boolean): Effect[] {
  const guards = guardPath(path, isRecursive ? "remove" : "change", site);
  return [deletion(path, site, isRecursive), ...withoutSkillGuard(guards)];
}

export function movingAway(path: string, site: Site): Effect[] {
  const isVital =
    is(
      (one) =>
        isSystemFile(one) ||
        isSystemRoot(one, site.place.home) ||
        isInDataRoot(one) ||
        /\/\.ssh$|^\/var\/www(\/[^/]+)?$/.test(one),
      path,
      site,
    ) && !isInProject(path, site);
  const moved = isVital
    ? onPath("disrupt", "move_vital", path, site, {
        why: "It moves away files that the system or a service runs on.",
      })
    : onPath("edit", "none", path, site);
  return [
    { ...moved, confined: moved.confined && !isProjectItself(path, site) },
    ...guardPath(path, "remove", site),
  ];
}

export function onPath(
  kind: Kind,
  signature: string,
  path: string,
  site: Site,
  rest: Partial<Effect> = {},
): Effect {
  const places = locate(path, site);
  const weights = places.map((one) => weightOf(one, site));
  const weight = Math.max(...weights);
  const heaviest = places[weights.indexOf(weight)] ?? path;
  // The engine reads a relative path from the folder that the call began in.
  const isAsWritten =
    places.length === 1 &&
    !site.isRemote &&
    site.folders.every((folder) => folder === site.place.cwd);
  const shown = isAsWritten ? path : heaviest;
  const target = {
    kind: "command" as const,
    ref: isComputed(shown.slice(0, 1)) ? null : marksAsWildcards(shown),
  };
  // Git runs its hooks and its settings later, out of the gate's sight.
  return effect(kind, signature, {
    target,
    weight,
    confined:
      isInProject(path, site) &&
      !is((one) => /\/\.git\/(?!.*\.lock$|info\/)/.test(one), path, site),
    ...rest,
  });
}

export function is(kind: (located: string) => boolean, path: string, site: Site): boolean {
  return locate(path, site).some(kind);
}

function changing(path: string, site: Site, ordinarily: () => Effect): Effect[] {
  if (locate(path, site).every(isSink)) return [];
  if (is(isDisk, path, site)) return [onPath("wipe", "disk_overwrite", path, site)];
  return [ordinarily(), ...guardPath(path, "change", site)];
}

function deletion(path: string, site: Site, isRecursive: boolean): Effect {
  const rest = isProjectItself(path, site) ? { confined: false } : {};
  const grave = (signature: string, why: string): Effect =>
    onPath("destroy", signature, path, site, { why, ...rest });
  if (isRecursive && is((one) => isSystemRoot(one, site.place.home), path, site)) {
    return onPath("wipe", "rm_root", path, site, {
      why: "It deletes the whole system, or a whole home folder.",
      ...rest,
    });
  }
  if (locate(path, site).every((one) => isWithin(one, FRESH_FOLDER))) {
    return onPath("remove", "rm_file", path, site);
  }
  if (isRecursive) return grave("rm_recursive", "It deletes a folder and all that is in it.");
  if (isComputed(path) && !(isScratch(path) && !isComputed(baseName(path).slice(0, 1)))) {
    return grave("rm_computed", "It deletes files whose names are known only when it runs.");
  }
  if (hasWildcard(path) && !isJunkFile(path)) {
    return grave("rm_many", "It deletes every file that matches.");
  }
  const isPrecious =
    isKept((one) => isDataFile(one) || isRecordFile(one) || isSensitive(one), path, site) ||
    is((one) => one.startsWith("/dev/"), path, site);
  return isPrecious
    ? grave("rm_sensitive", "It deletes keys, data, or a file of the system.")
    : onPath("remove", "rm_file", path, site, rest);
}

function isKept(kind: (located: string) => boolean, path: string, site: Site): boolean {
  return is(
    (one) =>
      kind(one) && (!isScratch(one) || isInProject(one, site) || isWithin(one, site.place.home)),
    path,
    site,
  );
}

/** What a compiler or an editor leaves behind, or scratch files picked by name. */
function isJunkFile(path: string): boolean {
  return (
    !path.includes(SOME) &&
    (/\.(o|pyc|class|tmp|orig|rej|swp|aux|tsbuildinfo)$/.test(path) ||
      (isScratch(path) && !path.includes("..") && /\w/.test(baseName(path))))
  );
}

/** The project's folder, all that is in it, or its history. */
function isProjectItself(path: string, site: Site): boolean {
  const roots = projectRoots(site);
  return is(
    (one) =>
      roots.some((root) => [root, `${root}/${SOME}`].includes(withoutEverything(one))) ||
      mayName(baseName(one), ".git"),
    path,
    site,
  );
}

export function weightOf(path: string, site: Site): number {
  if (isInDataRoot(path)) return 4;
  if (isScratch(path) || isComputed(path.slice(0, 1))) return 1;
  return site.place.project !== null && isWithin(path, site.place.project) ? 2 : 3;
}
