// Tools for the approval steps of agent frameworks, whose shapes are written out here so that none
// is a dependency. A framework only pauses and resumes. Its own "approved" counts for nothing,
// since each tool asks the portal again before it runs.
import { createHash } from "node:crypto";
import type { ToolCall } from "@/lib/core/pricing/tools/tool-call";
import type { Holdpoint } from "./holdpoint";
import { jsonOf, membersOf } from "./json";
import type { KeyedOutcome, ResumeOptions } from "./keyed";
import { ActionRefused } from "./outcome";
import { runAndReport } from "./reporting";
import { uptimeMs } from "./request";

/** A tool's name, or all of its call but the input. */
export type NamedTool = string | Omit<ToolCall, "input">;

export interface ApprovalOptions extends Pick<ResumeOptions, "holdSeconds" | "waitSeconds"> {
  /** Called each time that a call is found waiting. Keep its `holdId`, to know when to resume. */
  onHold?(outcome: KeyedOutcome): void | Promise<void>;
}

/** The part of the AI SDK's `ToolExecutionOptions` that is read here. */
export interface VercelCall {
  toolCallId: string;
  messages: { content: unknown }[];
  abortSignal?: AbortSignal;
}

/** The part of OpenAI Agents' `ToolCallDetails` that is read here. */
export interface OpenAiCall {
  toolCall?: { callId: string };
  signal?: AbortSignal;
}

/** The part of a LangGraph tool's or node's config that is read here. */
export interface LangGraphCall {
  toolCall?: { id?: string };
  configurable?: Record<string, unknown>;
  signal?: AbortSignal;
}

/** A framework runs an allowed tool at once. An answer older than this is asked for again. */
const ANSWER_MS = 60_000;
const MOST_RESUMES = 100_000;

/** `needsApproval` and `execute` for the AI SDK's `tool()`. A refusal throws `ActionRefused`. */
export function forVercel<Input extends object, Result, Call extends VercelCall = VercelCall>(
  holdpoint: Holdpoint,
  tool: NamedTool,
  run: (input: Input, call: Call) => Result,
  options: ApprovalOptions = {},
): {
  needsApproval: (input: Input, call: VercelCall) => Promise<boolean>;
  execute: (input: Input, call: Call) => Promise<Awaited<Result>>;
} {
  const calls = new KeyedCalls(holdpoint, tool, options);
  return {
    // The AI SDK asks again on resuming, and on a "no" drops the call with a reason of its own.
    needsApproval: async (input, call) => isResumed(call) || calls.isHeld(call.toolCallId, input),
    async execute(given, call): Promise<Awaited<Result>> {
      const input = structuredClone(given);
      const outcome = await calls.settle(call.toolCallId, input, call.abortSignal);
      if (!outcome.mayRun) throw new ActionRefused(outcome);
      return runAndReport(holdpoint, outcome, call.abortSignal, () => run(input, call));
    },
  };
}

/**
 * `needsApproval` and `execute` for OpenAI Agents' `tool()`. A refusal is returned as its message,
 * since the model would not be shown a thrown one.
 */
export function forOpenAiAgents<
  Input extends object,
  Result,
  Context = unknown,
  Call extends OpenAiCall = OpenAiCall,
>(
  holdpoint: Holdpoint,
  tool: NamedTool,
  run: (input: Input, context?: Context, call?: Call) => Result,
  options: ApprovalOptions = {},
): {
  needsApproval: (context: unknown, input: Input, callId?: string) => Promise<boolean>;
  execute: (input: Input, context?: Context, call?: Call) => Promise<Awaited<Result> | string>;
} {
  const calls = new KeyedCalls(holdpoint, tool, options);
  return {
    needsApproval: (_context, input, callId) => calls.isHeld(callId, input),
    async execute(given, context, call): Promise<Awaited<Result> | string> {
      const input = structuredClone(given);
      const outcome = await calls.settle(call?.toolCall?.callId, input, call?.signal);
      if (!outcome.mayRun) return outcome.message;
      return runAndReport(holdpoint, outcome, call?.signal, () => run(input, context, call));
    },
  };
}

/**
 * A function for LangGraph's `tool()`, or to call in a node with the node's config. While its hold
 * waits, it interrupts the graph with `{ holdpoint: outcome }`. A refusal of a model's call is
 * returned as its message, and any other throws `ActionRefused`.
 */
export function forLangGraph<
  Input extends object,
  Result,
  Call extends LangGraphCall = LangGraphCall,
