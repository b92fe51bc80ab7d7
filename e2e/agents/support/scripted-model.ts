// A model that follows a script, behind Anthropic's Messages API on loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export class ScriptedModel {
  /** One reply each, as `[tool, input]`. After the last, the model says "Done." */
  calls = [];
  /** The conversation as the agent last sent it. */
  #messages = [];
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
    const replies = this.#messages.flatMap(({ role }, at) => (role === "assistant" ? [at] : []));
    const start = replies[position];
    if (start === undefined) return "";
    return textOf(this.#messages.slice(start + 1, replies[position + 1]));
  }

  async #answer(request, response) {
    if (!/^\/v1\/messages(\?|$)/.test(request.url)) return response.writeHead(404).end();
    const { model, messages, tools = [] } = await json(request);
    // The agent's side questions, such as for a title, offer no tools.
    const isMain = tools.length > 0;
    if (isMain) this.#messages = messages;
    const turn = messages.filter(({ role }) => role === "assistant").length;
    const call = isMain ? this.calls[turn] : undefined;
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    for (const event of eventsOf(model, turn, call)) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }
}

function eventsOf(model, turn, call) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${turn}`, type: "message", role: "assistant", model, usage };
  const block = call
    ? { type: "tool_use", id: `toolu_${turn}`, name: call[0], input: {} }
    : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call[1]) }
    : { type: "text_delta", text: "Done." };
  return [
    { type: "message_start", message: { ...message, content: [] } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function textOf(content) {
  if (typeof content === "string") return content;
  return content.map((part) => part.text ?? textOf(part.content ?? "")).join("\n");
}
