// Anthropic's Messages API.
import { textOf } from "./text-of";

export const messages = {
  path: /^\/v1\/messages(\?|$)/,

  read: (body) => ({
    tools: body.tools ?? [],
    conversation: body.messages.map(({ role, content }) => ({
      isCall: role === "assistant",
      text: textOf(content),
    })),
  }),

  reply({ model }, turn, call) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: `msg_${turn}`, type: "message", role: "assistant", model, usage };
    const block = call
      ? { type: "tool_use", id: `toolu_${turn}`, name: call[0], input: {} }
      : { type: "text", text: "" };
    const delta = call
      ? { type: "input_json_delta", partial_json: JSON.stringify(call[1]) }
      : { type: "text_delta", text: "Done." };
    const events = [
      { type: "message_start", message: { ...message, content: [] } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
    return { events };
  },
};
