import { Agent, Runner, RunState, setTraceProcessors, tool } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { forOpenAiAgents } from "holdpoint/client";
import { finish, holdpoint, input, name, pause, saved, schema, work } from "./job.mjs";

// By default OpenAI Agents sends its traces to OpenAI.
setTraceProcessors([]);
const replies = [[functionCall(name, input, { callId: "c1" })], [assistantMessage("Done.")]];
const model = new ScriptedModel(replies.slice(saved ? 1 : 0));

const holdIds: unknown[] = [];
const governed = tool({
  name,
  description: "",
  parameters: schema,
  ...forOpenAiAgents(holdpoint, name, work, { onHold: (held) => void holdIds.push(held.holdId) }),
});
const agent = new Agent({ name: "ops", model, tools: [governed] });
const state = saved ? await RunState.fromString(agent, saved) : null;
for (const interruption of state?.getInterruptions() ?? []) state?.approve(interruption);
const result = await new Runner({ tracingDisabled: true }).run(agent, state ?? "Tidy.");
if (result.interruptions.length > 0) pause(result.state.toString(), holdIds[0]);
else finish(model.lastCall?.request.input.at(-1));
