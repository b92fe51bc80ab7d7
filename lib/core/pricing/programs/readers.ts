// Programs that only read or print. The few flags that make one of them write or run something are
// looked for.
import { type Effect, effect } from "../effect";
import { PROCESSES, SECRET, SOME_NAMES, UNKNOWN } from "../placeholders";
import { among } from "../word-list";
import { overwriting, reading } from "../paths/file-effects";
import { gateEffect, namesSecretVariable } from "../paths/gate-paths";
import { baseName } from "../paths/locate";
import type { Call } from "../shell/call";
import { has, readOptions, valuesOf } from "../shell/options";
import { ordinary, pathsIn } from "./ordinary";
import type { ProgramTable } from "./rules";

const GREP_VALUED =
  "-e -f -m -A -B -C -d --regexp --file --include --exclude --exclude-dir --max-count --context";
const RIPGREP_VALUED = `${GREP_VALUED} -g -t -T -r -j -M --glob --iglob --type --type-not --replace --pre --hostname-bin --max-depth --sort`;

export const READERS: ProgramTable = {
  "echo printf": print,
  cat: concatenate,
  "grep egrep fgrep zgrep rgrep rg ag ack": search,
  "ls dir vdir du stat lsattr getfacl namei readlink realpath test [": list,
  "head tail tac nl wc cut paste join comm cmp column fold fmt expand unexpand rev od hexdump strings file less more bat batcat zcat bzcat xzcat zstdcat zless base32 md5sum md5 sha1sum sha256sum sha512sum shasum b2sum cksum readelf objdump nm size zipinfo":
    (call) =>
      textFilter(
        call,
        readOptions(call.args, among("head tail cut", call.name) ? "-n -c -d" : "").operands,
      ),
  "diff colordiff": (call) =>
    readOptions(call.args).operands.flatMap((path) => reading(path, call.context, "search")),
  "sort shuf base64 iconv tree": (call) => {
    const options = readOptions(
      call.args,
      `-o --output --compress-program ${call.name === "sort" ? "-k -t" : call.name === "tree" ? "-I -P -L" : ""}`,
    );
    const runs = valuesOf(options, "--compress-program").flatMap((program) => call.run([program]));
    return [
      ...textFilter(call, options.operands),
      ...runs,
      ...valuesOf(options, "-o --output").flatMap((path) => overwriting(path, call.context)),
    ];
  },
  "uniq xxd": (call) => {
    const { operands } = readOptions(call.args, call.name === "xxd" ? "-l -s -c -g" : "-f -s -w");
    return [
      ...textFilter(call, operands.slice(0, 1)),
      ...operands.slice(1).flatMap((path) => overwriting(path, call.context)),
    ];
  },
  "json.tool": (call) => {
    const [path, ...outputs] = readOptions(call.args, "--indent").operands;
    return [
      ...textFilter(call, path === undefined ? [] : [path]),
      ...outputs.flatMap((output) => overwriting(output, call.context)),
    ];
  },
  "jq gojq": (call) => {
    const [program = "", ...paths] = readOptions(call.args).operands;
    if (/^\$?env$/i.test(program)) call.print(SECRET);
    return [
      ...textFilter(call, paths),
      ...(namesSecretVariable(program) ? [gateEffect("gate_secrets")] : []),
    ];
  },
  printenv: (call) => {
    if (call.args.length === 0 || call.args.some((name) => /SECRET|TOKEN|PASSW|KEY/.test(name))) {
      call.print(SECRET);
    }
    return call.args.some(namesSecretVariable) ? [gateEffect("gate_secrets")] : [];
  },
  pwd: (call) => (
    call.print(call.context.folders.length === 1 ? (call.context.folders[0] ?? UNKNOWN) : UNKNOWN),
    []
  ),
  which: (call) => (call.print(readOptions(call.args).operands.join("\n")), []),
  ps: (call) => (
    call.print(
      PROCESSES + (call.args.some((arg) => /^-[pC]$/.test(arg)) ? call.args.join("") : ""),
    ),
    []
  ),
  "pgrep pidof": (call) => (
    call.print(PROCESSES + (call.args.at(-1) ?? "").replace(/\W/g, "")),
    []
  ),
  "nproc seq": (call) => (call.print("2"), []),
  "true false : sleep wait exit shopt umask ulimit unalias clear": (call) => (call.print(""), []),
  "basename dirname tr expr bc yes type whereis whoami id groups uname arch uptime free df pstree top htop w who last lastlog lsof netstat lsblk blkid findmnt lscpu lsmem lspci lsusb lsmod vmstat iostat mpstat getent getconf locale tty tput cal jobs dirs help man apropos whatis lsb_release sw_vers uuidgen numfmt getenforce sestatus pvs vgs lvs pvdisplay vgdisplay lvdisplay pg_isready pg_lsclusters dpkg-query apt-cache":
    (call) =>
      call.name === "man" && call.args.some((arg) => /^-[PH]|^--(pager|html)/.test(arg))
        ? ordinary(call)
        : [],
  "dig nslookup host whois ping ping6 traceroute tracepath mtr": (call) => [
    call.args.some((arg) => /[\uFDD1\uFDD2]/.test(arg))
      ? effect("leak", "secret_sent")
      : effect("query"),
  ],
  "cloc tokei scc eza exa lsd locate": list,
};

