import { type Effect, effect, type Kind, unknown } from "../effect";
import { isComputed, SECRET, SOME_NAMES, UNKNOWN } from "../placeholders";
import { among } from "../word-list";
import { deleting, onPath, overwriting, reading } from "../paths/file-effects";
import { guardPath } from "../paths/gate-paths";
import { baseName, isInProject, locate } from "../paths/locate";
import type { Call } from "../shell/call";
import { has, type Options, readOptions, valuesOf } from "../shell/options";
import { GIT_DANGERS, GIT_READS, GIT_VALUED } from "./git-rules";
import { type ProgramTable, matchesRule } from "./rules";
import { patched } from "./text-editors";

const RUN_AS_COMMANDS =
  /^(alias\.|core\.(pager|editor|sshcommand|fsmonitor|askpass)|pager\.|sequence\.editor|diff\.external|credential\.helper|gpg\.program)|\.(textconv|clean|smudge|cmd|driver)$/i;

export const GIT: ProgramTable = {
  git,
  "git-filter-repo bfg": (call) => git({ ...call, args: ["filter-repo", ...call.args] }),
  "hg svn": {
    destroy: "strip|purge|rollback, delete|del|rm|remove *://*",
    rewrite: "revert -a|--all|-R, update|up -C|--clean",
    publish: "push -f|--force",
    read: "status|st|log|diff|info|blame",
    fetch: "push|pull|clone|checkout",
    change: "*",
  },
};

function git(outer: Call): Effect[] {
  const global = readOptions(outer.args, "-C -c --git-dir --work-tree --namespace --config-env", 0);
  const [subcommand = "help", ...args] = global.operands;
  const folders = valuesOf(global, "-C --work-tree").reduce(
    (from, folder) => locate(folder, { ...outer.context, folders: from }),
    outer.context.folders,
  );
  const call = { ...outer, args, context: { ...outer.context, folders } };
  const options = readOptions(
    global.operands.map((word) => (word === "*" ? "." : word)),
    Object.entries(GIT_VALUED).find(([names]) => among(names, subcommand))?.[1],
  );
  const settings = valuesOf(global, "-c").flatMap((setting) =>
    configured(setting.split("=", 1)[0] ?? "", setting.slice(setting.indexOf("=") + 1), call),
  );
  const where = [".", ...valuesOf(global, "--git-dir")].flatMap((folder) =>
    reading(folder, call.context),
  );
  if (isComputed(subcommand)) {
    return [unknown("unknown_command", "Its subcommand is known only when it runs.")];
  }
  if (args.length === 1 && among("--help -h", args[0] ?? "")) return [...settings, ...where];
  return [
    ...settings,
    ...commandsRun(subcommand, options, call),
    ...subcommandEffects(subcommand, options, call),
    ...where,
  ];
}

