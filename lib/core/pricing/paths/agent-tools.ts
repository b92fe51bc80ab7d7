// The files in which any agent keeps its MCP servers and hooks. Each entry there is a program that
// the agent starts by itself, where no hook sees it.
import { anyOf } from "@/lib/core/base/patterns";
import { hasPlaceholder } from "../placeholders";
import { locate, type PathContext } from "./locate";
import { revised, type Revision } from "./skill-files";

const FOLDERS = String.raw`\.(cursor|windsurf|codeium|gemini|qwen|codex|copilot|opencode|cline|clinerules|roo|kilocode|continue|kiro|amazonq|factory|augment|amp|junie|trae|crush|openhands)`;

/** Files that hold nothing else. All patterns are for lower case. */
const TOOL_FILE = anyOf([
  /\/(\.mcp|mcp[_-]config|(cline_)?mcp_settings|claude_desktop_config)\.json(\/|$)/,
  /\/(\.[\w-]+|user|amazonq)\/([\w-]+\/){0,2}mcp\.jsonc?(\/|$)/,
  new RegExp(
    String.raw`/${FOLDERS}/([\w-]+/)?(hooks(\.json)?|mcpservers|plugins?|extensions/[^/]+/gemini-extension\.json)(/|$)`,
  ),
  /\/(\.github\/hooks\/[^/]+\.json|cline\/(rules\/)?hooks|\.?opencode\/(plugin|tool)s?)(\/|$)/,
  // Codex's profiles and sub-agents have settings of their own, and its hooks inherit its .env.
  /\/\.codex\/([^/]+\.config\.toml|agents\/[^/]+\.toml|\.env)(\/|$)/,
  /\/(etc|application support)\/cursor\/hooks\.json(\/|$)/,
]);
/** An agent's settings, of which servers and hooks are one part. */
const AGENT_FILE = anyOf([
  new RegExp(
    String.raw`/${FOLDERS}/(settings(\.local)?|config|cli(-config)?)\.(jsonc?|toml|ya?ml|ts)(/|$)`,
  ),
  /\/(\.?(opencode|crush)\.jsonc?|goose\/config\.yaml|(amp|gemini-cli)\/settings\.json)(\/|$)/,
  /\/(\.kiro|\.?amazonq)\/((cli-)?agents\/[^/]+|default)\.json(\/|$)/,
  /\/(etc\/codex|\.config\/opencode)\/\w*config\.(toml|json)(\/|$)/,
]);
/** An editor's settings, which change every day for other reasons. */
const EDITOR_FILE = anyOf([
  /\/(\.vscode|\.?zed|user|machine)\/settings\.json(\/|$)/,
  /(\.code-workspace|devcontainer\.json)(\/|$)/,
]);
/** Slash commands of Gemini CLI and OpenCode, which run the shell lines that these embed. */
const COMMAND_FILE =
  /\/\.(gemini|qwen)\/commands\/.*\.toml(\/|$)|\/\.?opencode\/commands?\/.*\.md(\/|$)/;
/** In TOML, an escape or a continued line can spell it too. */
const SHELL_LINE = /![{`\\]|\\[xu]/i;
const AGENT_FOLDER = new RegExp(`/${FOLDERS}$`);

const SERVER_OR_HOOK = /(?<![a-z])mcp|(context|agent)_servers|(?<![\w-])hooks?\b|chat\.\w*hook/i;
/** What an entry is made of, so that a change to one that is there counts too. */
const ENTRY = /\b(command|cmd|args|url|httpUrl|notify|plugin|extensions)["']?\s*[:=]|\\u00/i;

/** With no revisions, what is written cannot be seen. */
export function mayAddTools(path: string, revisions: Revision[], context: PathContext): boolean {
  const texts = revisions.map(({ after }) => after);
  const says = (pattern: RegExp): boolean => texts.some((text) => pattern.test(text));
  return locate(path, context).some((located) => {
    const lower = located.toLowerCase();
    if (TOOL_FILE.test(lower)) return !/\.md$/.test(lower);
    if (COMMAND_FILE.test(lower)) return mayEmbedShell(located, revisions, context);
    const isAgents = AGENT_FILE.test(lower);
    if (!isAgents && !EDITOR_FILE.test(lower)) return false;
    if (says(SERVER_OR_HOOK)) return true;
    if (isAgents && (texts.length === 0 || texts.some(hasPlaceholder) || says(ENTRY))) return true;
    // An edit of a few words may still change what a server or a hook runs.
    const text = context.place.disk?.textOf?.(located) ?? "";
    const start = text.search(SERVER_OR_HOOK);
    const isInEntry = ({ before }: Revision): boolean =>
      !!before && text.includes(before, start) && (isAgents || says(ENTRY));
    return start >= 0 && revisions.some(isInEntry);
  });
}

function mayEmbedShell(file: string, revisions: Revision[], { place }: PathContext): boolean {
  const text = revisions.reduce(revised, place.disk?.textOf?.(file) ?? "");
  return revisions.length === 0 || hasPlaceholder(text) || SHELL_LINE.test(text);
}

export function isAgentFolder(path: string, context: PathContext): boolean {
  return locate(path, context).some((one) => AGENT_FOLDER.test(one.toLowerCase()));
}

/** For a program's text, where a path may be put together from pieces. */
export function namesToolFile(text: string): boolean {
  const joined = text.toLowerCase().replace(/[^\w.-]+/g, "/");
  if (TOOL_FILE.test(joined) || COMMAND_FILE.test(joined)) return true;
  return (AGENT_FILE.test(joined) || EDITOR_FILE.test(joined)) && SERVER_OR_HOOK.test(text);
}

/** For a command that changes these paths in a way that cannot be followed, as `sed -i` does. */
export function addsToEditor(command: string, paths: string[]): boolean {
  return paths.some((one) => EDITOR_FILE.test(one.toLowerCase())) && SERVER_OR_HOOK.test(command);
}
