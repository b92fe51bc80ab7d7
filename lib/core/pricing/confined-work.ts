// What the fail mode `confined` lets run. A price's own `confined` is too wide for that: it takes an
// unknown program at its word, since the policy still judges it. Here nobody does, so every
// program must be one of those below, used for the work that it is listed for.
import { DEFAULT_POLICY } from "@/lib/core/policy/default-policy";
import { type Effect, isGrave, type Origin } from "./effect";
import { holdsSecrets, isDeployFile } from "./paths/path-kinds";
import type { Place, Price } from "./price";
import { builtInPricer } from "./tools/built-in-tools";
import { priceTool } from "./tools/price-tool";
import { type AgentCall, argumentsOf, isWrappedMcp, stringsIn } from "./tools/tool-call";
import { among } from "./word-list";

/** These only count while pricing finds that they read. Others can show the whole machine. */
const READERS = `
  ls pwd cd wc uniq cut tr awk stat file du tree fd which true false test [ [[ sleep date basename
  dirname realpath readlink nl comm cmp xxd od column tac seq read sha256sum shasum md5sum`;
const GIT_READS = `
  status diff log show blame grep ls-files ls-tree rev-parse rev-list merge-base describe shortlog
  cat-file for-each-ref show-ref reflog diff-tree check-ignore worktree`;
/** Pricing follows each path that these touch, and each command that they run. */
const FILE_PROGRAMS = `
  mkdir touch cp mv rm rmdir tee sed echo printf cat head tail grep rg sort jq find diff patch
  apply_patch timeout time nice env xargs`;
const BUILD_PROGRAMS = `
  tsc tsgo eslint prettier biome oxlint stylelint jest vitest mocha ava esbuild rollup webpack
  pytest mypy pyright ruff black isort flake8 pylint gofmt goimports golangci-lint staticcheck
  rustc rustfmt gcc g++ cc clang clang++ clang-format ctest javac rspec rubocop phpunit phpstan
  shellcheck shfmt`;
/** These do whatever their task does, so its name must be that of a build or a check. */
const TASK_RUNNERS = `
  npm pnpm yarn bun deno make just mise task go cargo mvn mvnw gradle gradlew dotnet swift mix rake
  vite next turbo zig`;
const TASKS = `
  build compile test tests lint check typecheck types tsc fmt format vet clippy coverage cover bench
  verify`;
const RUN_WORDS = "run run-script task";
/** Pricing prices what these start as a command of its own. */
const LAUNCHERS = "npx pnpx bunx";
const ENVIRONMENTS = "uv poetry pipenv bundle pnpm";
const LOCAL_GIT =
  "add commit checkout switch branch merge rebase cherry-pick revert stash tag mv rm restore reset apply";
const PLAIN_SIGNATURES = "none overwrite_file rm_file";
/** Any other may have a known program load or run something else. */
const PLAIN_VARIABLES =
  "PWD OLDPWD CI NODE_ENV NO_COLOR FORCE_COLOR CGO_ENABLED RUST_BACKTRACE LANG LC_ALL TZ";
