import { AsyncLocalStorage } from "node:async_hooks";
import { type DestinationStream, type Logger, pino } from "pino";
import { messageOf, systemCode } from "@/lib/core/base/errors";

export type { Logger };

const ambient = new AsyncLocalStorage<{ id: string | null }>();
let ambientUsers = 0;

export function createLogger(level: string, stream: DestinationStream = process.stderr): Logger {
  const mixin = (): object => ({ request_id: ambientRequestId() ?? undefined });
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (name) => ({ level: name }) },
      serializers: { error: describeError },
      mixin,
    },
    stream,
  );
}

/**
 * Gives a request's id to code that cannot be handed a logger, which is Next's. The storage slows
 * every promise in the process, so it is on only while it is needed.
 */
export async function withRequestId(id: string, work: () => Promise<void>): Promise<void> {
  const store: { id: string | null } = { id };
  ambientUsers += 1;
  try {
    await ambient.run(store, work);
  } finally {
    // What the request began, such as a database connection, may outlive it.
    store.id = null;
    ambientUsers -= 1;
    if (ambientUsers === 0) ambient.disable();
  }
}

export function ambientRequestId(): string | null {
  return ambient.getStore()?.id ?? null;
}

export function stackOf(error: unknown): string[] | undefined {
  if (!(error instanceof Error)) return undefined;
  // The stack repeats the message, whose lines could pass for frames.
  return error.stack
    ?.replace(error.message, "")
    .split("\n")
    .filter((line) => /^ {4}at /.test(line))
    .slice(0, 8);
}

function describeError(error: unknown): object {
  const message = withoutValues(causeLineOf(messageOf(error).trim()).slice(0, 300));
  return {
    name: error instanceof Error ? error.name : typeof error,
    code: systemCode(error),
    message,
    stack: stackOf(error),
  };
}

/**
 * A value may hold line breaks, so only the cause's first line is kept. Before it Prisma quotes the
 * call, in lines that begin with no letter.
 */
function causeLineOf(message: string): string {
  const rest = message.replace(/^Invalid `.*` invocation(?::| in\n.*)/, "");
  return (rest === message ? /^.*/ : /^[a-z].*/im).exec(rest)?.[0] ?? "";
}

/**
 * Postgres and V8 quote the value that they could not take. It may hold quotes itself, so all that
 * follows goes too.
 */
function withoutValues(message: string): string {
  const parts = message.split(
    /(\b(?:constraint|relation|column|table|index|database|role|user|file) "[\w./-]+")/,
  );
  const quoting = parts.findIndex((part, at) => at % 2 === 0 && part.includes('"'));
  const kept =
    quoting < 0 ? message : `${parts.slice(0, quoting).join("")}${parts[quoting]?.split('"')[0]}…`;
  return kept.replace(/(Cannot convert ).*/, "$1…").replace(/\b([a-z]+:\/\/)\S+/g, "$1…");
}
