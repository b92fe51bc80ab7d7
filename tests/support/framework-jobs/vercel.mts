import { generateText, type ModelMessage, stepCountIs, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { forVercel } from "holdpoint/client";
import { finish, holdpoint, input, name, pause, saved, schema, work } from "./job.mjs";

const call = { type: "tool-call", toolCallId: "c1", toolName: name, input: JSON.stringify(input) };
const model = new MockLanguageModelV3({
  async doGenerate({ prompt }) {
    const isFirst = prompt.length === 1;
    return {
      content: [isFirst ? call : { type: "text", text: "Done." }],
      finishReason: { unified: isFirst ? "tool-calls" : "stop" },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    } as never;
  },
});

const holdIds: unknown[] = [];
const governed = tool({
  inputSchema: schema,
  ...forVercel(holdpoint, name, work, { onHold: (held) => void holdIds.push(held.holdId) }),
});
const messages: ModelMessage[] = saved ? JSON.parse(saved) : [{ role: "user", content: "Tidy." }];
const tools = { [name]: governed };
const result = await generateText({ model, tools, messages, stopWhen: stepCountIs(2) });
const request = result.content.find((part) => part.type === "tool-approval-request");
if (request) {
  const { approvalId } = request;
  messages.push(...result.response.messages, {
    role: "tool",
    content: [{ type: "tool-approval-response", approvalId, approved: true }],
  });
  pause(JSON.stringify(messages), holdIds[0]);
} else {
  finish(model.doGenerateCalls.at(-1)?.prompt.at(-1));
}
