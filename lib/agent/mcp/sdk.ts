// The entry of dist/mcp-sdk.cjs: the parts of the official MCP SDK that the proxy uses. The client
// is parsed before every tool call, so it imports only this file's types. Nothing of ours is in it,
// so its hash outlasts each release that keeps the SDK's version.
export { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
export { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
export { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
