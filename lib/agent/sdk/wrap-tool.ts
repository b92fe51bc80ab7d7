// A governed function, as agent frameworks call it: the input, and then arguments of their own.
import type { HeldAction } from "./govern";
import { membersOf } from "./json";
import { ActionRefused, type Outcome } from "./outcome";
import { type Reporter, runAndReport } from "./reporting";

export interface GovernOptions {
  signal?: AbortSignal;
  /** Called for each action that is held, before the wait. */
  onHold?(held: HeldAction): void;
  /** Awaited after a person approves, and before that is spent. If it throws, the approval is void. */
  beforeSpend?(): Promise<void>;
}

/** The part of OpenAI Agents' `RunContext` by which it is known. */
interface RunContext {
  isToolApproved(...args: never[]): unknown;
}

/** After OpenAI Agents' run context, a refusal is returned as its message. */
export type WrappedTool<Input, Result, Context = GovernOptions | object, Details = object> = (
  input: Input,
  context?: Context,
  details?: Details,
) => Promise<Awaited<Result> | (Context extends RunContext ? string : never)>;

export function wrapTool<Input, Result, Context, Details>(
  reporter: Reporter,
  govern: (input: Input, options: GovernOptions) => Promise<Outcome>,
  run: (input: Input, context: Context, details: Details) => Result,
): WrappedTool<Input, Result, Context, Details> {
  const wrapped = async (given: Input, ...rest: [Context, Details]): Promise<Result | string> => {
    const input = structuredClone(given);
    const signal = signalIn(rest);
    const { onHold } = membersOf(rest[0]) as GovernOptions;
    const outcome = await govern(input, { signal, onHold });
    if (outcome.mayRun) return runAndReport(reporter, outcome, signal, () => run(input, ...rest));
    if (!isRunContext(rest[0])) throw new ActionRefused(outcome);
    // OpenAI Agents ends a run on the signal's own reason. For any other error it tells the model
    // only "Please try again", so the refusal has to be the tool's result.
    signal.throwIfAborted();
    return outcome.message;
  };
  return wrapped as WrappedTool<Input, Result, Context, Details>;
}

/** Vercel has `abortSignal` in its second argument, and OpenAI Agents `signal` in its third. */
function signalIn(rest: unknown[]): AbortSignal {
  const found = rest.map(membersOf).flatMap(({ signal, abortSignal }) => [signal, abortSignal]);
  return AbortSignal.any(found.filter((one) => one instanceof AbortSignal));
}

function isRunContext(value: unknown): value is RunContext {
  return typeof membersOf(value).isToolApproved === "function";
}
