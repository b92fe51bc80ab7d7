// The proxy's two ends, on the SDK's transports.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { OperatorError, systemCode } from "@/lib/core/base/errors";
import { parseExact } from "@/lib/core/protocol/exact-json";
import type { McpSdk } from "./load-sdk";
import { LONG_NUMBER, markedJson, withoutMarks } from "./long-numbers";

export interface Peer {
  transport: Transport;
  /** Settles once it has gone, and all that it sent has been read. */
  ended: Promise<unknown>;
}

interface StreamPeer extends Peer {
  /** Settles once all that was sent to it has been written, or it has had its time to read. */
  flush(): Promise<unknown>;
}

export interface ServerPeer extends Peer {
  /** Gives the status for the proxy to exit with. */
  stop(): Promise<number>;
}

export const OWN_VARIABLE = /^(HOLDPOINT|REEFLEX)_/i;

const MESSAGE_MIB = 64;
const MESSAGE_BYTES = MESSAGE_MIB * 1024 * 1024;
const NEWLINE = 0x0a;
/** The SDK's client kills the proxy 4 seconds after it hangs up, so the server must go sooner. */
const GRACE_MS = 1500;

/** Despite its name, the SDK's class is plain JSON-RPC over any two streams. */
export function streamPeer(sdk: McpSdk, input: Readable, output: Writable): StreamPeer {
  const lines = Readable.from(messagesIn(input));
  const unmarking = new Writable({
    decodeStrings: false,
    write: (json: string, _encoding, done) => output.write(withoutMarks(json), () => done()),
  });
  // A peer that stops reading is about to end its own output too.
  output.on("error", () => {});
  return {
    transport: new sdk.StdioServerTransport(lines, unmarking, { maxBufferSize: Infinity }),
    ended: new Promise((resolve) => lines.on("close", resolve)),
    flush: () =>
      Promise.race([new Promise((resolve) => unmarking.write("", resolve)), sleep(GRACE_MS)]),
  };
}

async function* messagesIn(input: Readable): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of input as AsyncIterable<Buffer>) {
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      parts.push(chunk.subarray(start, end));
      bytes += end - start;
      start = end;
      if (bytes > MESSAGE_BYTES) throw new Error(`A message is larger than ${MESSAGE_MIB} MiB.`);
      if (chunk[end - 1] !== NEWLINE) continue;
      const line = Buffer.concat(parts).toString().trim();
      for (const message of messagesOf(line)) yield Buffer.from(`${message}\n`);
      parts = [];
      bytes = 0;
    }
  }
}

/** The SDK knows no batches, so each member of one goes its own way. */
function messagesOf(line: string): string[] {
  if (line === "") return [];
  if (!line.startsWith("[") && !LONG_NUMBER.test(line)) return [line];
  try {
    JSON.parse(line);
    const value = parseExact(line);
    return (Array.isArray(value) ? value : [value]).map(markedJson);
  } catch {
    // The SDK reports it.
    return [line];
  }
}

export async function startServer(
  sdk: McpSdk,
  [program = "", ...words]: string[],
): Promise<ServerPeer> {
  const variables = Object.entries(process.env).filter(([name]) => !OWN_VARIABLE.test(name));
  const child = spawn(program, words, {
    env: Object.fromEntries(variables) as NodeJS.ProcessEnv,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = new Promise<number>((resolve) => {
    child.on("exit", (code, signal) =>
      resolve(code ?? 128 + constants.signals[signal ?? "SIGKILL"]),
    );
  });
  await once(child, "spawn").catch((error: unknown) => {
    throw new OperatorError(`${program} could not be started (${systemCode(error)}).`);
  });
  const peer = streamPeer(sdk, child.stdout, child.stdin);
  async function stop(): Promise<number> {
    child.stdin.end();
    for (const signal of ["SIGTERM", "SIGKILL"] as const) {
      await Promise.race([Promise.all([exited, peer.ended]), sleep(GRACE_MS)]);
      child.kill(signal);
    }
    return exited;
  }
  return { ...peer, stop };
}

export function httpServer(sdk: McpSdk, url: URL, headers: Record<string, string>): ServerPeer {
  let endSession: (status: number) => void;
  const ended = new Promise<number>((resolve) => {
    endSession = resolve;
  });
  const transport = new sdk.StreamableHTTPClientTransport(url, {
    requestInit: { headers },
    async fetch(address, init) {
      const body = typeof init?.body === "string" ? withoutMarks(init.body) : init?.body;
      const response = await fetch(address, { ...init, body });
      // The server has forgotten the session. Only the client can start another, by starting us.
      if (response.status === 404 && init?.method === "POST" && transport.sessionId) {
        setImmediate(endSession, 1);
      }
      return response;
    },
  });
  async function stop(): Promise<number> {
    await Promise.race([transport.terminateSession().catch(() => {}), sleep(GRACE_MS)]);
    await transport.close();
    return Promise.race([ended, 0]);
  }
  return { transport, ended, stop };
}
