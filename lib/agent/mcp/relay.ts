// Passes every message between a client and a server, and sends tool calls by way of the gate.
import { fileURLToPath } from "node:url";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type {
  JSONRPCMessage,
  JSONRPCRequest,
  JSONRPCResponse,
  RequestId,
} from "@modelcontextprotocol/sdk/types.js";
import type { Holdpoint } from "@/lib/agent/sdk/holdpoint";
import { isRecord, membersOf } from "@/lib/agent/sdk/json";
import { messageOf } from "@/lib/core/base/errors";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import type { Caller } from "./held-call";
import type { McpSdk } from "./load-sdk";
import { exactly } from "./long-numbers";
import { definitionsIn } from "./tool-definitions";
import { type GateSettings, ToolGate } from "./tool-gate";
import { ToolLister } from "./tool-lister";

/** What the client has said of itself. */
export interface ClientFacts {
  name?: string;
  /** The first folder that it gave the server to work in. */
  root?: string;
}

export interface RelaySettings extends Omit<GateSettings, "holdpoint" | "listTools"> {
  holdpoint(client: ClientFacts): Holdpoint;
}

/** A server may be laxer about spelling than the protocol is. */
const TOOL_CALL = /^\s*tools\/call\s*$/iu;
/** Go's JSON decoder ignores case, so it would take one of these over the field that was judged. */
const SECOND_SPELLING = /^(name|arguments)$/iu;
/** The server's own progress follows under the same token, and progress must not go back. */
const PROGRESS_STEP = 1e-6;

