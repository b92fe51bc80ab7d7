// The languages' package managers and build tools, and publishing with them.
import { isWrappedAgent } from "@/lib/core/agents/registry";
import { type Effect, effect } from "../effect";
import { inlineEffects } from "../languages/inline-program";
import { among } from "../word-list";
import type { Call } from "../shell/call";
import { has, readOptions, valuesOf } from "../shell/options";
import { isDryRun } from "./by-rules";
import { interpreter } from "./interpreters";
import { destructiveByName, isDestructiveTask, ordinary } from "./ordinary";
import type { ProgramTable } from "./rules";
import { subcommandRunner } from "./wrappers";

const NODE_VALUE_FLAGS = `
  -w -C -F -p -c --prefix --workspace --filter --dir --cwd --registry --package --call --tag
  --otp`;
const NODE_TOOLS = `
  prisma rimraf drizzle-kit sequelize sequelize-cli knex typeorm lerna changeset semantic-release
  vercel wrangler cdk sst serverless supabase holdpoint codex gemini copilot opencode tsx
  ts-node node firebase netlify`;
const PYTHON_VALUE_FLAGS = `
  -p -C -w --with --python --project --directory --group --extra --package --env-file --from
  --spec`;

const BUILD_AND_TEST_TOOLS = `
  pytest jest vitest mocha playwright cypress tox nox rspec phpunit tsc eslint prettier biome
  ruff black isort mypy flake8 pylint pyright gofmt rustfmt golangci-lint shellcheck gcc g++
  clang cc cmake ninja rustc javac vite webpack esbuild next tailwindcss turbo pre-commit husky
  lefthook jupyter`;

export const PACKAGES: ProgramTable = {
  "npm pnpm yarn bun": {
    precheck: nodeRunner,
    valueFlags: NODE_VALUE_FLAGS,
    publish: `
      publish|unpublish|deprecate, npm publish, workspace * publish, workspaces ... publish,
      dist-tag|dist-tags add|rm, run release|publish, release`,
    grant: `
      owner|author add|rm|remove, access grant|revoke|set|public|restricted, token create|revoke,
      team create|destroy|add|rm, org set|rm, profile set|disable-2fa`,
    read: `
      ls|list|ll|why|explain|root|prefix|bin $, ls|list|why|explain * $, config get|list,
      pkg get, -v $`,
    query: "view|info|show|search|outdated|whoami|ping, audit $ !--fix",
    change: "-g|--global|--location=global, global|link|login|logout|adduser|config|cache|store",
    local: "*",
  },
  "npx pnpx bunx corepack": packageRunner,
  deno: {
    precheck: deno,
    publish: "publish",
    local: "*",
  },
  "lerna changeset vsce ovsx jsr nx twine flit maturin wasm-pack expo eas pod dart flutter": {
    publish: "publish|unpublish|upload|submit, pub publish, trunk push|delete, release publish",
    local: "*",
  },
  "semantic-release release-it np": { publish: "*", dryRunFlags: "-d --preview" },
  java,
  goreleaser: { publish: "release !--snapshot, $", local: "*" },
  fastlane: { publish: "... release|deploy|deliver|supply|pilot", destroy: "match nuke" },
  pip: {
    destroy: "uninstall ... ?",
    read: "list|show|freeze|check !--outdated",
    query: "list|index|search",
    change: "--user|--break-system-packages, config|cache",
    local: "*",
  },
  "uv poetry pipenv pdm hatch rye": {
    precheck: (call) =>
      pythonRunner(call.args[0] === "tool" ? { ...call, args: call.args.slice(1) } : call),
    publish: "publish|upload",
    change: "tool|self|python|cache|config, --system",
    local: "*",
  },
  pipx: { precheck: pythonRunner, change: "*" },
  uvx: (call) => pythonRunner({ ...call, args: ["run", ...call.args] }),
  "setup.py": { publish: "... upload|register", local: "*" },
  "bundle bundler composer": {
    precheck: (call) => [
      ...subcommandRunner(/^exec$/)(call),
      ...(call.args[0] === "exec" ? [] : tasks(call)),
    ],
    change: "global",
    local: "*",
  },
  gem: {
    publish: "push|yank",
    grant: "owner -a|-r|--add|--remove",
    read: "list|env|which|contents",
    change: "*",
  },
  cargo: {
    precheck: (call) => (among("sqlx diesel", call.args[0] ?? "") ? call.run(call.args) : []),
    publish: "publish|yank, release -x|--execute",
    grant: "owner -a|-r|--add|--remove",
    change: "install|uninstall|login",
    local: "*",
  },
  go: { read: "version, env !-w|-u", change: "install|env, clean -modcache|-cache", local: "*" },
  "mvn mvnw": {
    publish: "... deploy|deploy:*|release:perform|nexus-staging:release|jib:build",
    destroy: "... flyway:clean|liquibase:dropall",
    local: "*",
  },
  "gradle gradlew sbt": {
    routine: "... *publishtomavenlocal|publishlocal",
    valueFlags: "-x",
    publish: "... publish*|*:publish*|uploadarchives|jib",
    destroy: "... *flywayclean|*dropall",
    local: "*",
  },
  "dotnet nuget": {
    publish: "push|delete, nuget push|delete",
    destroy: "ef database drop, ef database update 0",
    local: "*",
  },
  "make gmake just task invoke mage": (call) =>
    has(readOptions(call.args), "-n --dry-run --just-print")
      ? ordinary(call)
      : [...tasks(call), ...ordinary(call)],
  [BUILD_AND_TEST_TOOLS]: ordinary,
};