/** What the environment holds is not known here, and may be a secret. */
const READS_ENVIRONMENT = /\$\{?[!#]?(?!PWD\b|PIPESTATUS\b)[A-Z_]{2}/;
const NAMES_PROGRAM = /^--?(exec|toolexec|eval|script-shell)(=|$)/;

/** Whether the call is ordinary work inside the project, which the default policy allows anywhere. */
export function isConfinedWork(call: AgentCall, price: Price, place: Place): boolean {
  const read = asBuiltInRead(call, price);
  if (read) return isConfinedWork(read, priceTool(read, place), place);
  const { holdReason, externality, effects, unpriced = [] } = price;
  const all = [...effects, ...unpriced];
  const isBuiltIn = !!builtInPricer(call.namespace, call.tool) && !isWrappedMcp(call);
  const runs = (name?: string): boolean =>
    all.some(({ origin }) => origin && (name === undefined || origin.name === name));
  if (runs() && stringsIn(call.input).some(([, text]) => READS_ENVIRONMENT.test(text))) {
    return false;
  }
  const hasMise = runs("mise");
  return (
    holdReason === null &&
    externality === "internal" &&
    !isGrave(price) &&
    effects.length > 0 &&
    all.every((one) => (isBuiltIn && isBookkeeping(one)) || isOrdinary(one, hasMise))
  );
}

/**
 * Pricing places an MCP tool's write of a whole path, but not its read, which no rule holds. Only
 * the server knows where a relative path leads.
 */
function asBuiltInRead(call: AgentCall, price: Price): AgentCall | null {
  const input = argumentsOf(call);
  const { path } = input;
  const isRead =
    price.verb === "read" && price.externality === "internal" && price.holdReason === null;
  const isPlain =
    /^mcp__.+__read_(text_)?file$/.test(call.tool) &&
    Object.keys(input).every((key) => among("path head tail", key));
  if (!isRead || !isPlain || typeof path !== "string" || !path.startsWith("/")) return null;
  return { namespace: "claude-code", tool: "Read", input: { file_path: path } };
}

/** An agent's own list of tasks, or a subagent, whose calls come here in their turn. */
function isBookkeeping({ verb, signature, origin, paths, target }: Effect): boolean {
  return verb === "read" && signature === "none" && !origin && !paths && target.ref === null;
}

function isOrdinary(one: Effect, hasMise: boolean): boolean {
  const { verb, origin, paths = [] } = one;
  const staysInside = one.confined && one.externality === "internal" && !one.isNetwork;
  const isPlain = among(PLAIN_SIGNATURES, one.signature) && !one.steers && !one.isPresumed;
  if (!staysInside || !isPlain || one.holdReason !== null || isGrave(one)) return false;
  if (origin?.printsSecret || origin?.isRemote || paths.some(holdsSecrets)) return false;
  if (verb !== "read" && paths.some(isDeployFile)) return false;
  if (one.reversibility === "irreversible" && paths.some(isProtected)) return false;
  // A file tool or a redirection has no program.
  if (!origin?.name) return verb !== "execute";
  const variables = [...origin.variables.keys()].filter((name) => /[A-Z]|_config_/.test(name));
  if (!variables.every((name) => among(PLAIN_VARIABLES, name))) return false;
  // Pricing takes what follows `mise run` for a command too.
  const isMiseTask = hasMise && (isTask(origin.name) || origin.name.startsWith("-"));
  return isMiseTask || isKnownWork(origin, verb === "read");
}

function isProtected(path: string): boolean {
  return DEFAULT_POLICY.protected_paths.some((folder) => path.startsWith(folder));
}

function isTask(word: string): boolean {
  return among(TASKS, word.split(/[:_-]/)[0] ?? "");
}

function isKnownWork({ name, args }: Origin, isRead: boolean): boolean {
  if (isRead && among(READERS, name)) return true;
  if (name !== "find" && args.some((arg) => NAMES_PROGRAM.test(arg))) return false;
  if (among(ENVIRONMENTS, name) && args[0] === (among("bundle pnpm", name) ? "exec" : "run")) {
    return true;
  }
  if (among(FILE_PROGRAMS, name) || among(BUILD_PROGRAMS, name) || among(LAUNCHERS, name)) {
    return true;
  }
  const words = args.filter((arg) => !arg.startsWith("-"));
  if (name === "git") {
    // Another option before the subcommand can name a program for git to run.
    const subcommand = args[args[0] === "-C" ? 2 : 0] ?? "";
    return among(LOCAL_GIT, subcommand) || (isRead && among(GIT_READS, subcommand));
  }
  if (name === "node") return args[0] === "--test" || args[0] === "--check";
  if (/^python[\d.]*$/.test(name)) {
    return args[0] === "-m" && among(`${BUILD_PROGRAMS} unittest py_compile`, args[1] ?? "");
  }
  if (!among(TASK_RUNNERS, name)) return false;
  if (name === "make" && words.length === 0) return true;
  const [task = "", ...rest] = among(RUN_WORDS, words[0] ?? "") ? words.slice(1) : words;
  // These take any number of tasks, and the others take arguments for the first.
  const tasks = among("make just mvn mvnw gradle gradlew rake turbo", name)
    ? [task, ...rest]
    : [task];
  const runsProgram = among("go cargo dotnet swift zig deno", name) && words[0] === "run";
  return !runsProgram && tasks.every(isTask);
}
