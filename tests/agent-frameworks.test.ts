// A wrapped tool inside the real frameworks, whose models follow a script.
import { generateText, stepCountIs, tool as vercelTool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { Agent, RunContext, Runner, setTraceProcessors, tool as agentsTool } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { ActionRefused, Holdpoint } from "@/lib/agent/sdk";
import { typesOf, unique } from "./support/callers";
import { pendingHolds } from "./support/pending";
import { decide, startPortal } from "./support/portal";

const NAME = "purge_bucket";
const INPUT = { bucket: "logs" };
const SCHEMA = z.object({ bucket: z.string() });

// By default OpenAI Agents sends its traces to OpenAI.
setTraceProcessors([]);

let t, gate, purge, execute;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
  purge = vi.fn(() => "Purged.");
  const agent = { namespace: "ops", session: unique("s") };
  execute = new Holdpoint({ url: t.url, token: gate.secrets.gate_token, agent }).wrap(NAME, purge);
});

/** Each runner has its model call the tool once, and returns what the model was then sent. */
async function runVercel(abortSignal) {
  const input = JSON.stringify(INPUT);
  const call = { type: "tool-call", toolCallId: "c1", toolName: NAME, input };
  const replies = [
    { content: [call], finishReason: { unified: "tool-calls" } },
    { content: [{ type: "text", text: "Done." }], finishReason: { unified: "stop" } },
  ];
  const model = new MockLanguageModelV3({
    doGenerate: async (request) => {
      request.abortSignal?.throwIfAborted();
      return { ...replies.shift(), usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
    },
  });
  await generateText({
    model,
    prompt: "Tidy up.",
    tools: { [NAME]: vercelTool({ inputSchema: SCHEMA, execute }) },
    stopWhen: stepCountIs(2),
    experimental_context: { user: "ada" },
    abortSignal,
  });
  return JSON.stringify(model.doGenerateCalls[1].prompt.at(-1));
}

async function runOpenAiAgents(signal, toolOptions = {}) {
  const model = new ScriptedModel([
    [functionCall(NAME, INPUT, { callId: "c1" })],
    [assistantMessage("Done.")],
  ]);
  const options = { name: NAME, description: "", parameters: SCHEMA, execute, ...toolOptions };
  const agent = new Agent({ name: "ops", model, tools: [agentsTool(options)] });
  const runner = new Runner({ tracingDisabled: true });
  await runner.run(agent, "Tidy up.", { context: { user: "ada" }, signal });
  return JSON.stringify(model.lastCall.request.input.at(-1));
}

describe.each([
  ["Vercel's AI SDK", runVercel, [{ toolCallId: "c1", experimental_context: { user: "ada" } }]],
  [
    "OpenAI Agents",
    runOpenAiAgents,
    [{ context: { user: "ada" } }, { toolCall: { callId: "c1" } }],
  ],
])("in %s", (_name, run, ownArguments) => {
  test("an approved tool runs, and gets the framework's own arguments", async () => {
    const running = run();
    await decide(t.admin, (await pendingHolds(t, gate))[0], "approve");
    expect(await running).toContain("Purged.");
    expect(purge.mock.calls).toMatchObject([[INPUT, ...ownArguments]]);
  });

  test("the model is told of a denial and its reason, and not to try again", async () => {
    const running = run();
    await decide(t.admin, (await pendingHolds(t, gate))[0], "deny", "Legal needs those");
    const told = await running;
    expect(told).toMatch(/Holdpoint denied this action.*Legal needs those.*Do not seek/);
    expect(told).not.toContain("try again");
    expect(purge).not.toHaveBeenCalled();
  });

  test("aborting the run withdraws the hold, so that no approval can start the tool", async () => {
    const controller = new AbortController();
    const ended = run(controller.signal).catch((error) => error);
    const [hold] = await pendingHolds(t, gate);
    controller.abort();
    expect(await ended).toMatchObject({ name: "AbortError" });
    await expect.poll(() => typesOf(t, gate)).toContain("hold.withdrawn");
    expect((await decide(t.admin, hold, "approve")).status).toBe(409);
    expect(purge).not.toHaveBeenCalled();
  });
});

test("given OpenAI Agents' details without its run context, a refusal is thrown", async () => {
  const errorFunction = vi.fn(() => ({ purged: false }));
  const running = runOpenAiAgents(undefined, {
    execute: (input, _context, details) => execute(input, details),
    outputSchema: z.object({ purged: z.boolean() }),
    errorFunction,
  });
  await decide(t.admin, (await pendingHolds(t, gate))[0], "deny");
  expect(await running).toContain("purged");
  const [context, error] = errorFunction.mock.calls[0];
  expect([context, error]).toEqual([expect.any(RunContext), expect.any(ActionRefused)]);
});
