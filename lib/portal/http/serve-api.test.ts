import { once } from "node:events";
import { createServer, get } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { RequestContext } from "./request-context";
import { send } from "./serve-api";

/**
 * Sends what `bodyOf` yields to a client that has not begun to read, with a moment's patience in
 * place of minutes.
 */
async function download(bodyOf) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const replied = once(get({ host: "127.0.0.1", port: server.address().port }), "response");
  const [request, response] = await once(server, "request");
  const setTimeout = response.setTimeout.bind(response);
  response.setTimeout = (_ms, listener) => setTimeout(20, listener);
  const sending = send(new RequestContext(request, response, "id", []), {
    status: 200,
    type: "text/plain",
    body: bodyOf(response),
  });
  const ending = sending.then(
    () => "whole",
    ({ code }) => code,
  );
  return { ending, reply: (await replied)[0].on("error", () => {}) };
}

test("a download that its client does not read is broken off", async () => {
  const { ending } = await download(async function* () {
    for (let mebibytes = 0; mebibytes < 256; mebibytes++) yield Buffer.alloc(2 ** 20);
  });
  expect(await ending).toBe("ERR_STREAM_PREMATURE_CLOSE");
});

test("a stream that is quiet for as long goes on", async () => {
  const { ending, reply } = await download(async function* ({ socket }) {
    yield "before, ";
    await once(socket, "timeout");
    yield "after";
  });
  expect([(await reply.toArray()).join(""), await ending]).toEqual(["before, after", "whole"]);
});
