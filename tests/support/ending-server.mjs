// An MCP server whose one tool ends as its argument says.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const server = new Server({ name: "ends", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: [{ name: "delete_order", inputSchema: { type: "object" } }],
}));
server.setRequestHandler(CallToolRequestSchema, async ({ params }, { sendNotification }) => {
  const { end } = params.arguments;
  if (end === "throw") throw new Error("No such order");
  if (end === "die") process.exit(1);
  if (end === "never") {
    const progress = { progressToken: params._meta.progressToken, progress: 1, message: "Running" };
    await sendNotification({ method: "notifications/progress", params: progress });
    await new Promise(() => {});
  }
  return { content: [{ type: "text", text: "Done" }], ...(end === "isError" && { isError: true }) };
});
await server.connect(new StdioServerTransport());
