// Commands that start another agent. What that agent does is governed only if it runs our hook too.
import { type Effect, effect } from "../effect";
import { hasPlaceholder } from "../placeholders";
import { among } from "../word-list";
import { gateEffect } from "../paths/gate-paths";
import type { HookedAgent } from "../price";
import type { Call } from "../shell/call";
import { readOptions } from "../shell/options";
import { ordinary } from "./ordinary";
import type { ProgramTable } from "./rules";

/** Agents for which there is no hook, under the names of their programs and of their packages. */
const UNHOOKED = [
  "codex gemini opencode opencode-ai cursor-agent aider aider-chat amp auggie cline codebuff",
  "continuedev crush droid gptme kilocode kimi kiro-cli open-interpreter plandex qwen qwen-code",
  "sweagent mini-swe-agent agent-server openhands-agent-server openhands.agent_server",
].join(" ");

/** Names that other programs have too, with the first arguments that show it is an agent. */
const SHARED_NAMES = new Map([
  ["copilot", /^(-|$)/],
  ["goose", /^(run|session|s|web|acp|$)( |$)/],
  ["gh", /^(copilot|agent-task create)( |$)/],
  ["q", /^chat( |$)/],
  ["agent", /^(-p|--print)( |$)/],
  ["cn", /^(-p|--print)( |$)/],
  ["interpreter", /^(-y|--auto_run)( |$)/],
]);

/** Each skips the user's hooks, runs the agent elsewhere, or has it run commands of its own. */
const CLAUDE_FLAGS = [
  "--bare --safe-mode --restricted --settings --setting-sources",
  "--cloud --remote --environment",
  "--agents --mcp-config --plugin-dir --plugin-url",
].join(" ");

/** Each takes the next word, whatever it is. `-p` takes none, and `--resume` need not take one. */
const CLAUDE_VALUED = [
  "--model --fallback-model --effort --agent --name -n --session-id --add-dir --betas",
  "--system-prompt --system-prompt-file --append-system-prompt --append-system-prompt-file",
  "--input-format --output-format --json-schema --max-turns --max-budget-usd --debug-file",
  "--permission-mode --tools --allowedTools --allowed-tools --disallowedTools --disallowed-tools",
].join(" ");

/** They decide whose settings an agent reads. `USER` is unknown after `sudo` or `env -i`. */
const HOME_VARIABLES = "HOME USER XDG_CONFIG_HOME OH_PERSISTENCE_DIR CLAUDE_CONFIG_DIR".split(" ");

export const AGENTS: ProgramTable = {
  "claude claude-code": (call) => {
    const leavesHook = call.args.some((arg) => among(CLAUDE_FLAGS, arg.split("=", 1)[0] ?? ""));
    return hookedAgent("claude-code", call, leavesHook || hasUnknownFlag(call.args));
  },
  // These subcommands run the agent in a container or in the cloud.
  openhands: (call) => hookedAgent("openhands", call, among("serve cloud", call.args[0] ?? "")),
};

/** Empty unless the call starts an agent for which there is no hook. */
export function unhookedAgentEffects({ name, args }: Call): Effect[] {
  const isAgent = among(UNHOOKED, name) || SHARED_NAMES.get(name)?.test(args.join(" "));
  return isAgent && !startsNoSession(args) ? [gateEffect("gate_agent")] : [];
}

/** Claude Code's own program is also run by its path, in which no part is named `claude`. */
export function isClaudeCodeFile(path: string): boolean {
  return /\/@anthropic-ai\/claude-code\/[\w-]+\.c?js$|\/claude\/versions\/[^/]+$/.test(`/${path}`);
}

/** Whether a word that is known only later stands where Claude Code would take a flag. */
function hasUnknownFlag(args: string[]): boolean {
  for (let at = 0; at < args.length && args[at] !== "--"; at++) {
    const [name = ""] = (args[at] ?? "").split("=", 1);
    if (hasPlaceholder(name.startsWith("-") ? name : name.slice(0, 3))) return true;
    if (among(CLAUDE_VALUED, args[at] ?? "")) at++;
  }
  return false;
}

function hookedAgent(agent: HookedAgent, call: Call, mayLeaveHook: boolean): Effect[] {
  const [first = "", second = ""] = readOptions(call.args).operands;
  if (among("config mcp plugin plugins", first) && !among("get list ls", second) && second !== "") {
    return [gateEffect("gate_settings")];
  }
  const isUngoverned = mayLeaveHook || (!startsNoSession(call.args) && !findsHook(agent, call));
  return isUngoverned ? [gateEffect("gate_agent")] : [effect("fetch"), ...ordinary(call)];
}

function findsHook(agent: HookedAgent, call: Call): boolean {
  const { isRemote, folders, place } = call.context;
  if (isRemote || HOME_VARIABLES.some((name) => call.isAssigned(name))) return false;
  // Only the machine knows whether the hook is installed, so without a disk that is taken on trust.
  const { hasHook } = place.disk ?? {};
  return !hasHook || folders.every((folder) => !hasPlaceholder(folder) && hasHook(agent, folder));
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
