// Commands that start another agent. What that agent does is governed only if it runs our hook too.
import { FOLDER_VARIABLES, ROUTE_VARIABLES } from "@/lib/core/agents/protected";
import { type Agent, agents } from "@/lib/core/agents/registry";
import { anyOf } from "@/lib/core/base/patterns";
import { type Effect, effect } from "../effect";
import { hasPlaceholder } from "../placeholders";
import { among } from "../word-list";
import { gateEffect } from "../paths/gate-paths";
import type { Call } from "../shell/call";
import { readOptions } from "../shell/options";
import { ordinary } from "./ordinary";
import type { ProgramTable } from "./rules";

/** Other agents, under the names of their programs and of their packages. */
const OTHER_AGENTS = [
  "codex gemini opencode opencode-ai cursor-agent aider aider-chat amp auggie cline codebuff",
  "continuedev crush droid gptme kilocode kimi kiro-cli open-interpreter plandex qwen qwen-code",
  "sweagent mini-swe-agent agent-server openhands-agent-server openhands.agent_server",
].join(" ");

/** Names that other programs have too, with the first arguments that show it is an agent. */
const SHARED_NAMES = new Map([
  ["copilot", /^(-|$|(config|plugin|workflow) )/],
  ["goose", /^(run|session|s|web|acp|$)( |$)/],
  ["gh", /^(copilot|agent-task create)( |$)/],
  ["q", /^chat( |$)/],
  ["agent", /^(-p|--print)( |$)/],
  ["cn", /^(-p|--print)( |$)/],
  ["interpreter", /^(-y|--auto_run)( |$)/],
]);

const ADDS_SERVER = anyOf([
  /^(\S+ ){0,3}(mcp|mcpm|fastmcp|mcp-get) (add|add-json|install|import|enable|client connect)\b/,
  /^(add-mcp|install-mcp|mcp-add)\b| --add-mcp\b|^thv client (register|setup)\b/,
  /^(smithery|cli)\S* (install|add) .*(--client|-c)\b/,
]);

/** At an agent's prompt, `!` starts a command that the developer runs, and no hook is asked. */
const SHELL_PROMPT = /^(--?[\w-]+=)?\s*!|![`{]/;

/** They decide whose settings an agent reads. `USER` is unknown after `sudo` or `env -i`. */
const HOME_VARIABLES = [
  "HOME",
  "USER",
  "XDG_CONFIG_HOME",
  ...FOLDER_VARIABLES.keys(),
  ...agents.flatMap(({ program }) => program.homeVariables ?? []),
];

export const AGENTS: ProgramTable = Object.fromEntries(
  agents.map((agent) => [agent.program.names.join(" "), (call: Call) => hookedAgent(agent, call)]),
);

/** Empty unless the call starts one of the other agents, and no adapter finds our hook in it. */
export function unhookedAgentEffects(call: Call): Effect[] {
  const { name, args } = call;
  const isAgent = among(OTHER_AGENTS, name) || SHARED_NAMES.get(name)?.test(args.join(" "));
  if (!isAgent || startsNoSession(args)) return [];
  const agent = agents.find(({ program }) => program.names.includes(name));
  return agent && !isUngoverned(agent, call) ? [] : [gateEffect("gate_agent")];
}

/** For an editor, an installer or an agent that the tables do not know. */
export function addedServerEffects({ name, args }: Call): Effect[] {
  const line = [name, ...args].join(" ");
  return ADDS_SERVER.test(line) && !args.includes("--help") ? [gateEffect("gate_tools")] : [];
}

function hookedAgent(agent: Agent, call: Call): Effect[] {
  const [first = "", second = ""] = readOptions(call.args).operands;
  if (among("config mcp plugin plugins", first) && !among("get list ls", second) && second !== "") {
    return [gateEffect("gate_settings")];
  }
  if (isUngoverned(agent, call)) return [gateEffect("gate_agent")];
  return [effect("fetch"), ...ordinary(call)];
}

function isUngoverned(agent: Agent, call: Call): boolean {
  if (agent.program.mayLeaveHook(call.args)) return true;
  if (call.args.some((arg) => SHELL_PROMPT.test(arg))) return true;
  return !startsNoSession(call.args) && !findsHook(agent, call);
}

function findsHook(agent: Agent, call: Call): boolean {
  const { isRemote, folders, place } = call.context;
  if (isRemote || HOME_VARIABLES.some((name) => call.isAssigned(name))) return false;
  if (ROUTE_VARIABLES.some((name) => call.isAssigned(name))) return false;
  // Only the machine knows whether the hook is installed, so without a disk that is taken on trust.
  const { hasHook } = place.disk ?? {};
  return (
    !hasHook || folders.every((folder) => !hasPlaceholder(folder) && hasHook(agent.name, folder))
  );
}

/** Several agents take any other words for a prompt, so only these short forms count. */
function startsNoSession(args: string[]): boolean {
  const asksForHelp = /^([a-z-]+ )?(--help|-h|--version|-v|-V)$/;
  const looksAfterItself =
    /^(help|version|doctor|models|login|logout|update|upgrade|(auth|login|completion) \w+)$/;
  const lists = /^(config|mcp|plugins?|extensions) (get \S+|list|ls)$/;
  const text = args.join(" ");
  const isOneWordEach = args.every((arg) => !arg.includes(" "));
  const isHelp = asksForHelp.test(text) && !(args.length === 2 && text.startsWith("-"));
  return isOneWordEach && (isHelp || looksAfterItself.test(text) || lists.test(text));
}
