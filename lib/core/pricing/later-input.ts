// Some agents can type into a command that is still running, and call no hook when they do. A
// program that takes what is typed for commands would be a way round the gate, so it is held.
import { type Effect, type Origin, unknown } from "./effect";
import { isComputed } from "./placeholders";
import type { Price } from "./price";
import { has, type Options, readOptions } from "./shell/options";
import { among } from "./word-list";

type Test = (args: string[]) => boolean;

const WHY = "It takes commands from what is typed into it later, which Holdpoint would not see.";
const TERMINAL = /\/dev\/(tty|stdin|fd\/0)\b|\/proc\/self\/fd\/0\b/;
const ONLY_ASKS = /^(--help|--version|-V|-version)$/;
/** With no file to read, these pass on what is typed. */
const RELAYS = "cat head tail";

const EVALUATIONS = "unknown_script unknown_command unknown_program unknown_pipe";
const SSH_VALUES = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w -B -Q";

const always: Test = () => true;

/** Each row has programs, and whether these arguments leave one reading commands from its input. */
const PROMPTS: [names: string, Test][] = [
  [
    "sh bash zsh dash ksh ash mksh fish csh tcsh nu xonsh",
    interpreter("-c --command -n", "-o -O --rcfile --init-file", "-s"),
  ],
  ["pwsh powershell", interpreter("-c -Command -File -EncodedCommand", "", "-NoExit")],
  ["python pypy py ipython", python],
  ["node nodejs tsx ts-node", node],
  ["perl ruby jruby lua luajit julia", interpreter("-e -E -v", "-I -M -r", "-d")],
  ["php", interpreter("-r -S -v -m -i -l -f --ini", "-d -c", "-a")],
  ["deno bun", ([first = "repl"]) => first === "repl"],
  ["r", (args) => !args.some((arg) => among("-e -f CMD", arg) || arg.startsWith("--file"))],
  [
    `irb pry iex erl ghci jshell bpython ptpython pdb ipdb pudb tclsh psysh sftp ftp telnet mosh
     pgcli mycli litecli sqlplus ed ex nano less more most`,
    always,
  ],
  ["vi vim nvim view emacs", unless("--headless --batch -batch -es")],
  ["gdb lldb", unless("-batch --batch -b")],
  ["psql", unless("-c --command -f --file -l --list", "-d -h -p -U -v")],
  ["mysql mariadb cqlsh", unless("-e --execute -f --file", "-u -h -P -D -p")],
  ["clickhouse-client sqlcmd", unless("-q -Q --query -i --queries-file")],
  ["mongo mongosh", (args) => !args.some((arg) => /^(--eval|--file|-f$)|\.js$/.test(arg))],
  ["sqlite sqlite3 duckdb", withOperands(1, "-cmd -init -separator", "-c -s")],
  ["redis-cli valkey-cli", withOperands(0, "-h -p -a -n -u -s --user", "--scan --bigkeys --eval")],
  ["ssh autossh", ssh],
  ["source .", ([script = ""]) => TERMINAL.test(script)],
  ["nc ncat netcat", unless("-z")],
  ["su runuser newgrp script", unless("-c --command -u")],
  ["sudo doas", sudo],
  ["chroot", withOperands(1)],
  ["nsenter unshare", withOperands(0, "-t --target")],
  ["nix-shell", unless("--run")],
  ["tmux", subcommand(/^(a|at|attach\S*|new|new-session|)$/, "-d", "-L -S -f")],
  ["screen", unless("-d -X -ls -list -wipe")],
  ["docker podman nerdctl docker-compose kubectl oc", container],
  [
    "rails manage.py django-admin artisan",
    subcommand(/^(c|db|(db)?(console|shell)|shell_plus|tinker)$/, "-c --command --execute"),
  ],
  [
    "poetry pipenv hatch nix adb vagrant terraform tofu",
    (args) => /^(shell|develop|ssh|console)$/.test(args.join(" ")),
  ],
];

