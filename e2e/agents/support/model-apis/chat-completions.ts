// OpenAI's Chat Completions API.
import { textOf } from "./text-of";

export const chatCompletions = {
  path: /^\/v1\/chat\/completions(\?|$)/,

  read: ({ messages, tools }) => ({
    tools: tools ?? [],
    conversation: messages.map(({ role, content }) => ({
      isCall: role === "assistant",
      text: textOf(content),
    })),
  }),

  reply({ model, stream }, turn, call) {
    const message = call
      ? { role: "assistant", content: null, tool_calls: [toolCall(turn, call)] }
      : { role: "assistant", content: "Done." };
    const finish_reason = call ? "tool_calls" : "stop";
    const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
    const head = { id: `chatcmpl-${turn}`, created: 1, model };
    if (!stream) {
      const choices = [{ index: 0, message, finish_reason }];
      return { json: { ...head, object: "chat.completion", choices, usage } };
    }
    const chunk = { ...head, object: "chat.completion.chunk" };
    const events = [
      { ...chunk, choices: [{ index: 0, delta: message, finish_reason: null }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage },
      "[DONE]",
    ];
    return { events };
  },
};

function toolCall(turn, [name, input]) {
  const called = { name, arguments: JSON.stringify(input) };
  return { index: 0, id: `call_${turn}`, type: "function", function: called };
}