>(
  holdpoint: Holdpoint,
  tool: NamedTool,
  run: (input: Input, config: Call) => Result,
  options: ApprovalOptions & { interrupt(value: { holdpoint: KeyedOutcome }): unknown },
): (input: Input, config: Call) => Promise<Awaited<Result> | string> {
  const calls = new KeyedCalls(holdpoint, tool, options);
  return async (given, config): Promise<Awaited<Result> | string> => {
    const input = structuredClone(given);
    // This names one run of one node, and is the same when that run is resumed.
    const task = config?.configurable?.checkpoint_ns;
    const callId = config?.toolCall?.id;
    const id = typeof task === "string" && task !== "" ? `${task} ${callId ?? ""}` : undefined;
    const outcome = await calls.settle(id, input, config?.signal);
    // `interrupt` returns once for each earlier resume, and only then stops the graph.
    for (let count = 0; outcome.status === "pending" && count < MOST_RESUMES; count++) {
      options.interrupt({ holdpoint: outcome });
    }
    if (outcome.mayRun) {
      return runAndReport(holdpoint, outcome, config?.signal, () => run(input, config));
    }
    if (callId === undefined) throw new ActionRefused(outcome);
    return outcome.message;
  };
}

/** One tool's calls, each known by the framework's id for it and by its input. */
class KeyedCalls {
  readonly #holdpoint: Holdpoint;
  readonly #tool: Omit<ToolCall, "input">;
  readonly #options: ApprovalOptions;
  /** Asking twice about a call that is not held would log it, and charge the budgets, twice. */
  readonly #answers = new Map<string, { outcome: KeyedOutcome; at: number }>();

  constructor(holdpoint: Holdpoint, tool: NamedTool, options: ApprovalOptions) {
    this.#holdpoint = holdpoint;
    this.#tool = typeof tool === "string" ? { tool } : tool;
    this.#options = options;
  }

  async isHeld(id: string | undefined, input: object): Promise<boolean> {
    const key = this.#keyOf(id, input);
    const { holdSeconds, onHold } = this.#options;
    const outcome = await this.#holdpoint.ask({ ...this.#tool, input }, { key, holdSeconds });
    if (outcome.status === "pending") await onHold?.(outcome);
    if (outcome.status === "pending" || outcome.status === "ready") return true;
    this.#forgetOldAnswers();
    this.#answers.set(key, { outcome, at: uptimeMs() });
    return false;
  }

  /** The tool may run once for each outcome of this that says so. */
  async settle(
    id: string | undefined,
    input: object,
    signal: AbortSignal | undefined,
  ): Promise<KeyedOutcome> {
    const key = this.#keyOf(id, input);
    const { holdSeconds, waitSeconds, onHold } = this.#options;
    this.#forgetOldAnswers();
    const known = this.#answers.get(key)?.outcome;
    this.#answers.delete(key);
    const call = { ...this.#tool, input };
    const outcome =
      known ?? (await this.#holdpoint.resume(call, { key, holdSeconds, waitSeconds, signal }));
    // An approval that has been spent gets its result first.
    if (!outcome.mayRun) signal?.throwIfAborted();
    if (outcome.status === "pending") await onHold?.(outcome);
    return outcome;
  }

  #forgetOldAnswers(): void {
    for (const [key, { at }] of this.#answers) {
      if (uptimeMs() - at > ANSWER_MS) this.#answers.delete(key);
    }
  }

  /** Some models number their calls afresh in each reply, so an id alone is not enough. */
  #keyOf(id: string | undefined, input: object): string {
    if (!id) {
      throw new TypeError(
        `${this.#tool.tool} was called without the framework's own arguments, which name the call.`,
      );
    }
    const call = jsonOf([this.#holdpoint.agent, id, this.#tool.tool, input]);
    return createHash("sha256").update(call).digest("hex");
  }
}

/** Whether the last message answers the AI SDK's request for the approval of this call. */
function isResumed({ toolCallId, messages }: VercelCall): boolean {
  const partsOf = (message: { content: unknown } | undefined): Record<string, unknown>[] =>
    Array.isArray(message?.content) ? message.content.map(membersOf) : [];
  const answered = partsOf(messages.at(-1))
    .filter(({ type }) => type === "tool-approval-response")
    .map(({ approvalId }) => approvalId);
  return messages
    .flatMap(partsOf)
    .some((part) => part.toolCallId === toolCallId && answered.includes(part.approvalId));
}
