// A load generator on bare sockets. It shares the machine with what it measures, so it must cost
// little.
import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";

export async function openConnection(url) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1")
    .setNoDelay()
    .setEncoding("latin1");
  await once(socket, "connect");
  let received = "";
  let waiting = null;
  socket.on("data", (text) => {
    received += text;
    const split = received.indexOf("\r\n\r\n") + 4;
    if (
      split < 4 ||
      received.length < split + Number(/content-length: (\d+)/i.exec(received)?.[1] ?? 0)
    ) {
      return;
    }
    const reply = { status: Number(received.slice(9, 12)), text: received.slice(split) };
    received = "";
    waiting(reply);
  });
  socket
    .on("error", () => {})
    .on("close", () => waiting?.({ status: 0, text: "The connection closed." }));
  return {
    send: ({ path, headers, body }) =>
      new Promise((resolve) => {
        waiting = resolve;
        if (socket.destroyed) return resolve({ status: 0, text: "The connection closed." });
        socket.write(
          `${body ? "POST" : "GET"} ${path} HTTP/1.1\r\nHost: 127.0.0.1\r\n${headers}` +
            `Content-Length: ${body ? Buffer.byteLength(body) : 0}\r\n\r\n${body ?? ""}`,
        );
      }),
    close: () => socket.destroy(),
  };
}

/**
 * Each connection sends its next request as soon as the last is answered. Returns the seconds that
 * it took.
 */
export async function drive(url, { connections, seconds, next, onReply }) {
  const open = await Promise.all(Array.from({ length: connections }, () => openConnection(url)));
  const began = performance.now();
  await Promise.all(
    open.map(async (connection, position) => {
      while (performance.now() - began < seconds * 1000) {
        const request = next(position);
        if (!request) break;
        const sent = performance.now();
        const reply = await connection.send(request);
        await onReply(reply, request, performance.now() - sent);
        if (reply.status === 0) break;
      }
      connection.close();
    }),
  );
  return (performance.now() - began) / 1000;
}

export function bearer(token) {
  return `Authorization: Bearer ${token}\r\nContent-Type: application/json\r\n`;
}

export function signed({ secrets }, path, body) {
  const timestamp = Math.floor(Date.now() / 1000);
  const signature = createHmac("sha256", Buffer.from(secrets.evidence_signing_key, "hex"))
    .update(`${timestamp}.\n`)
    .update(body)
    .digest("hex");
  return {
    path,
    body,
    headers: `${bearer(secrets.gate_token)}X-Reeflex-Timestamp: ${timestamp}\r\nX-Reeflex-Signature: hmac-sha256=${signature}\r\n`,
  };
}

let pool = "";

/** Random, as clients' ids are. Ordered ones would flatter every index. */
export function randomId() {
  if (pool === "") pool = randomBytes(16 * 1024).toString("hex");
  const id = pool.slice(0, 32);
  pool = pool.slice(32);
  return id;
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(values.length * share) - 1)];
}

export function round(value, digits = 1) {
  return Number(value.toFixed(digits));
}
