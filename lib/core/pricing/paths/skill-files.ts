// A skill, a sub-agent or a slash command may bring hooks of its own, and no hook sees what they
// run.
import { SKILL_FOLDERS } from "@/lib/core/agents/protected";
import { hasPlaceholder } from "../placeholders";
import { baseName, isWithin, locate, type PathContext } from "./locate";
import { mayName } from "./wildcard";

/** Puts `after` in the place of `before`, or of the whole file if that is null. */
export interface Revision {
  before: string | null;
  after: string;
}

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

export function revised(text: string, { before, after }: Revision): string {
  if (before === null) return after;
  return before !== "" && text.includes(before) ? text.split(before).join(after) : text + after;
}

function isByName(path: string): boolean {
  const segments = path.toLowerCase().split("/");
  return SKILL_FOLDERS.some((skillFolder) => {
    const [holder = "", kind = ""] = skillFolder.split("/").slice(-2);
    return segments.some((segment, at) => {
      // A wildcard alone does not name the agent's folder.
      if (!segment.startsWith(holder.slice(0, 2)) || !mayName(segment, holder)) return false;
      const [folder = "", ...below] = segments.slice(at + 1);
      return mayName(folder, kind) && isDefinition(kind, below);
    });
  });
}

/** These folders are often links to one that several agents share. */
function isBehindLink(path: string, context: PathContext): boolean {
  if (context.isRemote || !/\.md$/i.test(path)) return false;
  const { project, home } = context.place;
  const segmentsBelow = (folder: string): string[] =>
    path
      .slice(folder.length + 1)
      .toLowerCase()
      .split("/");
  return SKILL_FOLDERS.some((skillFolder) =>
    [project ?? home, home]
      .flatMap((root) => locate(`${root}/${skillFolder}`, context))
      .filter((folder) => isWithin(path, folder))
      .some((folder) => isDefinition(baseName(skillFolder), segmentsBelow(folder))),
  );
}

function isDefinition(folder: string, below: string[]): boolean {
  // With no disk to look at, a copy's destination may have been taken for a folder.
  const name = below.find((one) => one.endsWith(".md")) ?? below.at(-1) ?? "";
  if (hasPlaceholder(name)) return true;
  if (folder === "skills") return below.length <= 1 || mayName(name, "skill.md");
  return !/\.(?!md$)\w+$/.test(name);
}
