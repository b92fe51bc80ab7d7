// The SDK's own client and servers, with `holdpoint mcp` between them.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { projectRoot } from "../../lib/portal/config/project-root";

export const FILESYSTEM = join(
  projectRoot(),
  "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js",
);

/** Starts the command as a desktop client does: in the root folder, with few variables. */
export async function mcpClient(laptop, [command, ...args], variables = {}) {
  const client = new Client({ name: "desk", version: "1" });
  const env = { HOME: laptop.home, ...variables };
  await client.connect(
    new StdioClientTransport({ command, args, env, cwd: "/", stderr: "ignore" }),
  );
  return client;
}

export const textOf = ({ content }) => content[0].text;

/** A server over HTTP, which lists one tool to a page, and keeps what it is sent. */
export class Shop {
  calls = [];
  requests = [];
  #sessions = new Map();

  constructor(tools) {
    this.tools = tools.map((tool) => ({ inputSchema: { type: "object" }, ...tool }));
  }

  answer = async (request, response, body) => {
    this.requests.push({ method: request.method, headers: request.headers, body });
    const transport = this.#sessions.get(request.headers["mcp-session-id"]) ?? (await this.#open());
    await transport.handleRequest(request, response, body ? JSON.parse(body) : undefined);
  };

  async #open() {
    const capabilities = { tools: { listChanged: true } };
    this.server = new Server({ name: "shop", version: "1" }, { capabilities });
    this.server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
      const at = Number(params?.cursor ?? 0);
      const nextCursor = at + 1 < this.tools.length ? String(at + 1) : undefined;
      return { tools: [this.tools[at]], nextCursor };
    });
    this.server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
      this.calls.push(params.name);
      return { content: [{ type: "text", text: "Done" }] };
    });
    this.server.fallbackRequestHandler = async ({ method, params }) => ({ method, params });
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void this.#sessions.set(id, transport),
    });
    await this.server.connect(transport);
    return transport;
  }
}