function deno(call: Call): Effect[] {
  const [subcommand, ...rest] = call.args;
  if (subcommand !== "eval") return subcommandRunner(/^run$/)(call);
  return inlineEffects(rest.filter((arg) => !arg.startsWith("-")).join("\n"), call);
}

/** A jar is priced as the program of its name, so that `liquibase-4.2.jar dropAll` is known. */
function java(call: Call): Effect[] {
  if (!call.args.includes("-jar")) return ordinary(call);
  const words = call.args
    .slice(call.args.indexOf("-jar") + 1)
    .map((word, at) => (at === 0 ? word.replace(/(-[\d.]{1,16})?\.jar$/, "") : word));
  return [...call.run(words), ...ordinary(call)];
}

function pythonRunner(call: Call): Effect[] {
  return subcommandRunner(/^run$/, PYTHON_VALUE_FLAGS)(call);
}

/** A task is only a name, so it is judged by that. */
function tasks(call: Call): Effect[] {
  return readOptions(call.args, "-C -f -j").operands.some(isDestructiveTask)
    ? [destructiveByName()]
    : [];
}

function nodeRunner(call: Call): Effect[] {
  const { operands } = readOptions(call.args, NODE_VALUE_FLAGS, 0);
  const [first = "", ...rest] = operands[0] === "workspace" ? operands.slice(2) : operands;
  if (call.name === "bun" && among("-e --eval -p --print", call.args[0] ?? "")) {
    return interpreter("-e -p --eval --print", "")(call);
  }
  const own = ordinary({ ...call, args: call.args.slice(0, call.args.length - operands.length) });
  if (among("exec x dlx", first)) return [...own, ...packageRunner({ ...call, args: rest })];
  // All but npm also run a script or a tool that is named without `run`.
  const unprefixed = call.name === "npm" ? [] : [first, ...rest];
  const words = among("run run-script", first) ? rest : unprefixed;
  const name = words.find((word) => !word.startsWith("-")) ?? "";
  if (among(NODE_TOOLS, name) || isWrappedAgent(name) || /(^|\/)holdpoint\.[cm]js$/.test(name)) {
    return [...own, ...call.run(words.slice(words.indexOf(name)).filter((word) => word !== "--"))];
  }
  return isDestructiveTask(name) && !isDryRun(rest.filter((word) => word !== "--"))
    ? [destructiveByName()]
    : [];
}

function packageRunner(call: Call): Effect[] {
  const options = readOptions(call.args, "-p -c -w --package --call --workspace", 0);
  const [name = "", ...args] = options.operands;
  const program = name
    .replace(/(?<=.)@[^/]*$/, "")
    .replace(/^@(\w+)\/cli$/, "$1")
    .replace(/^@[^/]*\/|-(cli|tools)$|^aws-(?=cdk)/g, "")
    .replace(/^changesets$/, "changeset")
    .replace(/^del$/, "del-cli");
  const scripts = valuesOf(options, "-c --call").flatMap((text) => call.runScript(text));
  return [
    effect("run", "none", { confined: true }),
    ...scripts,
    ...call.run(program === "" ? [] : [program, ...args]),
  ];
}