function print(call: Call): Effect[] {
  const [format = "", ...values] = call.args[0] === "--" ? call.args.slice(1) : call.args;
  const start = call.args.findIndex((arg) => !/^-[neE]+$/.test(arg));
  const text =
    call.name === "echo"
      ? call.args.slice(Math.max(start, 0)).join(" ")
      : formatted(format, values);
  // Other escapes could spell anything.
  call.print(
    text
      .replaceAll("\\n", "\n")
      .replaceAll("\\t", "\t")
      .replace(/\\(x[\da-f]{1,2}|[0-7]{1,4}|u[\da-f]{1,4})/gi, UNKNOWN),
  );
  return [];
}

function formatted(format: string, values: string[]): string {
  const left = values.toReversed();
  const once = (): string =>
    format.replace(/%%|%[-\d.]{0,8}[a-z]/gi, (slot) =>
      slot === "%%"
        ? "%"
        : slot.length > 2 && slot.includes(".")
          ? (left.pop(), UNKNOWN)
          : (left.pop() ?? ""),
    );
  let text = once();
  while (left.length > 0 && left.length < values.length && text.length < 100_000) text += once();
  return left.length > 0 && left.length < values.length ? text + UNKNOWN : text;
}

function concatenate(call: Call): Effect[] {
  const { operands } = readOptions(call.args);
  const paths = operands.length === 0 ? ["-"] : operands;
  const [only] =
    paths.length === 1 && paths[0] !== "-" && call.written(paths[0] ?? "") === undefined
      ? paths
      : [];
  call.print(
    paths.map((path) => (path === "-" ? (call.input ?? UNKNOWN) : call.contents(path))).join("\n"),
    only,
  );
  return operands.flatMap((path) => reading(path, call.context));
}

/** What it prints is not known, except that secrets stay secrets and a list of files stays one. */
export function textFilter(
  call: Call,
  paths: string[],
  touch: "read" | "search" = "read",
): Effect[] {
  const input = call.input ?? "";
  const isDigest = /sum$|^(wc|md5|file)$/.test(call.name);
  if (!isDigest && paths.some((path) => call.contents(path).includes(SECRET))) call.print(SECRET);
  else if (
    paths.length === 0 &&
    input.includes(SOME_NAMES) &&
    among("grep egrep rg sort uniq head tail", call.name) &&
    !call.args.includes("-o")
  ) {
    call.print(input);
  } else if (paths.length === 0 && input.startsWith(PROCESSES)) {
    call.print(
      input +
        (/grep|awk/.test(call.name) && !call.args.includes("-v")
          ? call.args.join("").replace(/\{[^]*|\W/g, "")
          : ""),
    );
  } else if (isDigest) call.print(UNKNOWN);
  else if (call.name.endsWith("cat") && paths.length === 1) call.print(UNKNOWN, paths[0]);
  return paths.flatMap((path) => reading(path, call.context, touch));
}

function list(call: Call): Effect[] {
  const paths = pathsIn(call.args);
  if (call.name === "ls" && paths.length === 0) call.print(`./${SOME_NAMES}`);
  // A listing shows names only, so a wildcard that happens to cover a folder of the gate's is
  // harmless.
  return paths.flatMap((path) =>
    reading(
      baseName(path) === ".*" ? path.slice(0, -1) : path.replaceAll(SOME_NAMES, "_"),
      call.context,
    ),
  );
}

function search(call: Call): Effect[] {
  const isGrep = call.name.endsWith("grep");
  const options = readOptions(call.args, isGrep ? GREP_VALUED : RIPGREP_VALUED);
  const given = has(options, "-e -f --regexp --file --files")
    ? options.operands
    : options.operands.slice(1);
  const isRecursive = isGrep
    ? has(options, "-r -R -d --recursive --dereference-recursive") || call.name === "rgrep"
    : given.length > 0 || call.input === null;
  const paths = given.length === 0 && isRecursive ? ["."] : given;
  const effects = textFilter(
    call,
    [...paths, ...valuesOf(options, "-f --file")],
    isRecursive ? "search" : "read",
  );
  if (has(options, "-l -L --files --files-with-matches") && paths.length > 0) {
    call.print(paths.map((path) => `${path}/${SOME_NAMES}`).join("\n"));
  }
  const picksSecret =
    (call.input ?? "").includes(SECRET) &&
    call.args.some((arg) => /^\^?(HOLDPOINT|REEFLEX)_?$/i.test(arg) || namesSecretVariable(arg));
  return [
    ...effects,
    ...valuesOf(options, "--pre --hostname-bin --pager").flatMap((program) => [
      ...call.run([program, UNKNOWN]),
      effect("run"),
    ]),
    ...(picksSecret ? [gateEffect("gate_secrets")] : []),
  ];
}
