// The owners and modes of files.
import type { Effect } from "../effect";
import { isComputed } from "../placeholders";
import { pathMayBe, onPath } from "../paths/file-effects";
import { guardPath } from "../paths/gate-paths";
import { isInProject } from "../paths/locate";
import { holdsSecrets, isInDataRoot, isSystemFile, isSystemRoot } from "../paths/path-kinds";
import type { Call } from "../shell/call";
import { has, readOptions } from "../shell/options";
import type { ProgramTable } from "./rules";

export const PERMISSIONS: ProgramTable = {
  "chmod chown chgrp chattr setfacl chflags chcon": changeAccess,
};

function changeAccess(call: Call): Effect[] {
  const { name, context } = call;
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
    const guards = guardPath(path, "change", context);
    const isOwn = isInProject(path, context);
    if (
      isRecursive &&
      pathMayBe(
        (one) => one !== context.place.home && isSystemRoot(one, context.place.home),
        path,
        context,
      )
    ) {
      return [
        onPath("grant", "permissions_system", path, context, {
          blast_radius: path === "/" || path === "/*" ? "systemic" : "broad",
        }),
        ...guards,
      ];
    }
    const isTightened = name === "chmod" && /^0?[4-7][04]0$|^[go]+-/.test(mode) && !isRecursive;
    const isVital =
      pathMayBe(
        (one) =>
          isSystemFile(one) ||
          isSystemRoot(one, context.place.home) ||
          (name === "chmod" && holdsSecrets(one) && /[4-7]$|[ao]\+r|^\+r/.test(mode)),
        path,
        context,
      ) &&
      !isTightened &&
      mode !== "+x";
    const isSweeping =
      isRecursive &&
      !isOwn &&
      (isComputed(path.slice(0, 1)) ||
        pathMayBe(isInDataRoot, path, context) ||
        /^(nobody|root)\b/.test(mode));
    return [
      isVital || isSweeping || isDrastic(name, mode, isRecursive)
        ? onPath("grant", "permissions", path, context)
        : onPath("edit", "none", path, context),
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
