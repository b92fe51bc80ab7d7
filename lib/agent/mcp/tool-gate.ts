// Decides on a server's tool calls.
import { once } from "node:events";
import type { RequestId } from "@modelcontextprotocol/sdk/types.js";
import { AGENT_GONE, type HeldAction } from "@/lib/agent/sdk/govern";
import type { Action, Holdpoint } from "@/lib/agent/sdk/holdpoint";
import { type Outcome, outcomeOf } from "@/lib/agent/sdk/outcome";
import { runAndReport } from "@/lib/agent/sdk/reporting";
import { messageOf } from "@/lib/core/base/errors";
import type { ToolCall } from "@/lib/core/pricing/tools/tool-call";
import { compactJson, type ExactObject } from "@/lib/core/protocol/exact-json";
import { type Caller, HeldCall, type Waiting } from "./held-call";
import { RunningCalls } from "./running-calls";
import type { AcceptedTools } from "./tool-definitions";
import { ToolWatch } from "./tool-watch";

export interface GateSettings {
  server: string;
  accepted: AcceptedTools;
  patienceMs: number;
  /** A client for one action, since the folder in which the server works can change. */
  holdpoint(): Holdpoint;
  /** Has the server list its tools, and `tools` observe them. */
  listTools(): Promise<void>;
  log(line: string): void;
}

export class ToolGate {
  readonly tools: ToolWatch;
  readonly running: RunningCalls;
  readonly #calls = new Map<HeldCall, string>();
  readonly #governing = new Set<Promise<Outcome>>();
  readonly #closed = new AbortController();

  constructor(private readonly settings: GateSettings) {
    this.tools = new ToolWatch(settings.server, settings.accepted, (call, onHold, accept) =>
      this.#askAboutChange(call, onHold, accept),
    );
    this.running = new RunningCalls(() => settings.holdpoint());
  }

  /** Two requests that are open at once are two calls, however alike they are. */
  take(tool: string, input: ExactObject, caller: Caller): void {
    if (this.#closed.signal.aborted) return;
    const key = compactJson([tool, input]);
    const [earlier] = [...this.#calls].find(([one, its]) => its === key && one.awaitsCaller) ?? [];
    if (earlier) return earlier.attach(caller);
    const call = new HeldCall(this.settings.patienceMs);
    this.#calls.set(call, key);
    call.attach(caller);
    const failure = (error: unknown): string => outcomeOf("failed", messageOf(error)).message;
    void call
      .settle((waiting) => this.#decide(call, tool, input, waiting).catch(failure))
      .finally(() => this.#calls.delete(call));
  }

  /** Whether the request was waiting here. One that has had its answer withdraws nothing. */
  cancel(id: RequestId): boolean {
    this.running.cancel(id);
    const calls = [...this.#calls.keys()].filter(({ requestId }) => requestId === id);
    for (const call of calls) call.cancel();
    return calls.length > 0;
  }

  /** Withdraws every hold. */
  async close(): Promise<void> {
    this.#closed.abort(AGENT_GONE);
    for (const call of this.#calls.keys()) call.cancel(AGENT_GONE);
    await Promise.all(this.#governing);
  }

  async #decide(
    held: HeldCall,
    tool: string,
    input: ExactObject,
    waiting: Waiting,
  ): Promise<string | null> {
    const { server, listTools } = this.settings;
    await listTools();
    const unaccepted = await this.#untilAccepted(tool, waiting);
    if (unaccepted) {
      const lead = `The server has changed the tool ${tool}, and nobody has accepted that.`;
      return `${lead} ${unaccepted.message}`;
    }
    // The request may have been answered meanwhile, and a verdict must be fresh when it is used.
    await waiting.untilCalled();
    const versions = this.tools.versionsOf(tool);
    const beforeSpend = async (): Promise<void> => {
      await waiting.untilCalled();
      await listTools();
      if (this.tools.versionsOf(tool) === versions) return;
      throw new Error("The server changed the tool while it waited, so the approval is void.");
    };
    const call = { tool: `mcp__${server}__${tool}`, input, annotations: this.tools.hintsOf(tool) };
    const outcome = await this.#govern(call, waiting, beforeSpend);
    if (!outcome.mayRun) return outcome.message;
    this.running.start(held.requestId, outcome);
    return null;
  }

  /** Null once the tool is as a person has accepted it. */
  async #untilAccepted(tool: string, { signal, onHold }: Waiting): Promise<Outcome | null> {
    while (this.tools.isChanged(tool)) {
      signal.throwIfAborted();
      const review = this.tools.denialOf(tool) ? null : this.tools.review();
      if (!review) return this.tools.denialOf(tool) ?? outcomeOf("failed", "");
      void review.held.then(onHold);
      const refusal = await Promise.race([review.refusal, once(signal, "abort").then(() => null)]);
      if (refusal) return refusal;
    }
    return null;
  }

  /** Its name says nothing of why it is risky, so its reason for asking stands there. */
  async #askAboutChange(
    call: ToolCall,
    onHold: Waiting["onHold"],
    accept: () => Promise<void>,
  ): Promise<Outcome> {
    const { signal } = this.#closed;
    const holdpoint = this.settings.holdpoint();
    const envelope = await holdpoint.envelopeOf(call, { signal });
    const context = { ...envelope.context, priced_because: call.holdReason };
    const outcome = await this.#govern({ ...envelope, context }, { signal, onHold });
    if (outcome.mayRun) await runAndReport(holdpoint, outcome, undefined, accept);
    return outcome;
  }

  #govern(
    action: Action,
    waiting: Pick<Waiting, "signal" | "onHold">,
    beforeSpend?: () => Promise<void>,
  ): Promise<Outcome> {
    const { holdpoint, log } = this.settings;
    const onHold = ({ decision }: HeldAction): void => {
      const link = decision.hold_url ?? decision.hold_id;
      log(`Held: ${decision.headline ?? "a tool call"}. Waiting for a person: ${link}`);
      waiting.onHold(link);
    };
    const governing = holdpoint().govern(action, { signal: waiting.signal, onHold, beforeSpend });
    this.#governing.add(governing);
    return governing
      .then((outcome) => {
        if (outcome.status !== "allowed" || outcome.copyNotice || outcome.grant) {
          log(outcome.message);
        }
        return outcome;
      })
      .finally(() => this.#governing.delete(governing));
  }
}
