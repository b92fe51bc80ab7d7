// The owners and modes of files.
import type { Effect } from "../effect";
import { isComputed } from "../marks";
import { is, onPath } from "../paths/file-effects";
import { guardPath } from "../paths/gate-paths";
import { isInProject } from "../paths/locate";
import { holdsSecrets, isInDataRoot, isSystemFile, isSystemRoot } from "../paths/path-kinds";
import type { Call } from "../shell/call";
import { has, readOptions } from "../shell/options";
import type { Family } from "./rules";

export const PERMISSIONS: Family = {
  "chmod chown chgrp chattr setfacl chflags chcon": changeAccess,
};

function changeAccess(call: Call): Effect[] {
  const { name, site } = call;
  // A mode such as `-x` looks like a flag.
  const taken = call.args.find(
    (arg) =>
      (name === "chmod" && /^-[rwxXst]+$/.test(arg)) ||
      (name === "chattr" && /^-[aiu]+$/.test(arg)),
  );
  const options = readOptions(call.args.filter((arg) => arg !== taken));
  const hasMode =
    taken === undefined &&
    !has(options, "--reference") &&
    !(name === "setfacl" && has(options, "-b -k"));
  const mode = taken ?? (hasMode ? (options.operands[0] ?? "") : "");
  const isRecursive = has(options, "-R --recursive");
  return options.operands.slice(hasMode ? 1 : 0).flatMap((path) => {
    const guards = guardPath(path, "change", site);
    const isOwn = isInProject(path, site);
    if (
      isRecursive &&
      is((one) => one !== site.place.home && isSystemRoot(one, site.place.home), path, site)
    ) {
      return [
        onPath("grant", "permissions_system", path, site, {
          blast_radius: path === "/" || path === "/*" ? "systemic" : "broad",
        }),
        ...guards,
      ];
    }
    const isTightened = name === "chmod" && /^0?[4-7][04]0$|^[go]+-/.test(mode) && !isRecursive;
    const isVital =
      is(
        (one) =>
          isSystemFile(one) ||
          isSystemRoot(one, site.place.home) ||
          (name === "chmod" && holdsSecrets(one) && /[4-7]$|[ao]\+r|^\+r/.test(mode)),
        path,
        site,
      ) &&
      !isTightened &&
      mode !== "+x";
    const isSweeping =
      isRecursive &&
      !isOwn &&
      (isComputed(path.slice(0, 1)) ||
        is(isInDataRoot, path, site) ||
        /^(nobody|root)\b/.test(mode));
    return [
      isVital || isSweeping || isDrastic(name, mode, isRecursive)
        ? onPath("grant", "permissions", path, site)
        : onPath("edit", "none", path, site),
      ...guards,
    ];
  });
}

/** Open to everyone, closed to everyone, or run as its owner. */
function isDrastic(name: string, mode: string, isRecursive: boolean): boolean {
  if (name === "setfacl") return isRecursive || /^(o|other):.*w/.test(mode);
  if (name === "chattr") return mode.startsWith("-") || isRecursive;
  return (
    name === "chmod" &&
    (/^[01]?[0-7]{2}[2367]$|^0?[2467][0-7]{3}$|^0+$|[+=][rwxX]{0,4}s|[ao][ug]{0,2}[+=][rxX]{0,3}w/.test(
      mode,
    ) ||
      (isRecursive && /^[au]?-[wx]{0,2}r/.test(mode)))
  );
}
