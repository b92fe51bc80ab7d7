// A skill, a sub-agent or a slash command may bring hooks of its own, and no hook sees what they
// run.
import { hasPlaceholder } from "../placeholders";
import { isWithin, locate, type PathContext } from "./locate";
import { mayName } from "./wildcard";

/** Puts `after` in the place of `before`, or of the whole file if that is null. */
export interface Revision {
  before: string | null;
  after: string;
}

const FOLDERS = ["skills", "agents", "commands"];

/** Whether the path may be a file that defines one of them, or a folder that such a file is in. */
export function isSkillPath(path: string, context: PathContext): boolean {
  return locate(path, context).some((one) => isByName(one) || isBehindLink(one, context));
}

/** False only if the new text can be seen, and gives the file no hooks. */
export function mayBringHooks(revisions: Revision[], path: string, context: PathContext): boolean {
  const isSuspect = ({ after }: Revision): boolean =>
    hasPlaceholder(after) || /\bhooks\b/i.test(after);
  if (revisions.length === 0 || revisions.some(isSuspect)) return true;
  // An edit can finish the word, or change the hooks that are there. An escape can spell it.
  return locate(path, context).some((file) => {
    const text = revisions.reduce(revised, context.place.disk?.textOf?.(file) ?? "");
    const frontMatter = /^\s*---[^]*?(\n---|$)/.exec(text)?.[0] ?? "";
    return /hooks|\\([xu\d]|\r?\n)/i.test(frontMatter);
  });
}

function revised(text: string, { before, after }: Revision): string {
  if (before === null) return after;
  return before !== "" && text.includes(before) ? text.split(before).join(after) : text + after;
}

function isByName(path: string): boolean {
  const segments = path.toLowerCase().split("/");
  return segments.some((segment, at) => {
    if (!segment.startsWith(".c") || !mayName(segment, ".claude")) return false;
    const [folder = "", ...below] = segments.slice(at + 1);
    return FOLDERS.some((name) => mayName(folder, name) && isDefinition(name, below));
  });
}

/** These folders are often links to one that several agents share. */
function isBehindLink(path: string, context: PathContext): boolean {
  if (context.isRemote || !/\.md$/i.test(path)) return false;
  const { project, home } = context.place;
  return FOLDERS.some((name) =>
    [project ?? home, home]
      .flatMap((root) => locate(`${root}/.claude/${name}`, context))
      .filter((folder) => isWithin(path, folder))
      .some((folder) =>
        isDefinition(
          name,
          path
            .slice(folder.length + 1)
            .toLowerCase()
            .split("/"),
        ),
      ),
  );
}

function isDefinition(folder: string, below: string[]): boolean {
  // With no disk to look at, a copy's destination may have been taken for a folder.
  const name = below.find((one) => one.endsWith(".md")) ?? below.at(-1) ?? "";
  if (hasPlaceholder(name)) return true;
  if (folder === "skills") return below.length <= 1 || mayName(name, "skill.md");
  return !/\.(?!md$)\w+$/.test(name);
}
