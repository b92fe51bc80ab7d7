// A model that follows a script, behind the four APIs that the agents speak, on loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { chatCompletions } from "./model-apis/chat-completions";
import { generateContent } from "./model-apis/generate-content";
import { messages } from "./model-apis/messages";
import { responses } from "./model-apis/responses";

/**
 * Each has `path`; `read(body)`, which gives the tools on offer and the conversation as
 * `{ isCall, text }`; and `reply(body, turn, call, url)`, which gives `{ events }` or `{ json }`.
 */
const APIS = [messages, responses, chatCompletions, generateContent];

export class ScriptedModel {
  /** One reply each, as `[tool, input]`. After the last, the model says "Done." */
  calls = [];
  /** The tools that the agent last offered, as it described them. */
  tools = [];
  /** The conversation as the agent last sent it. */
  #conversation = [];
  #server = createServer((request, response) => void this.#answer(request, response));

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  close() {
    this.#server.closeAllConnections();
    this.#server.close();
  }

  /** All that the agent told the model after the call at this position, and before the next. */
  toldAfter(position) {
    const calls = this.#conversation.flatMap(({ isCall }, at) => (isCall ? [at] : []));
    const start = calls[position];
    if (start === undefined) return "";
    const told = this.#conversation.slice(start + 1, calls[position + 1]);
    return told.map(({ text }) => text).join("\n");
  }

  async #answer(request, response) {
    const api = APIS.find(({ path }) => path.test(request.url));
    if (!api || request.method !== "POST") return response.writeHead(404).end();
    const bytes = await buffer(request).catch(() => null);
    if (!bytes) return response.destroy();
    const isZipped = request.headers["content-encoding"] === "gzip";
    const body = JSON.parse(isZipped ? gunzipSync(bytes) : bytes);
    const { tools, conversation } = api.read(body);
    // An agent's side questions, such as for a title, offer no tools.
    const isMain = tools.length > 0;
    if (isMain) {
      this.tools = tools;
      this.#conversation = conversation;
    }
    const turn = conversation.filter(({ isCall }) => isCall).length;
    send(response, api.reply(body, turn, isMain ? this.calls[turn] : undefined, request.url));
  }
}

function send(response, { json, events }) {
  if (json) {
    return response
      .writeHead(200, { "Content-Type": "application/json" })
      .end(JSON.stringify(json));
  }
  response.writeHead(200, { "Content-Type": "text/event-stream" });
  for (const event of events) {
    if (event.type) response.write(`event: ${event.type}\n`);
    response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
  }
  response.end();
}
