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
    const events = [
      { type: "message_start", message: { ...message, content: [] } },
      // A list of calls is made in one reply.
      ...(Array.isArray(call?.[0]) ? call : [call]).flatMap((one, at) =>
        blockEvents(one, turn, at),
      ),
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
    return { events };
  },
};

function blockEvents(call, turn, index) {
  const id = index === 0 ? `toolu_${turn}` : `toolu_${turn}_${index}`;
  const block = call
    ? { type: "tool_use", id, name: call[0], input: {} }
    : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call[1]) }
    : { type: "text_delta", text: "Done." };
  return [
    { type: "content_block_start", index, content_block: block },
    { type: "content_block_delta", index, delta },
    { type: "content_block_stop", index },
  ];
}
