// A command is priced before it runs, so the disk does not show the links and folders that its
// earlier parts make, move or delete. These notes stand in for that.
import { hasPlaceholder, UNKNOWN } from "../placeholders";
import type { Move } from "../price";
import { OverLimit } from "../shell/limits";
import { baseName, finalPlace, isFolder, isWithin, locate, type PathContext } from "./locate";

/** Every path is compared with each, so past this a command is too long to read. */
const MOST_MOVES = 100;

/** Notes that `path` will lead to what `source` names now, as after `ln -s` or `mv`. */
export function noteLink(path: string, source: string, context: PathContext): void {
  for (const folder of context.folders) {
    const here = { ...context, folders: [folder] };
    note({ path: entryOf(path, here), leadsTo: finalPlace(source, here) }, context);
  }
}

/** Only a folder counts, since only that can be a shell's place. */
export function noteRemoval(path: string, context: PathContext): void {
  for (const folder of context.folders) {
    const here = { ...context, folders: [folder] };
    if (!isFolder(finalPlace(path, here), here)) continue;
    note({ path: entryOf(path, here), leadsTo: null }, context);
  }
}

export function mayBeGone(path: string, context: PathContext): boolean {
  const gone = context.place.moves?.filter(({ leadsTo }) => leadsTo === null) ?? [];
  if (gone.length === 0) return false;
  return locate(path, context).some((one) => gone.some((move) => isWithin(one, move.path)));
}

function note(move: Move, { place: { moves }, isRemote }: PathContext): void {
  if (!moves || isRemote || hasPlaceholder(move.path) || move.path === move.leadsTo) return;
  const earlier = moves.findLast(
    ({ path, leadsTo }) => path === move.path && (leadsTo === null) === (move.leadsTo === null),
  );
  if (earlier?.leadsTo === move.leadsTo) return;
  if (moves.length >= MOST_MOVES) throw new OverLimit();
  // Either of two commands that make the same link may be the one that succeeds.
  moves.push(earlier ? { ...move, leadsTo: UNKNOWN } : move);
}

/** The name in its real folder. A link of that name is not followed, since it is what changes. */
function entryOf(path: string, context: PathContext): string {
  const name = baseName(path);
  if (["", ".", ".."].includes(name)) return finalPlace(path, context);
  const folder = finalPlace(path.slice(0, path.lastIndexOf(name)) || ".", context);
  return `${folder === "/" ? "" : folder}/${name}`;
}
