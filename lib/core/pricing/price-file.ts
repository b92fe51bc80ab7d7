import { type Effect, unknown } from "./effect";
import { hasPlaceholder } from "./placeholders";
import { credentialRead } from "./paths/credentials";
import { editing, pathMayBe, onPath, overwriting, reading } from "./paths/file-effects";
import { guardSkill, withoutSkillGuard } from "./paths/gate-paths";
import { expandHome, type PathContext } from "./paths/locate";
import { isDeployFile } from "./paths/path-kinds";
import type { Revision } from "./paths/skill-files";
import type { Place, Price } from "./price";
import { combineAt } from "./workstation/allowances";

type Access = "read" | "search" | "write" | "edit";

/** The price of an agent's file tool. `search` reads the contents of all that is below a folder. */
export function priceFile(
  access: Access,
  path: string,
  place: Place,
  revisions: Revision[] = [],
): Price {
  const context = { place, folders: [place.cwd], isRemote: false };
  const price = combineAt(
    fileAccessEffects(access, expandHome(path, place), context, revisions),
    "",
    place,
  );
  return { ...price, target: { kind: "file", ref: price.target.ref ?? path } };
}

export function fileAccessEffects(
  access: Access,
  path: string,
  context: PathContext,
  revisions: Revision[],
): Effect[] {
  const unreadable = unknown("unknown_path", "Its path could not be read.");
  if (hasPlaceholder(path) || path.includes("\0")) return [unreadable];
  try {
    if (access === "read" || access === "search") {
      return [
        ...reading(path, context, access),
        ...credentialRead(path, context, access === "search"),
      ];
    }
    const effects =
      access === "write"
        ? [
            ...overwriting(path, context, pathMayBe(isDeployFile, path, context)),
            onPath("create", "none", path, context),
          ]
        : [...editing(path, context), onPath("edit", "none", path, context)];
    return [...withoutSkillGuard(effects), ...guardSkill(path, revisions, context)];
  } catch {
    return [unreadable];
  }
}