/** For the price of a command whose input stays open. Empty unless it would obey that input. */
export function laterInputEffects(command: string, { effects, unpriced = [] }: Price): Effect[] {
  const all = [...effects, ...unpriced];
  const origins = [...new Set(all.flatMap(({ origin }) => origin ?? []))];
  const isRelayed = TERMINAL.test(command) || origins.some(relaysInput);
  const isOpen = ({ input }: Origin): boolean => input === null || (isRelayed && isComputed(input));
  const evaluation = all.find(({ signature }) => isRelayed && among(EVALUATIONS, signature));
  const origin = origins.find((one) => isOpen(one) && takesCommands(one)) ?? evaluation?.origin;
  return origin ? [{ ...unknown("unknown_later_input", WHY), holdReason: WHY, origin }] : [];
}

function relaysInput({ name, args, input }: Origin): boolean {
  if (input !== null) return false;
  const files = readOptions(args, "-n -c").operands.filter((word) => word !== "-");
  return among("tee read", name) || (among(RELAYS, name) && files.length === 0);
}

function takesCommands({ name, args }: Origin): boolean {
  if (args.length === 1 && ONLY_ASKS.test(args[0] ?? "")) return false;
  const stem = name.replace(/-?\d[\d.]{0,8}$/, "");
  return PROMPTS.some(([names, test]) => among(names, stem) && test(args));
}

/** It prompts unless it has a script or one of `programFlags`, and always with a `promptFlag`. */
function interpreter(programFlags: string, valueFlags: string, promptFlags: string): Test {
  return (args) => {
    const options = readOptions(args, valueFlags, 0);
    return has(options, promptFlags) || (!has(options, programFlags) && !hasScript(options));
  };
}

function hasScript({ operands: [script = "-"] }: Options): boolean {
  return script !== "-" && !TERMINAL.test(script);
}

function python(args: string[]): boolean {
  const module = args[args.indexOf("-m") + 1] ?? "";
  if (args.includes("-m") && among("code asyncio IPython", module)) return true;
  return interpreter("-c -m", "-W -X", "-i")(args);
}

function node(args: string[]): boolean {
  const programFlags = "-e -p --eval --print -v --test --run";
  const valueFlags = "-r --require --import --loader --env-file --input-type";
  return args[0] === "inspect" || interpreter(programFlags, valueFlags, "-i --interactive")(args);
}

/** A forge gives its user `git` no shell. */
function ssh(args: string[]): boolean {
  const isForge = /^git@(github\.com|gitlab\.com|bitbucket\.org)$/.test(args.at(-1) ?? "");
  return !isForge && withOperands(1, SSH_VALUES, "-N -G -O -Q -n -f")(args);
}

function sudo(args: string[]): boolean {
  const options = readOptions(args, "-u -g -h -p -C -D --user --group", 0);
  return has(options, "-i -s --login --shell") && options.operands.length === 0;
}

/** A container's own command may be a shell. Without `-i` it gets no input. */
function container(args: string[]): boolean {
  const words = args.filter((arg) => !arg.startsWith("-")).slice(0, 4);
  if (words.includes("attach")) return true;
  if (!words.some((word) => among("run start debug", word))) return false;
  return args.some((arg) => /^(-[ta]?i[ta]?|--interactive|--stdin)$/.test(arg));
}

function unless(flags: string, valueFlags = ""): Test {
  return (args) => !has(readOptions(args, valueFlags), flags);
}

/** It prompts if it has at most this many operands, such as a host, and none of `otherWork`. */
function withOperands(most: number, valueFlags = "", otherWork = ""): Test {
  return (args) => {
    const options = readOptions(args, valueFlags);
    return options.operands.length <= most && !has(options, otherWork);
  };
}

function subcommand(names: RegExp, otherWork: string, valueFlags = ""): Test {
  return (args) => {
    const options = readOptions(args, valueFlags);
    return names.test(options.operands[0] ?? "") && !has(options, otherWork);
  };
}
