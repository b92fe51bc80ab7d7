import { OutageNotes } from "@/lib/agent/journal/notes";
import { lossesOf } from "@/lib/agent/undo/losses";
import type { Safeguard } from "@/lib/agent/undo/safeguard";
import { priceAsBuiltIn, priceTool } from "@/lib/core/pricing/tools/price-tool";
import type { ToolCall, ToolSettings } from "@/lib/core/pricing/tools/tool-call";
import { type AgentIdentity, envelopeOfCall } from "@/lib/core/pricing/tools/call-envelope";
import { FAIL_MODES_LISTED, isFailMode } from "@/lib/core/protocol/fail-modes";
import type { PricedCall } from "./priced-call";
import { type EngineAccess, EngineClient } from "./engine-client";
import { withPlaceBinding } from "./bound-place";
import { FileReader } from "./file-reader";
import {
  type Answer,
  BRIEF_TRY,
  type FailMode,
  faultOf,
  governBatch,
  type HeldAction,
  type PreparedAction,
} from "./govern";
import { exactCopy, isRecord, membersOf } from "./json";
import {
  askByKey,
  type AskOptions,
  checkKeyedOptions,
  keyedFaultOf,
  type KeyedOutcome,
  keyedOutcomeOf,
  type KeyedStep,
  KEYS_UNKNOWN,
  resumeByKey,
  type ResumeOptions,
} from "./keyed";
import { type Outcome, outcomeOf } from "./outcome";
import { type ActionResult, type Delivery, reportOutcome } from "./reporting";
import { PortalError } from "./request";
import type { Resolver } from "./resolver";
import { surroundingsOf, type WorkingFolders } from "./surroundings";
import type { PlanOptions } from "./task-client";
import type { Envelope, Hold, ScreenedTask } from "./wire";
import { type GovernOptions, type WrappedTool, wrapTool } from "./wrap-tool";

export interface HoldpointOptions extends EngineAccess, ToolSettings, WorkingFolders {
  agent: AgentIdentity;
  /** By default the gate's, or else production. */
  environment?: string;
  /** How long to wait for a person; 900 by default. */
  maxWaitSeconds?: number;
  /** What may run in an outage, until an admin sets that for the gate; `closed` by default. */
  fail?: FailMode;
  /**
   * Answers holds here, in place of the portal. It needs the gate's own token, and its
   * `signingKey`.
   */
  resolver?: Resolver;
  signingKey?: string;
  /**
   * Gives what the developer asked the agent for. It is called only for a tool call that is held,
   * whose reviewer is shown the first 2,000 characters.
   */
  prompt?: () => string | null | Promise<string | null>;
}

/** A tool call is priced here. An envelope is sent as it is. */
export type Action = ToolCall | Envelope;

type Prepared = PreparedAction & { safeguard?: Safeguard };

export const USUAL_WAIT_SECONDS = 900;
const LONGEST_WAIT_SECONDS = 7 * 24 * 3600;

/**
 * Governs one agent session. Its secrets are private fields, so they show in no log and no
 * serialised state.
 */
export class Holdpoint {
  readonly engine: EngineClient;
  readonly agent: Readonly<AgentIdentity>;
  readonly #options: HoldpointOptions;
  readonly #seconds: number;
  #environment: string | undefined;
  #isEngineBuiltIn = false;

  constructor(options: HoldpointOptions) {
    const {
      agent,
      fail = "closed",
      maxWaitSeconds = USUAL_WAIT_SECONDS,
      resolver,
      signingKey,
      token,
    } = options;
    if (!token) throw new TypeError("token must be a gate token or an agent credential.");
    if (!agent?.namespace || !agent.session) {
      throw new TypeError("agent must have a namespace and a session.");
    }
    if (!isFailMode(fail)) {
      throw new TypeError(`fail must be ${FAIL_MODES_LISTED}.`);
    }
    if (!(maxWaitSeconds >= 0 && maxWaitSeconds <= LONGEST_WAIT_SECONDS)) {
      throw new TypeError(`maxWaitSeconds must be from 0 to ${LONGEST_WAIT_SECONDS}.`);
    }
    if (resolver && !(signingKey && token.startsWith("rfx_gate_"))) {
      throw new TypeError("A resolver needs the gate's own token and its signingKey.");
    }
    this.engine = new EngineClient(options);
    this.agent = agent;
    this.#options = options;
    this.#seconds = maxWaitSeconds;
    this.#environment = options.environment;
  }

  /**
   * Decides, waits for a person if need be, and spends the approval. A fault is an outcome too, so
   * it does not throw.
   */
  async govern(action: Action, options: GovernOptions = {}): Promise<Outcome> {
    return (await this.governAll([action], options))[0] as Outcome;
  }

