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
}

export type Arguments = Record<string, unknown>;

/**
 * Any tool's arguments can imitate this shape, so it counts only where unwrapping hides none of
 * them.
 */
export function isOpenHandsMcp({ namespace, tool, input }: AgentCall): boolean {
  if (namespace !== "openhands") return false;
  const { kind, data, ...rest } = input as Arguments;
  return (
    kind === "MCPToolAction" &&
    !(typeof data === "object" && data !== null && Object.keys(rest).some((key) => key in data)) &&
    !(tool.startsWith("mcp__") && Object.keys(rest).length > 0)
  );
}

/**
 * OpenHands wraps an MCP tool's arguments in `data`. Unwrapped, an amount or a command is where the
 * engine looks for it.
 */
export function argumentsOf(call: AgentCall): Arguments {
  const { data, ...rest } = call.input as Arguments;
  return isOpenHandsMcp(call) && typeof data === "object" && data !== null && !Array.isArray(data)
    ? { ...rest, ...data }
    : (call.input as Arguments);
}

/** Every string in a value, with the key that it stands under. */
export function stringsIn(value: unknown, key: string = ""): [key: string, text: string][] {
  if (typeof value === "string") return [[key, value]];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, member]) =>
    stringsIn(member, Array.isArray(value) ? key : name),
  );
}
