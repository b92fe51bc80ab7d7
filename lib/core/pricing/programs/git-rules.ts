import type { Kind } from "../effect";

export const GIT_VALUED: Record<string, string> = {
  "commit merge tag stash notes revert cherry-pick":
    "-m -F -C -c --message --file --author --date --trailer --sort --contains --points-at --format",
  "log show diff shortlog whatchanged rev-list":
    "-S -G -n -L --grep --author --since --until --output",
  grep: "-e -f -A -B -C -m -O",
  "checkout switch restore worktree": "-b -c -s --source --orphan",
  branch: "-u --contains --no-contains --merged --no-merged --points-at --sort --format",
  push: "-o --push-option --repo --receive-pack --exec",
  clean: "-e --exclude",
  "rebase difftool filter-branch": "-x -s -X --exec --extcmd --onto --tree-filter --index-filter",
  "config format-patch archive": "-f -o --file --output --output-directory",
};

export const GIT_READS = `
  status|diff|log|show|blame|annotate|grep|shortlog|describe|whatchanged|cherry|range-diff|help|version|var|count-objects|name-rev|merge-base|for-each-ref|cat-file,
  rev-parse|rev-list|ls-files|ls-tree|show-ref|show-branch|diff-tree|diff-index|diff-files|check-ignore|check-attr|check-ref-format|verify-commit|verify-tag|verify-pack,
  branch $ !-u|--set-upstream*|--unset*|--edit*, branch -l|--list|--show-current !-d|-D|-m|-M|-f|-c|-C|--delete|--force|--move, tag $, tag -l|--list|-v !-d|--delete|-f,
  stash list|show, remote $, remote get-url, reflog $, reflog show|head|exists, worktree list, submodule $, submodule status|summary, notes list|show, bisect log, lfs ls-files|status|env,
  config --get*|-l|--list, config get|list, config *.* $ !--unset*|--remove-section|-e|--edit, symbolic-ref * $ !-d|--delete, fsck !--lost-found, apply --check|--stat !--apply, clean -n|--dry-run`;

/**
 * The last field marks what reaches the repository's history, or files that git does not know, and
 * so is never confined.
 */
export const GIT_DANGERS: [
  Kind,
  signature: string,
  rule: string,
  why: string,
  isUnconfined?: true,
][] = [
  [
    "publish",
    "git_force_push",
    "push -f|--forc*|--mirror !--force-if-includes, push -f|--force|--force-with-lease, push ... +*",
    "It replaces history on the remote.",
    true,
  ],
  [
    "publish",
    "git_delete_remote",
    "push -d|--del*|--prune, push ... :*",
    "It deletes a branch or a tag on the remote.",
    true,
  ],
  [
    "rewrite",
    "git_reset_hard",
    "reset --hard|--har|--ha|--merge, read-tree --reset -u",
    "It throws away work that was not committed.",
  ],
  [
    "destroy",
    "git_clean",
    "clean -x|-X",
    "It deletes files that git does not track, ignored ones too.",
    true,
  ],
  ["destroy", "git_clean", "clean", "It deletes files that git does not track."],
  [
    "rewrite",
    "git_discard",
    `checkout|switch -f|--force|--discard-changes, checkout ... .|./|:/|*/ !--ours|--theirs, restore ... .|./|:/|*/ !--staged|-S, restore ... .|./|:/|*/ --worktree|-W,
     checkout-index -f -a, worktree remove -f|--force, submodule deinit -f|--force`,
    "It throws away work that was not committed.",
  ],
  [
    "destroy",
    "git_drop_work",
    "branch -D|-f|--force, tag ... ? -d|--delete, stash drop|clear, update-ref -d",
    "It deletes work that may exist nowhere else.",
  ],
  [
    "rewrite",
    "git_rewrite_history",
    "filter-branch, filter-repo !--analyze, reflog expire|delete|drop, gc --prune=now|--prune=all, prune, lfs prune -f|--force, lfs migrate import|export",
    "It rewrites history, or deletes the means to recover it.",
    true,
  ],
];