  /** One outcome for each action. Either all may run, or none may. */
  async governAll(
    actions: Action[],
    { signal, onHold, beforeSpend }: GovernOptions = {},
  ): Promise<Outcome[]> {
    const { fail = "closed", resolver } = this.#options;
    let prepared: Prepared[];
    try {
      prepared = await Promise.all(actions.map((action) => this.#prepare(action, signal)));
    } catch (error) {
      const { status, cause } = faultOf(error, signal);
      return actions.map(() => outcomeOf(status, cause));
    }
    const outcomes = await governBatch(this.engine, prepared, {
      access: this.#options,
      fail,
      seconds: this.#seconds,
      signal,
      onHold,
      beforeSpend,
      resolve: resolver && ((held) => this.#resolve(resolver, held, signal)),
    });
    return Promise.all(outcomes.map((one, at) => prepared[at]?.safeguard?.settle(one) ?? one));
  }

  /**
   * Decides, and never waits. A held action is `pending`, and its hold outlives this process. Asking
   * again tells how the hold stands, and never uses its approval. It does not throw or fail open.
   */
  ask(action: Action, options: AskOptions): Promise<KeyedOutcome> {
    return this.#byKey(askByKey, action, { ...options });
  }

  /**
   * As `ask`, in any process of the same agent and session, but it uses an approval: the action is
   * `approved` exactly once. One that was never held is judged, and counted, afresh.
   */
  resume(action: Action, options: ResumeOptions): Promise<KeyedOutcome> {
    return this.#byKey(resumeByKey, action, { ...options });
  }

  /**
   * Tells the portal what became of the action. It never throws, takes about two seconds at most,
   * and makes no request for one that was plainly allowed. `wrap` and the adapters call it.
   */
  report(outcome: Outcome, result: ActionResult): Promise<Delivery> {
    return reportOutcome(this.#options, outcome, result);
  }

  /** Ends a hold that will not be resumed, or its unused approval. It throws a `PortalError`. */
  withdraw(holdId: string, reason: string = "The agent no longer needs it."): Promise<Hold> {
    return this.engine.withdraw(holdId, reason);
  }

  /**
   * The function runs only when it may, with the input as it was when asked and any further
   * arguments as they are. A `signal` or `abortSignal` in one of those ends the wait.
   * A refusal throws `ActionRefused`, but after OpenAI Agents' run context its message is returned.
   */
  wrap<Input extends object, Result, Context = GovernOptions | object, Details = object>(
    tool: string | Omit<ToolCall, "input">,
    run: (input: Input, context: Context, details: Details) => Result,
  ): WrappedTool<Input, Result, Context, Details> {
    const call = typeof tool === "string" ? { tool } : tool;
    return wrapTool(this, (input, options) => this.govern({ ...call, input }, options), run);
  }

  /**
   * Screens a whole task in this session, and has it planned if it may be. It throws a
   * `PortalError` when there is no answer.
   */
  async plan(task: string, options: Omit<PlanOptions, "session"> = {}): Promise<ScreenedTask> {
    return new (await import("./task-client")).TaskClient(this.#options).plan(task, {
      ...options,
      session: this.#options.agent.session,
    });
  }

  /**
   * What `govern` first sends, for a caller who takes the engine's steps one by one. The copy of
   * unsaved work is kept now.
   */
  async envelopeOf(given: Action, { signal }: { signal?: AbortSignal } = {}): Promise<Envelope> {
    const { envelope, safeguard } = await this.#prepare(given, signal);
    safeguard?.keep();
    return envelope;
  }

  async #byKey(
    attempt: typeof resumeByKey,
    action: Action,
    options: ResumeOptions,
  ): Promise<KeyedOutcome> {
    let prepared: Prepared | undefined;
    let step: KeyedStep | undefined;
    let answer: Answer;
    try {
      // The action is what it is now, whatever its caller does to it meanwhile.
      const given = exactCopy(action) as unknown as Action;
      checkKeyedOptions(options);
      if (!(await this.#hasBuiltInEngine(options.signal))) throw new Error(KEYS_UNKNOWN);
      prepared = await this.#prepare(given, options.signal, true);
      step = { ...prepared };
      answer = await attempt(this.engine, step, options);
    } catch (error) {
      answer = keyedFaultOf(error, options.signal);
    }
    const outcome = keyedOutcomeOf(options.key, answer, step);
    return { ...outcome, ...(await prepared?.safeguard?.settle(outcome)) };
  }

  /** Any other engine would ignore a key, and open a new hold each time that it was asked. */
  async #hasBuiltInEngine(signal: AbortSignal | undefined): Promise<boolean> {
    if (this.#isEngineBuiltIn) return true;
    try {
      const { gate } = await this.engine.gate({ signal });
      this.#environment ??= gate.environment ?? "production";
      this.#isEngineBuiltIn = true;
    } catch (error) {
      if (!(error instanceof PortalError && error.status === 404)) throw error;
    }
    return this.#isEngineBuiltIn;
  }

  async #prepare(
    given: Action,
    signal: AbortSignal | undefined,
    isKeyed: boolean = false,
  ): Promise<Prepared> {
    const action = exactCopy(given) as unknown as Action;
    if ("action" in action) return { envelope: this.#withWait(action) };
    const priced = { ...this.#price(action), isKeyed };
    const environment = this.#environment ?? (await this.#askEnvironment(signal));
    return this.#preparePriced(priced, environment, signal);
  }

  async #preparePriced(
    priced: PricedCall,
    environment: string,
    signal: AbortSignal | undefined,
  ): Promise<Prepared> {
    const { call, price, surroundings } = priced;
    const safeguard = await safeguardOf(priced, signal);
    price.holdReason ??= safeguard?.failure ?? null;
    const placed = await envelopeOfCall(
      call,
      price,
      this.#options.agent,
      environment,
      surroundings,
    );
    const envelope = this.#withWait(withPlaceBinding(placed, call, price));
    if (surroundings.reader.files.size > 0) {
      const files = (await import("./bound-files")).firstReport(priced, envelope);
      envelope.context = { ...envelope.context, files };
    }
    const prepared: Prepared = {
      envelope,
      safeguard,
      changedFile: () => this.#changedFile(priced),
      // Loaded on demand, since an allowed call needs none of it.
      isConfinedWork: async () =>
        (await import("@/lib/core/pricing/confined-work")).isConfinedWork(
          call,
          price,
          surroundings.place,
        ),
      withDetails: async () => (await import("./details")).addDetails(envelope, priced),
      pricedAs: async (builtIn) => {
        const again = {
          ...priced,
          builtIn,
          price: priceAsBuiltIn(call, surroundings.place, builtIn, price),
        };
        const replacement = await this.#preparePriced(again, environment, signal);
        // The copy of unsaved work that counts is the one for the price that is judged.
        await safeguard?.settle(outcomeOf("skipped", ""));
        prepared.safeguard = replacement.safeguard;
        return replacement;
      },
    };
    return prepared;
  }

  /** Pricing the call again finds a file that has appeared, too. */
  async #changedFile({ call, surroundings, builtIn }: PricedCall): Promise<string | null> {
    const { changedFile } = await import("./bound-files");
    const reader = new FileReader();
    const place = { ...surroundings.place, files: reader };
    const price = priceTool(call, place, this.#options);
    if (builtIn !== undefined) priceAsBuiltIn(call, place, builtIn, price);
    return changedFile(surroundings, { ...surroundings, place, reader });
  }

  #withWait(envelope: Envelope): Envelope {
    return { ...envelope, context: { ...envelope.context, max_wait_seconds: this.#seconds } };
  }

  #price(call: ToolCall): PricedCall {
    if (typeof call.tool !== "string" || !isRecord(call.input)) {
      throw new TypeError("A tool call is { tool, input }, with a name and an object.");
    }
    if (
      call.holdReason !== undefined &&
      !(typeof call.holdReason === "string" && call.holdReason.trim())
    ) {
      throw new TypeError("holdReason must say why a person is needed.");
    }
    const surroundings = surroundingsOf(this.#options);
    const agentCall = { ...call, namespace: this.#options.agent.namespace };
    const price = priceTool(agentCall, surroundings.place, this.#options);
    return { call: agentCall, price, surroundings, prompt: this.#options.prompt };
  }

  async #askEnvironment(signal: AbortSignal | undefined): Promise<string> {
    const { failMode, outage } = new OutageNotes(this.#options);
    const isClosed = (failMode ?? this.#options.fail ?? "closed") === "closed";
    try {
      const { gate } = await this.engine.gate({ signal, ...(outage && !isClosed && BRIEF_TRY) });
      this.#environment = gate.environment ?? "production";
      return this.#environment;
    } catch (error) {
      // Only the built-in engine has the route.
      if (error instanceof PortalError && error.status === 404) {
        this.#environment = "production";
        return this.#environment;
      }
      if (isClosed) throw error;
      return "production";
    }
  }

  /** The modules that sign are loaded on demand, since a hook never signs anything. */
  async #resolve(
    resolver: Resolver,
    held: HeldAction[],
    signal: AbortSignal | undefined,
  ): Promise<Answer> {
    const [{ GateClient }, { resolveAtGate }] = await Promise.all([
      import("./gate-client"),
      import("./resolver"),
    ]);
    const { url, token: gateToken, signingKey = "", allowHttp } = this.#options;
    const gate = new GateClient({ url, gateToken, signingKey, allowHttp });
    return resolveAtGate(this.engine, gate, resolver, held, this.#seconds, signal);
  }
}

/** Copies the unsaved work that the call could destroy. Most calls have none, and load nothing. */
async function safeguardOf(
  { call, price, surroundings: { place } }: PricedCall,
  signal: AbortSignal | undefined,
): Promise<Safeguard | undefined> {
  const { project, home } = place;
  const losses = lossesOf(price, place);
  if (project === null || losses.length === 0) return undefined;
  const { command } = membersOf(call.input);
  const before =
    typeof command === "string" ? command : `${call.tool} ${price.target.ref ?? ""}`.trim();
  const { Safeguard } = await import("@/lib/agent/undo/safeguard");
  return Safeguard.of({ losses, project, home, before, signal });
}
