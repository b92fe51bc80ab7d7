// The finer points that each command's --help adds. The manual keeps to the main path.

export const CONNECT_NOTES = `
A one-time token lives 15 minutes. With --url and no token, connect shows a code
to type into the portal within 10, unless each agent has a credential that
works. It then connects all agents, unless --agent names one. With a token and
no --agent, it installs no hook, and only stores what the token brings.

--agent all finds an agent by its program on PATH, or its folder of settings.
If one cannot be connected, the others still are, and the exit status is 2.

For each agent, connect writes:
  ~/.config/holdpoint/<agent>.json    the agent's credential
  ~/.config/holdpoint/holdpoint.cjs   the client
  the agent's own settings, such as ~/.claude/settings.json
                                      the hook's entry, beside what was there
XDG_CONFIG_HOME and CLAUDE_CONFIG_DIR move them. A gate's own secrets go to
~/.config/holdpoint/credentials.json.

For Claude Code it also sets disableSkillShellExecution, since no hook sees a
skill's shell lines. Have such a skill tell the model to run the command.

A project can switch the hook off. Claude Code has disableAllHooks. OpenHands
reads only one hooks.json, so a project's file hides yours: use --project. A
program that starts an OpenHands conversation must pass that file's content as
hook_config.

With --managed, add --url so that Claude Code's spinner links to the inbox.
An image can have the client built in, with what --managed prints, and with
HOLDPOINT_URL and HOLDPOINT_TOKEN_FILE in place of a stored credential.`;

export const HOOK_NOTES = `
An agent may run the action when its hook crashes or times out. So the entry
that connect writes ends in "|| exit 2", and has a timeout of 960 seconds. For
Claude Code 2.1.295 and later it also sets "onFailure": "block".

The portal receives the tool's whole input, with the folder, machine,
repository, branch and CI run. Of an allowed action it keeps only the command
or path. Content over 1 MiB is sent as a marked excerpt with its SHA-256. A
command that large is refused, as is any input over 64 MiB.

The fail mode (the gate's, or else "fail" in hook.json) applies when there is no
reply within 3 seconds, or a 502, 503 or 504 that is no denial, such as nginx's.
What runs is reported when the portal is back. Even "open" refuses a call that
touches the gate, asks for a person, or fails at an outgoing proxy.

In Claude Code, an approval also answers an "ask" rule and the prompt for a
protected path, unless the reviewer saw only an excerpt. It does not lift a
"deny" rule: the call is then refused, though the approval is spent.

Given the event after a call, it reports the result and prints nothing. It does
so only for a call that was approved, granted or refused, of which it left a
note in ~/.config/holdpoint/awaited. The note holds ids and hashes. It lasts a
day, or an hour if the call was refused; where calls have no id, an hour or two
minutes. An agent keeps its latest 200.

OpenHands does not say which folder its terminal is in, so the hook follows
each cd in ~/.config/holdpoint/shells, which must be writable. It misses one
inside a sourced script, and may count one that failed.`;

export const UNDO_NOTES = `
A copy has what git could not bring back: changed, staged, untracked and ignored
files, with their modes and links, dropped stashes, branches and tags, and a
deleted .git. Where a path is computed it has all that the path could be, apart
from the project's own .git. In a script's file, a path counts only if its start
is known. For deleted files that git does have, run:
  git ls-files -dz | xargs -0 git restore --

Build folders are left out, unless a tracked file in them has changed. They are
node_modules, dist, .venv, __pycache__, .next and the like, and at the top of a
package also build, target, coverage and venv, if git tracks no source in them.

A copy may take 2 GiB, 200,000 files and 20 seconds, or the action is held.
Copies are in ~/.config/holdpoint/undo. Each new one, and each undo, removes
those past 14 days, and the oldest beyond 10 GiB or 1,000 copies.

What an undo replaces becomes the latest copy, so a second undo takes the first
back. It stops, with nothing changed, if a link or a file stands where the copy
has a folder. For a removed work tree, add it again and run undo in it.
If an undo was cut short, run it again to finish it.`;

export const PRICE_NOTES = `
--calls reads Claude Code's transcripts, or lines of {"session", "tool",
"input"} with an optional "minute" and "cwd". A file may be gzipped, and - is
standard input. The gate is a workstation's, unless you give --environment:
  holdpoint price --calls ~/.claude/projects/*/*.jsonl
Each call is priced against this machine's files as they are now, and those that
earlier calls plainly made. What a script made is not known. A recorded
project that is not on this machine stands for the one that holds this folder,
and its home folder for yours. Budgets count each conversation's last hour, and
a held call counts as approved. The list shows commands as they were recorded,
with any secrets in them.

Held in every environment, besides changes to the gate itself:
  - a command that is too large to read, as past 131,072 characters
  - starting an agent without the hook: claude --bare or --safe-mode, as another
    user, on another machine, or one that has no hook, such as Aider
  - a shell or REPL left waiting for input, if no hook would see what is typed
  - giving claude a word that is known only later, where it could be a flag;
    put it after --, as in: claude -p -- "$(cat prompt.txt)"
  - searching from above the gate's files, as in: grep -r x ~

On a workstation, these are never confined to the project:
  - anything unknown, outbound, run with sudo, or aimed at another machine, a
    database or an MCP tool, but for what docs/policy.md lists under Confinement
  - a path outside the project, also by way of a link or an unknown variable
  - deleting the project or its .git, writing into .git, and git clean -x
  - anything in a project folder that contains the home folder`;

export const PLAN_NOTES = `
Needs review: migrations, package installs, bulk deletes, changes of access,
deployments, rewritten history, payments and mass messages.
Blocked: extracting secrets, bypassing an approval, and pushing straight to
production. An admin can add phrases of both kinds on the Tasks page.

A reasoning model needs no setting. The portal drops the options that it refuses,
and gives it 25,000 tokens in place of 4,000.

The model sees only the task, with its secrets masked, and its tools are
pretend. Each thing that it claims to observe gets a label:
  evidence      the log shows that action as allowed in --session, which does
                not say that it ran
  review-only   it only proposes
  unsupported   any other claim that something ran or was seen`;

export const UPDATE_NOTES = `
It checks the download's SHA-256 against the portal's, and starts it once, before
it replaces ~/.config/holdpoint/holdpoint.cjs. A client of a higher version
stays. Nothing updates by itself, and an agent that runs this is held.

It puts back no hook that was removed: connect does. For the npm package, and
for a managed hook, it prints what to do instead.`;
