import { standIn } from "./pending";

/**
 * A loopback proxy in front of a portal, for one test. `before` runs ahead of each request, and may
 * return "lose the request", "lose the reply" or "spoil the token". `after` runs once the portal has
 * answered.
 */
export function relayTo(url, { before = () => {}, after = () => {} }) {
  return standIn(async (request, response, body) => {
    const fault = await before(request.url, body);
    if (fault === "lose the request") return request.socket.destroy();
    const isPassedOn = ([name]) => /^(authorization|content-type|x-)/.test(name);
    if (fault === "spoil the token") request.headers.authorization += "x";
    const headers = Object.entries(request.headers).filter(isPassedOn);
    const left = new AbortController();
    response.on("close", () => left.abort());
    const sent = { method: request.method, headers, body: body || undefined, signal: left.signal };
    try {
      const reply = await fetch(url + request.url, sent);
      const text = await reply.text();
      await after(request.url, text);
      if (fault === "lose the reply") request.socket.destroy();
      else response.writeHead(reply.status).end(text);
    } catch {
      request.socket.destroy();
    }
  });
}