export class Relay {
  readonly gate: ToolGate;
  readonly #lister = new ToolLister((request) => this.#toServer(request));
  readonly #facts: ClientFacts = {};
  #initializeId: RequestId | undefined;
  #hasListed = false;
  #isRefreshing = false;
  /** Over HTTP a later message could overtake the handshake, so it waits for this. */
  #handshake: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly sdk: McpSdk,
    private readonly client: Transport,
    private readonly server: Transport,
    private readonly settings: RelaySettings,
  ) {
    this.gate = new ToolGate({
      ...settings,
      holdpoint: () => settings.holdpoint(this.#facts),
      listTools: () => this.#listTools(),
    });
    client.onmessage = (message) => this.#fromClient(message);
    server.onmessage = (message) => this.#fromServer(message);
    client.onerror = (error) => {
      const message = faultWords("client", error);
      settings.log(message);
      this.#toClient(errorReply(undefined, sdk.ErrorCode.InvalidRequest, message));
    };
    server.onerror = (error) => settings.log(faultWords("server", error));
  }

  async start(): Promise<void> {
    await this.server.start();
    await this.client.start();
  }

  #fromClient(message: JSONRPCMessage): void {
    if (!("method" in message)) {
      if ("result" in message) this.#noteRoots(message.result.roots);
      return this.#toServer(message);
    }
    const { method, params } = message;
    if (TOOL_CALL.test(method)) {
      if ("id" in message) return this.#takeCall(message);
      return this.settings.log("A tool call with no id was dropped, since it can have no answer.");
    }
    if (method === "notifications/cancelled") {
      const id = params?.requestId;
      if ((typeof id === "string" || typeof id === "number") && this.gate.cancel(id)) return;
    }
    if (method === "initialize" && "id" in message) {
      const { name } = membersOf(params?.clientInfo);
      if (typeof name === "string") this.#facts.name = name;
      this.#initializeId = message.id;
    }
    this.#toServer(message);
  }

  #fromServer(message: JSONRPCMessage): void {
    if ("method" in message) {
      if (message.method === "notifications/tools/list_changed") this.#refreshTools();
    } else if (this.#lister.takes(message)) {
      return;
    } else if ("result" in message) {
      const { protocolVersion } = message.result;
      if (message.id === this.#initializeId && typeof protocolVersion === "string") {
        this.server.setProtocolVersion?.(protocolVersion);
      }
      // What the client is shown counts too, since a server could show the proxy something else.
      const shown = definitionsIn(message.result);
      if (shown.length > 0) this.#unawaited(this.gate.tools.observe(shown));
    }
    this.#toClient(message);
    if (!("method" in message)) this.gate.running.answer(message);
  }

  #takeCall(request: JSONRPCRequest): void {
    const { name, arguments: given, ...others } = request.params ?? {};
    const input = given ?? {};
    const isAmbiguous = Object.keys(others).some((key) => SECOND_SPELLING.test(key));
    if (typeof name === "string" && name !== "" && isRecord(input) && !isAmbiguous) {
      return this.gate.take(name, exactly(input) as ExactObject, this.#callerOf(request));
    }
    const message = "A tool call has one name, and at most one object of arguments.";
    this.#toClient(errorReply(request.id, this.sdk.ErrorCode.InvalidParams, message));
  }

  #callerOf(request: JSONRPCRequest): Caller {
    const { id, params } = request;
    const progressToken = params?._meta?.progressToken;
    let reports = 0;
    return {
      id,
      run: () => this.#toServer(request),
      // A client that asked for a task can read only a task, or an error.
      refuse: (text) =>
        this.#toClient(
          params?.task
            ? errorReply(id, this.sdk.ErrorCode.InvalidRequest, text)
            : { jsonrpc: "2.0", id, result: { content: [{ type: "text", text }], isError: true } },
        ),
      progress: (message) => {
        if (progressToken === undefined) return;
        reports += 1;
        this.#toClient({
          jsonrpc: "2.0",
          method: "notifications/progress",
          params: { progressToken, progress: reports * PROGRESS_STEP, message },
        });
      },
    };
  }

  /** A server that is busy with a long call may not answer, and then its last list stands. */
  async #listTools(): Promise<void> {
    const definitions = await this.#lister.list().catch((error: unknown) => {
      if (this.#hasListed) return [];
      throw error;
    });
    await this.gate.tools.observe(definitions);
    this.#hasListed = true;
  }

  /** A server may announce each of a hundred tools. What this misses, the next call finds. */
  #refreshTools(): void {
    if (this.#isRefreshing) return;
    this.#isRefreshing = true;
    const listing = this.#listTools().finally(() => {
      this.#isRefreshing = false;
    });
    this.#unawaited(listing);
  }

  #noteRoots(roots: unknown): void {
    if (!Array.isArray(roots)) return;
    try {
      this.#facts.root = fileURLToPath(String(membersOf(roots[0]).uri));
    } catch {
      // It names no folder on this machine, so the server stays where it was.
    }
  }

  #toServer(message: JSONRPCMessage): void {
    const sending = this.#handshake
      .then(() => this.server.send(message))
      .catch((error: unknown) => {
        if (!("method" in message && "id" in message)) return;
        this.gate.running.lose(message.id);
        const words = faultWords("server", error);
        this.#fromServer(errorReply(message.id, this.sdk.ErrorCode.InternalError, words));
      });
    const method = "method" in message ? message.method : null;
    if (method === "initialize" || method === "notifications/initialized") {
      this.#handshake = sending;
    }
  }

  #toClient(message: JSONRPCMessage): void {
    this.#unawaited(this.client.send(message));
  }

  #unawaited(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.settings.log(messageOf(error)));
  }
}

function errorReply(id: RequestId | undefined, code: number, message: string): JSONRPCResponse {
  return { jsonrpc: "2.0", id, error: { code, message } };
}

/** A parser's own words would quote the message, and a server's might quote a header. */
function faultWords(peer: "client" | "server", error: unknown): string {
  const { name, code, cause } = Object(error) as { name?: string; code?: unknown; cause?: unknown };
  if (name === "SyntaxError" || name?.endsWith("ZodError")) {
    return `The MCP ${peer} sent something that is not a JSON-RPC message, so it was dropped.`;
  }
  if (typeof code === "number" && code >= 300) {
    const advice = code === 401 || code === 403 ? " Give its credential with --header." : "";
    return `The MCP server answered with the HTTP status ${code}.${advice}`;
  }
  return `The connection to the MCP ${peer} failed: ${messageOf(cause ?? error)}`;
}
