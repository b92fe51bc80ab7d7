import { findAgent } from "@/lib/core/agents/registry";

export interface ToolCall {
  /** Its name, such as `Bash`, `file_editor` or `mcp__github__delete_file`. */
  tool: string;
  input: object;
  /**
   * An MCP tool's own hints. Giving them, even none, marks any tool but a built-in one as an MCP
   * tool. `destructiveHint`, `openWorldHint` and `readOnlyHint: false` count on every tool.
   */
  annotations?: { readOnlyHint?: boolean; destructiveHint?: boolean; openWorldHint?: boolean };
  /** Asks for a person, whatever the price. */
  holdReason?: string;
  /**
   * Whether its approval is good only on this machine, and in this folder and branch. By default it
   * is, if its name or arguments suggest files or programs. A command or a file tool always is.
   */
  bindsPlace?: boolean;
}

/** A call, with the namespace of the agent that makes it, which says whose tools are built in. */
export type AgentCall = ToolCall & { namespace: string };

export interface ToolSettings {
  /**
   * Prices a tool as a built-in one with the same arguments, as in `{ acme_runner: "Bash" }`. The
   * agent's own built-in tools keep their price.
   */
  toolMap?: Record<string, string>;
  /** Believes `readOnlyHint`, which comes from the very party that is being governed. */
  trustMcpAnnotations?: boolean;
  /**
   * The MCP server runs on this machine. A plain write or move of a file is then priced by its
   * paths, which show whether its `destructiveHint` is true of this call.
   */
  serverIsLocal?: boolean;
}

export type Arguments = Record<string, unknown>;

/** Whether the agent marks this as the call of an MCP tool, by wrapping its arguments. */
export function isWrappedMcp(call: AgentCall): boolean {
  return unwrapped(call) !== null;
}

/** Once the arguments are unwrapped, an amount or a command is where the engine looks for it. */
export function argumentsOf(call: AgentCall): Arguments {
  return unwrapped(call) ?? (call.input as Arguments);
}

function unwrapped({ namespace, tool, input }: AgentCall): Arguments | null {
  return findAgent(namespace)?.tools.unwrapMcp?.(tool, input as Arguments) ?? null;
}

/** Every string in a value, with the key that it stands under. */
export function stringsIn(value: unknown, key: string = ""): [key: string, text: string][] {
  if (typeof value === "string") return [[key, value]];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, member]) =>
    stringsIn(member, Array.isArray(value) ? key : name),
  );
}
