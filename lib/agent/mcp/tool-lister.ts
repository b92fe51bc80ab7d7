// The proxy asks for the tools itself before each call, since a client may never list them, and a
// server need not announce a change.
import { randomUUID } from "node:crypto";
import type { JSONRPCRequest, JSONRPCResponse } from "@modelcontextprotocol/sdk/types.js";
import { type Definition, definitionsIn } from "./tool-definitions";

const LIST_SECONDS = 10;
const MOST_PAGES = 100;

export class ToolLister {
  /** No client would choose an id that starts so. */
  readonly #prefix = `holdpoint-${randomUUID()}-`;
  readonly #waiting = new Map<unknown, (reply: JSONRPCResponse) => void>();
  #sent = 0;

  constructor(private readonly send: (request: JSONRPCRequest) => void) {}

  async list(): Promise<Definition[]> {
    const deadline = AbortSignal.timeout(LIST_SECONDS * 1000);
    const definitions: Definition[] = [];
    let cursor: unknown;
    for (let page = 0; page < MOST_PAGES; page++) {
      const reply = await this.#page(cursor, deadline);
      if ("error" in reply) {
        throw new Error(`The MCP server would not list its tools: ${reply.error.message}`);
      }
      definitions.push(...definitionsIn(reply.result));
      cursor = reply.result.nextCursor;
      if (!cursor) return definitions;
    }
    throw new Error(`The MCP server's list of tools has more than ${MOST_PAGES} pages.`);
  }

  /** Whether it answers one of the proxy's own requests, which the client must never see. */
  takes(reply: JSONRPCResponse): boolean {
    this.#waiting.get(reply.id)?.(reply);
    return String(reply.id).startsWith(this.#prefix);
  }

  #page(cursor: unknown, deadline: AbortSignal): Promise<JSONRPCResponse> {
    this.#sent += 1;
    const id = this.#prefix + this.#sent;
    return new Promise<JSONRPCResponse>((resolve, reject) => {
      this.#waiting.set(id, resolve);
      deadline.onabort = () =>
        reject(new Error(`The MCP server did not list its tools within ${LIST_SECONDS} s.`));
      this.send({ jsonrpc: "2.0", id, method: "tools/list", params: cursor ? { cursor } : {} });
    }).finally(() => this.#waiting.delete(id));
  }
}
