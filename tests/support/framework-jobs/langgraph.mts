import { deserialize, serialize } from "node:v8";
import { AIMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Command, interrupt, isInterrupted, MemorySaver } from "@langchain/langgraph";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { forLangGraph, type KeyedOutcome } from "holdpoint/client";
import { finish, holdpoint, input, name, pause, saved, schema, work } from "./job.mjs";

const checkpointer = new MemorySaver();
if (saved) Object.assign(checkpointer, deserialize(Buffer.from(saved, "base64")));

const governed = tool(forLangGraph(holdpoint, name, work, { interrupt }), { name, schema });
const reply = new AIMessage({ content: "", tool_calls: [{ id: "c1", name, args: input }] });
const graph = new StateGraph(MessagesAnnotation)
  .addNode("model", () => ({ messages: [reply] }))
  .addNode("tools", new ToolNode([governed]))
  .addEdge(START, "model")
  .addEdge("model", "tools")
  .compile({ checkpointer });
const result = await graph.invoke(saved ? new Command({ resume: true }) : { messages: [] }, {
  configurable: { thread_id: "t" },
});
if (isInterrupted<{ holdpoint: KeyedOutcome }>(result)) {
  const { storage, writes } = checkpointer;
  const holdId = result.__interrupt__[0]?.value?.holdpoint.holdId;
  pause(serialize({ storage, writes }).toString("base64"), holdId);
} else {
  finish(result.messages.at(-1)?.content);
}
