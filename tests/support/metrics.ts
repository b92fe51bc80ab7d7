import { once } from "node:events";
import { request } from "node:http";

export const METRICS = { HOLDPOINT_METRICS_TOKEN: "a-token-for-the-scraper" };

export async function scrapeText(url) {
  const response = await fetch(`${url}/metrics`, {
    headers: { Authorization: `Bearer ${METRICS.HOLDPOINT_METRICS_TOKEN}` },
  });
  if (response.status !== 200) throw new Error(`The scrape got ${response.status}.`);
  return response.text();
}

/** Each sample, by its name and labels as they are written. */
export async function scrape(url) {
  return Object.fromEntries(
    [...(await scrapeText(url)).matchAll(/^(\w.*) (\S+)$/gm)].map(([, name, value]) => [
      name,
      Number(value),
    ]),
  );
}

/**
 * A POST that the server has begun to serve, and that stays under way until `finish` sends its
 * body.
 */
export async function beginPost(url, headers, body) {
  const sent = request(url, {
    method: "POST",
    headers: { ...headers, "Content-Length": Buffer.byteLength(body), Expect: "100-continue" },
  });
  const reply = once(sent, "response").then(
    async ([response]) => ({
      status: response.statusCode,
      headers: response.headers,
      body: JSON.parse(Buffer.concat(await response.toArray())),
    }),
    (error) => ({ error: error.code }),
  );
  await once(sent, "continue");
  return {
    reply,
    finish: () => {
      sent.end(body);
      return reply;
    },
    abandon: () => sent.destroy(),
  };
}