function subcommandEffects(subcommand: string, options: Options, call: Call): Effect[] {
  const { context } = call;
  const paths = options.operands.slice(1);
  const local = (kind: Kind, signature = "none", rest: Partial<Effect> = {}): Effect =>
    effect(kind, signature, { confined: isInProject(".", context), ...rest });
  const guards = (touch: "read" | "change"): Effect[] =>
    paths.flatMap((path) => guardPath(path.replace(/^[^/:]*:/, ""), touch, context));
  if (matchesRule(GIT_READS, options, false)) {
    if (
      subcommand === "rev-parse" &&
      has(options, "--show-toplevel") &&
      isInProject(".", context)
    ) {
      call.print(context.place.project ?? UNKNOWN);
    }
    if (
      subcommand === "ls-files" ||
      has(options, "--name-only") ||
      (subcommand === "grep" && has(options, "-l"))
    ) {
      call.print(`./${SOME_NAMES}`);
    }
    const outputs = valuesOf(options, "--output").flatMap((path) => overwriting(path, context));
    return [
      ...(subcommand === "grep"
        ? guards("read").slice(
            has(options, "-e") ? 0 : guardPath(paths[0] ?? "", "read", context).length,
          )
        : guards("read")),
      ...outputs,
    ];
  }
  const isDryRun =
    has(options, "--dry-run") ||
    (among("push clean rm mv prune", subcommand) && has(options, "-n"));
  const danger = isDryRun
    ? undefined
    : GIT_DANGERS.find(([, , rule]) => matchesRule(rule, options, false));
  if (danger) {
    return [
      local(danger[0], danger[1], { why: danger[3], ...(danger[4] && { confined: false }) }),
      ...guards("change"),
    ];
  }
  if (subcommand === "push") return [effect("send")];
  if (
    matchesRule(
      "fetch|pull|clone|ls-remote|send-email, remote update|show|prune, submodule update|add, lfs pull|push|fetch",
      options,
    )
  ) {
    return [effect("fetch"), ...guards("change")];
  }
  if (
    subcommand === "add" &&
    has(options, "-f --force") &&
    paths.some((path) => call.contents(path) === SECRET)
  ) {
    return [
      effect("leak", "secret_committed", {
        externality: "internal",
        why: "It adds an ignored file of secrets to the repository.",
      }),
      ...guards("read"),
    ];
  }
  if (among("add commit", subcommand) || isDryRun) return [local("change"), ...guards("read")];
  if (subcommand === "config") {
    return [
      local("change", "none", {
        ...(has(options, "--global --system --file -f") && { confined: false }),
      }),
      ...configured(paths.at(-2) ?? "", paths.at(-1) ?? "", call),
      ...valuesOf(options, "-f --file").flatMap((path) => guardPath(path, "change", context)),
    ];
  }
  if (
    subcommand === "rm" &&
    !has(options, "--cached") &&
    has(options, "-f --force") &&
    has(options, "-r")
  ) {
    return paths.flatMap((path) => deleting(path, context, true));
  }
  const isIndexOnly =
    has(options, "--cached") ||
    subcommand === "reset" ||
    (subcommand === "restore" && has(options, "--staged -S") && !has(options, "--worktree -W"));
  const outside = [...paths, ...valuesOf(options, "-o --output --output-directory --directory")]
    .filter((path) => /^\/|\.\.(\/|$)/.test(path) && baseName(path) !== "")
    .map((path) => onPath("edit", "none", path, context));
  return [
    local("change"),
    ...outside,
    ...guards(isIndexOnly ? "read" : "change"),
    ...(among("apply am", subcommand) ? patched(call) : []),
  ];
}

function commandsRun(subcommand: string, options: Options, call: Call): Effect[] {
  const start = call.args.findIndex(
    (arg) => arg === (subcommand === "submodule" ? "foreach" : "run"),
  );
  const each =
    among("submodule bisect", subcommand) && start >= 0
      ? [readOptions(call.args.slice(start + 1), "", 0).operands.join(" ")]
      : [];
  const flags = among("rebase difftool", subcommand)
    ? "-x --exec --extcmd"
    : subcommand === "grep"
      ? "-O --open-files-in-pager"
      : "--upload-pack --receive-pack --exec --tree-filter --index-filter";
  return [...each, ...valuesOf(options, flags)].flatMap((text) => [
    effect("run", "none", { confined: true }),
    ...call.runScript(text, {
      folder: call.context.folders.length === 1 ? call.context.folders[0] : UNKNOWN,
    }),
  ]);
}

/** A setting can be a command, and an alias is one. */
function configured(name: string, value: string, call: Call): Effect[] {
  if (/^remote\..*\.(mirror|push)$/i.test(name) && /^(true|\+)/.test(value)) {
    return [effect("publish", "git_force_push")];
  }
  if (!RUN_AS_COMMANDS.test(name)) return [];
  return call.runScript(
    value.startsWith("!") ? value.slice(1) : name.startsWith("alias.") ? `git ${value}` : value,
    { input: null },
  );
}
