// One HTTP/1.1 exchange on a socket of its own. A hook makes a single request, and node:http would
// add a fifth of Node's start-up time to each tool call.
import { connect } from "node:net";
import { type Reply, type Sent, sendByNode } from "@/lib/agent/sdk/request";
import { systemCode } from "@/lib/core/base/errors";

export async function sendBare(url: URL, sent: Sent): Promise<Reply> {
  if (url.protocol !== "http:") return sendByNode(url, sent);
  // Resolving a name costs as much again, and localhost is nearly always this address.
  if (url.hostname !== "localhost") {
    return exchange(url.hostname.replace(/^\[|\]$/g, ""), url, sent);
  }
  return exchange("127.0.0.1", url, sent).catch((error: unknown) =>
    systemCode(error) === "ECONNREFUSED" ? exchange("localhost", url, sent) : Promise.reject(error),
  );
}

function exchange(
  host: string,
  url: URL,
  { headers, body, seconds, signal }: Sent,
): Promise<Reply> {
  const fields = {
    Host: url.host,
    Connection: "close",
    ...headers,
    ...(body !== undefined && { "Content-Length": Buffer.byteLength(body) }),
  };
  const head = `${body === undefined ? "GET" : "POST"} ${url.pathname}${url.search} HTTP/1.1\r\n${Object.entries(
    fields,
  )
    .map(([name, value]) => `${name}: ${value}\r\n`)
    .join("")}\r\n`;
  return new Promise((resolve, reject) => {
    const socket = connect({ host, port: Number(url.port || 80), signal });
    const timer = setTimeout(() => socket.destroy(new Error("no answer in time")), seconds * 1000);
    let received = "";
    const settle = (hasEnded: boolean): void => {
      const reply = replyIn(received, hasEnded);
      if (reply) resolve(reply);
      else if (hasEnded) reject(new Error("the reply broke off"));
    };
    socket
      .on("error", reject)
      .on("close", () => (clearTimeout(timer), settle(true)))
      .on("data", (part) => ((received += part.toString("latin1")), settle(false)));
    socket.write(head + (body ?? ""));
  });
}

/** Null until it is whole. `received` has a character for each byte. */
function replyIn(received: string, hasEnded: boolean): Reply | null {
  const start = received.indexOf("\r\n\r\n") + 4;
  if (start < 4 || !received.startsWith("HTTP/1.")) return null;
  const [status, head, rest] = [
    Number(received.slice(9, 12)),
    received.slice(0, start).toLowerCase(),
    received.slice(start),
  ];
  if (status < 200) return replyIn(rest, hasEnded);
  const length = head.split("\r\ncontent-length:")[1];
  const body = head.includes("\r\ntransfer-encoding:")
    ? joinedChunks(rest)
    : length === undefined
      ? hasEnded
        ? rest
        : null
      : rest.length >= parseInt(length)
        ? rest.slice(0, parseInt(length))
        : null;
  return body === null ? null : { status, text: Buffer.from(body, "latin1").toString() };
}

function joinedChunks(chunks: string): string | null {
  let joined = "";
  for (let position = 0; ;) {
    const start = chunks.indexOf("\r\n", position) + 2;
    const size = parseInt(chunks.slice(position, start), 16);
    if (start < 2 || !(size >= 0) || start + size > chunks.length) return null;
    if (size === 0) return joined;
    joined += chunks.slice(start, start + size);
    position = start + size + 2;
  }
}
