import { GIT_VALUE_FLAGS } from "@/lib/core/pricing/programs/git-rules";
import { hasPlaceholder } from "@/lib/core/pricing/placeholders";
import { has, type Options, readOptions } from "@/lib/core/pricing/shell/options";
import { among } from "@/lib/core/pricing/word-list";
import { droppedCommits, measuredBranch } from "./measured";
import { asPhrase, detail, named, type Phrase, say, things } from "./phrase";
import type { Step } from "./step";

export const GLOBAL_FLAGS = "-C -c --git-dir --work-tree --namespace --config-env";

export function gitWords(step: Step): Phrase[] | null {
  const { effect, origin, show } = step;
  if (origin.name !== "git") return null;
  const [subcommand = "", ...args] = readOptions(origin.args, GLOBAL_FLAGS, 0).operands;
  const valueFlags = Object.entries(GIT_VALUE_FLAGS).find(([names]) => among(names, subcommand));
  const options = readOptions(args, valueFlags?.[1]);
  const { operands } = options;
  const [first = ""] = operands;
  switch (`${effect.signature} ${subcommand}`) {
    case "git_force_push push":
    case "git_delete_remote push":
      return pushWords(options, step);
    case "git_reset_hard reset":
      return first === "" || first === "HEAD"
        ? null
        : [
            say`Reset the branch to ${named([first], "another commit", show)}, discarding uncommitted changes`,
          ];
    case "git_clean clean":
      return [
        say`Delete untracked${has(options, "-x -X") ? " or ignored" : ""} files with git clean`,
      ];
    case "git_discard worktree":
      return [
        say`Remove ${things("worktree", operands.slice(1), show)}, with any uncommitted changes`,
      ];
    case "git_drop_work branch":
      return has(options, "-D -d --delete")
        ? [say`Delete ${things("local branch", operands, show)}${droppedCommits(step)}`]
        : [say`Move or replace a local branch by force`];
    case "git_drop_work tag":
      return [say`Delete ${things("local tag", operands, show)}`];
    case "git_drop_work stash":
      return [asPhrase(first === "clear" ? "Delete every git stash" : "Delete a git stash")];
    default:
      return null;
  }
}

function pushWords(options: Options, step: Step): Phrase[] {
  const { show, effect } = step;
  if (has(options, "--mirror")) return [say`Overwrite every branch and tag of a remote`];
  const [remote = "origin", ...specs] = options.operands;
  const where = detail(remote === "origin" || !isName(remote) ? "" : ` on ${show(remote)}`);
  const isFlag = (start: string): boolean => options.flags.some(([name]) => name.startsWith(start));
  const deletesAll = has(options, "-d") || isFlag("--de");
  const forcesAll = has(options, "-f") || isFlag("--for");
  const isDeleted = (spec: string): boolean => deletesAll || /^\+?:./.test(spec);
  const deleted = specs.filter(isDeleted).map(destinationOf);
  const forced = specs
    .filter((spec) => !isDeleted(spec) && (forcesAll || spec.startsWith("+")))
    .map(destinationOf);

  const phrases: Phrase[] = [];
  if (has(options, "--all --branches") && forcesAll) {
    phrases.push(say`Force-push every branch${where}`);
  } else if (has(options, "--tags") && forcesAll) {
    phrases.push(say`Force-push every tag${specs.length > 0 ? ", and more" : ""}${where}`);
  } else if (forced.some((name) => name.includes("*"))) {
    phrases.push(say`Force-push every branch that matches a pattern${where}`);
  } else if (forced.length > 0 && !forced.includes("HEAD")) {
    phrases.push(
      say`Force-push ${named(forced, forced.length > 1 ? "branches" : "a branch", show)}${where}`,
    );
  } else if (forced.length > 1) {
    phrases.push(say`Force-push branches${where}`);
  } else if (effect.signature === "git_force_push" && deleted.length === 0) {
    phrases.push(say`Force-push ${unnamedBranch(step)}${where}`);
  }
  if (deleted.length > 0) {
    const what = named(deleted, "a branch or tag", show);
    phrases.push(
      say`Delete ${what} from the remote${detail(isName(remote) ? ` ${show(remote)}` : "")}`,
    );
  }
  if (isFlag("--pru")) phrases.push(say`Delete the remote's branches that are not here`);
  const [only] = phrases;
  if (!only) return [say`Change or delete branches on a remote`];
  return phrases.length === 1 ? [say`${only}${droppedCommits(step)}`] : phrases;
}

/** Git's settings decide where a push with no name goes, so only the measure may name it. */
function unnamedBranch(step: Step): Phrase {
  const measured = measuredBranch(step);
  return measured ? named([measured.branch], "a branch", step.show) : asPhrase("to a git remote");
}

export function destinationOf(spec: string): string {
  return spec
    .replace(/^\+/, "")
    .replace(/^.*:/s, "")
    .replace(/^refs\/heads\//, "");
}

function isName(word: string): boolean {
  return word !== "" && !hasPlaceholder(word);
}
