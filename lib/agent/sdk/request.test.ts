import { once } from "node:events";
import { createServer } from "node:net";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { requestText } from "./request";

afterEach(() => vi.unstubAllEnvs());

const failureAt = (url) =>
  requestText(url, { seconds: 1, send: () => Promise.reject(new Error("no route")) }).catch(
    ({ message }) => message,
  );

test("a portal that cannot be reached is told of a proxy setting that might have helped", async () => {
  for (const name of ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"]) {
    vi.stubEnv(name, "");
  }
  expect(await failureAt("https://portal.example.test")).toMatch(/\(no route\)\.$/);
  vi.stubEnv("HTTPS_PROXY", "http://user:secret@proxy.example.test");
  expect(await failureAt("https://portal.example.test")).toMatch(
    /\(no route\)\. Holdpoint's client does not read HTTPS_PROXY\.$/,
  );
  for (const url of ["http://portal.example.test", "https://localhost:3000"]) {
    expect(await failureAt(url)).not.toContain("PROXY");
  }
});

async function answered(reply) {
  const server = createServer((socket) =>
    socket.on("error", () => {}).once("data", () => socket.end(reply)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return requestText(`http://localhost:${server.address().port}/`, { body: "é", seconds: 30 });
}

const WHOLE_REPLIES = [
  "HTTP/1.1 201 Created\r\nContent-Length: 4\r\n\r\néab",
  "HTTP/1.1 201 \r\ntransfer-encoding: chunked\r\n\r\n3\r\néa\r\n1\r\nb\r\n0\r\n\r\n",
];

test.each(WHOLE_REPLIES)("%j is read, and is no reply if it is cut anywhere", async (reply) => {
  expect(await answered(reply)).toBe("éab");
  for (let length = 0; length < reply.length; length += 1) {
    await expect(answered(reply.slice(0, length))).rejects.toMatchObject({ status: null });
  }
});

test("what is not HTTP is no reply", async () => {
  await expect(answered("SSH-2.0\r\n\r\n")).rejects.toMatchObject({ status: null });
});
