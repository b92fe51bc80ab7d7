import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { sendBare } from "./bare-http";

async function answered(reply) {
  const server = createServer((socket) =>
    socket.on("error", () => {}).once("data", () => socket.end(reply)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return sendBare(new URL(`http://localhost:${server.address().port}/`), {
    headers: {},
    body: "é",
    seconds: 30,
  }).catch(({ message }) => message);
}

const WHOLE = [
  "HTTP/1.1 201 Created\r\nContent-Length: 4\r\n\r\néab",
  "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 201 \r\ntransfer-encoding: chunked\r\n\r\n3;x=y\r\néa\r\n1\r\nb\r\n0\r\n",
];

test.each([...WHOLE, "HTTP/1.0 201 Created\r\n\r\néab"])("%j is read", async (reply) => {
  expect(await answered(reply)).toEqual({ status: 201, text: "éab" });
});

test("a reply that is cut anywhere, or is not HTTP, is no reply", async () => {
  const cut = WHOLE.flatMap((reply) =>
    Array.from(reply, (_character, length) => reply.slice(0, length)),
  );
  for (const reply of [
    ...cut,
    "SSH-2.0\r\n\r\n",
    "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n-1\r\n",
  ]) {
    expect(await answered(reply), JSON.stringify(reply)).toBe("the reply broke off");
  }
});
