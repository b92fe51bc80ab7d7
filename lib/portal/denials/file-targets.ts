import { type Effect, isGrave } from "@/lib/core/pricing/effect";
import { expandHome, locate } from "@/lib/core/pricing/paths/locate";
import { withoutEverything } from "@/lib/core/pricing/paths/path-kinds";
import { startsComputed } from "@/lib/core/pricing/placeholders";
import type { Place } from "@/lib/core/pricing/price";
import { among } from "@/lib/core/pricing/word-list";
import type { Target, Touch } from "./target";

const MOVERS = "mv gmv trash trash-put";

export function isRisky(effect: Effect): boolean {
  const { verb, reversibility, holdReason, signature } = effect;
  const isLoss = verb === "delete" && reversibility === "irreversible";
  return isGrave(effect) || isLoss || holdReason !== null || signature === "secret_read";
}

/** Case is folded, since it makes no difference on a Mac's usual disk. */
export function filePath(located: string): string[] {
  return ["file", ...located.toLowerCase().split("/").filter(Boolean)];
}

/** The files that are named from a folder. Those in an unknown folder are left out. */
export function filesAt(
  names: string[],
  folders: string[],
  place: Place,
  how: Omit<Target, "path">,
): Target[] {
  const context = { place, folders, isRemote: false };
  return names
    .flatMap((name) => locate(expandHome(name, place), context))
    .filter((located) => !startsComputed(located))
    .map((located) => ({ ...how, path: filePath(located) }));
}

/** `losesNothing` is the client's word that no file is there to be overwritten. */
export function fileTargets(effect: Effect, place: Place, losesNothing: boolean): Target[] {
  const touch = touchOf(effect, losesNothing);
  const isSweeping = touch === "removes" && isGrave(effect);
  const { paths = [] } = effect;
  const named = touch === "reads" ? paths : paths.map(contentsAsFolder);
  return filesAt(named, [place.cwd], place, { touch, isRisky: isRisky(effect), isSweeping });
}

/** `a/*` is as good as `a`. */
function contentsAsFolder(path: string): string {
  return withoutEverything(path) || "/";
}

function touchOf(effect: Effect, losesNothing: boolean): Touch {
  const { verb, reversibility, origin } = effect;
  if (verb === "read") return "reads";
  if (verb === "create") {
    return reversibility === "irreversible" && !losesNothing ? "changes" : "creates";
  }
  const isMove = among(MOVERS, origin?.name ?? "") || origin?.args[0] === "mv";
  return verb === "delete" || isMove ? "removes" : "changes";
}
