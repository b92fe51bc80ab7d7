/** The system under which `holdpoint mcp` asks. */
export const MCP_NAMESPACE = "mcp";

/** The action that accepts a server's changed tools. A server's own tools all start with `mcp__`. */
export const CHANGED_TOOLS = "update_tools";
