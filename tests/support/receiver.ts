import { createDecipheriv, createECDH, hkdfSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** The setting without which a portal refuses to call a receiver. */
export const ALLOW_PRIVATE = { HOLDPOINT_ALLOW_PRIVATE_WEBHOOKS: "true" };

/**
 * An HTTP server on a loopback port that stands for a webhook's endpoint, Slack or a push service.
 * `answer(request, count)` gives `{status, headers, body}`, a function that takes the response, or
 * null to leave it hanging.
 */
export async function startReceiver(answer = () => ({})) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const bytes = await buffer(incoming);
    const request = {
      path: incoming.url,
      headers: incoming.headers,
      bytes,
      text: bytes.toString(),
      at: Date.now(),
      get json() {
        return JSON.parse(this.text);
      },
    };
    const reply = await answer(request, requests.push(request));
    if (typeof reply === "function") reply(response);
    else if (reply) response.writeHead(reply.status ?? 200, reply.headers).end(reply.body ?? "ok");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    requests,
    url: `http://127.0.0.1:${server.address().port}/hook/${randomBytes(12).toString("hex")}`,
    about: (text) => requests.filter((request) => request.text.includes(text)),
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}

/** A browser's side of Web Push, written from RFC 8291 and not with the library that encrypts. */
export function pushSubscriber(endpoint) {
  const ecdh = createECDH("prime256v1");
  const publicKey = ecdh.generateKeys();
  const auth = randomBytes(16);
  const derive = (secret, salt, info, length) =>
    Buffer.from(hkdfSync("sha256", secret, salt, info, length));
  return {
    subscription: {
      endpoint,
      keys: { p256dh: publicKey.toString("base64url"), auth: auth.toString("base64url") },
    },
    decrypt({ bytes }) {
      const salt = bytes.subarray(0, 16);
      const sender = bytes.subarray(21, 86);
      const record = bytes.subarray(86);
      const secret = derive(
        ecdh.computeSecret(sender),
        auth,
        Buffer.concat([Buffer.from("WebPush: info\0"), publicKey, sender]),
        32,
      );
      const cipher = createDecipheriv(
        "aes-128-gcm",
        derive(secret, salt, "Content-Encoding: aes128gcm\0", 16),
        derive(secret, salt, "Content-Encoding: nonce\0", 12),
      );
      const padded = Buffer.concat([
        cipher.setAuthTag(record.subarray(-16)).update(record.subarray(0, -16)),
        cipher.final(),
      ]);
      return JSON.parse(padded.subarray(0, padded.lastIndexOf(2)).toString());
    },
  };
}
