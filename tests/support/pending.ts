import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished } from "vitest";

/** The gate's pending holds, once there are that many. */
export async function pendingHolds({ admin }, gate, count = 1) {
  let items;
  await expect
    .poll(async () => {
      items = (await admin.get(`/api/v1/inbox?gate=${gate.id}&status=pending`)).body.items;
      return items.length;
    })
    .toBe(count);
  return items;
}

/** A loopback server that answers as `answer` says, for one test. */
export async function standIn(answer) {
  const server = createServer(async (request, response) =>
    answer(request, response, Buffer.concat(await request.toArray()).toString()),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export const brokenLink = () => standIn((request) => request.socket.destroy());
