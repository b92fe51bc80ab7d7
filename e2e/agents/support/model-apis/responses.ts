// OpenAI's Responses API. An input that is a string makes a call of a free-form tool, as for a patch.
import { textOf } from "./text-of";

export const responses = {
  path: /^\/v1\/responses(\?|$)/,

  read({ input, tools }) {
    const items = typeof input === "string" ? [{ content: input }] : input;
    return {
      tools: tools?.length ? tools : (items.find((item) => item.tools)?.tools ?? []),
      conversation: items.map(({ type = "", output, content }) => ({
        isCall: type.endsWith("_call"),
        text: textOf(output ?? content),
      })),
    };
  },

  reply({ model, stream }, turn, call) {
    const item = call ? callItem(turn, call) : lastWord(turn);
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    const id = `resp_${turn}`;
    const response = { id, object: "response", status: "completed", model, output: [item], usage };
    if (!stream) return { json: response };
    const events = [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response },
    ];
    return { events };
  },
};

function callItem(turn, [name, input, more]) {
  const named = { id: `item_${turn}`, call_id: `call_${turn}`, name, status: "completed", ...more };
  return typeof input === "string"
    ? { ...named, type: "custom_tool_call", input }
    : { ...named, type: "function_call", arguments: JSON.stringify(input) };
}

function lastWord(turn) {
  const content = [{ type: "output_text", text: "Done.", annotations: [] }];
  return { id: `item_${turn}`, type: "message", role: "assistant", status: "completed", content };
}
