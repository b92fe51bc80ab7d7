// A command is priced before it runs, so the disk does not show the links and folders that its
// earlier parts make, move or delete. These notes stand in for that.
import { hasMark, UNKNOWN } from "../marks";
import type { Move } from "../price";
import { OverLimit } from "../shell/limits";
import { baseName, finalPlace, isFolder, isWithin, locate, type Site } from "./locate";

/** Every path is compared with each, so past this a command is too long to read. */
const MOST_MOVES = 100;

/** Notes that `path` will lead to what `source` names now, as after `ln -s` or `mv`. */
export function noteLink(path: string, source: string, site: Site): void {
  for (const folder of site.folders) {
    const here = { ...site, folders: [folder] };
    note({ path: entryOf(path, here), leadsTo: finalPlace(source, here) }, site);
  }
}

/** Only a folder counts, since only that can be a shell's place. */
export function noteRemoval(path: string, site: Site): void {
  for (const folder of site.folders) {
    const here = { ...site, folders: [folder] };
    if (!isFolder(finalPlace(path, here), here)) continue;
    note({ path: entryOf(path, here), leadsTo: null }, site);
  }
}

export function mayBeGone(path: string, site: Site): boolean {
  const gone = site.place.moves?.filter(({ leadsTo }) => leadsTo === null) ?? [];
  if (gone.length === 0) return false;
  return locate(path, site).some((one) => gone.some((move) => isWithin(one, move.path)));
}

function note(move: Move, { place: { moves }, isRemote }: Site): void {
  if (!moves || isRemote || hasMark(move.path) || move.path === move.leadsTo) return;
  const earlier = moves.findLast(
    ({ path, leadsTo }) => path === move.path && (leadsTo === null) === (move.leadsTo === null),
  );
  if (earlier?.leadsTo === move.leadsTo) return;
  if (moves.length >= MOST_MOVES) throw new OverLimit();
  // Either of two commands that make the same link may be the one that succeeds.
  moves.push(earlier ? { ...move, leadsTo: UNKNOWN } : move);
}

/** The name in its real folder. A link of that name is not followed, since it is what changes. */
function entryOf(path: string, site: Site): string {
  const name = baseName(path);
  if (["", ".", ".."].includes(name)) return finalPlace(path, site);
  const folder = finalPlace(path.slice(0, path.lastIndexOf(name)) || ".", site);
  return `${folder === "/" ? "" : folder}/${name}`;
}
