import { once } from "node:events";
import { connect } from "node:net";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { evidenceRecord, holdRecord, said } from "./support/callers";
import { risky } from "./support/envelopes";
import { beginPost, METRICS, scrape } from "./support/metrics";
import { decide, startPortal } from "./support/portal";

const MOST = 20;
let t, gate;

beforeAll(async () => {
  t = await startPortal({
    settings: { ...METRICS, HOLDPOINT_MAX_REQUESTS: String(MOST) },
    timedWork: false,
  });
  gate = await t.addGate();
});
// The one that is left is the scrape itself.
afterEach(() =>
  expect
    .poll(() => scrape(t.url))
    .toMatchObject({ holdpoint_requests_under_way: 1, holdpoint_waiting_clients: 0 }),
);
afterAll(() => t.close());

const refusedAt = async (limit) =>
  (await scrape(t.url))[`holdpoint_overload_refusals_total{limit="${limit}"}`];
const openSocket = () => connect(Number(new URL(t.url).port), "127.0.0.1").on("error", () => {});

test("a full server answers 503, which a decision reads as a denial, until a place is free", async () => {
  const posts = await Promise.all(
    Array.from({ length: MOST }, () =>
      beginPost(`${t.url}/api/v1/invitations/accept`, { Connection: "close" }, "{}"),
    ),
  );
  const refused = await gate.evidence(evidenceRecord());
  expect(said(refused)).toBe(
    `503 unavailable: This server has ${MOST} requests under way. Try again.`,
  );
  expect(refused.headers.get("retry-after")).toBe("1");
  expect(await gate.post("/v1/decide", risky())).toMatchObject({
    status: 503,
    body: { decision: "deny" },
  });
  expect(said(await t.anyone.get("/healthz"))).toBe("200");
  expect(await refusedAt("requests")).toBe(2);

  await posts.pop().finish();
  expect(said(await gate.evidence(evidenceRecord()))).toBe("200");
  for (const post of posts) post.abandon();
});

test("long polls leave room for writes, for reads that do not wait, and for people", async () => {
  const hold = await t.openHold(gate, holdRecord());
  const polls = Array.from({ length: MOST * 0.8 }, () =>
    gate.get("/api/v1/holds/resolutions?wait=30", { headers: { Connection: "close" } }),
  );
  await expect.poll(() => t.portal.wakeups.waiting).toBe(polls.length);
  expect(said(await gate.get("/api/v1/holds/resolutions?wait=30"))).toMatch(
    /^503 unavailable: .*16 clients waiting/,
  );
  expect(await refusedAt("waits")).toBe(1);
  expect(await gate.feed()).toEqual([]);
  expect(said(await decide(t.admin, hold, "approve"))).toBe("200");
  for (const { body } of await Promise.all(polls)) {
    expect(body).toMatchObject([{ hold_id: hold.hold_id }]);
  }
});

test("a gate that takes all the waits and places it can leaves some for a quiet gate, for people and for probes", async () => {
  const noisy = await t.addGate();
  const quiet = await t.addGate();
  const holds = [await t.openHold(noisy, holdRecord()), await t.openHold(quiet, holdRecord())];
  const poll = (one) =>
    one.get("/api/v1/holds/resolutions?wait=30", { headers: { Connection: "close" } });
  const halfSend = () =>
    beginPost(`${t.url}/v1/decide`, { ...noisy.headers, Connection: "close" }, "{}");
  const polls = Array.from({ length: MOST * 0.8 }, () => poll(noisy));
  await expect.poll(() => t.portal.wakeups.waiting).toBe(16);
  const posts = [await halfSend(), await halfSend(), await halfSend()];
  expect(await posts[2].reply).toMatchObject({
    status: 503,
    body: { decision: "deny", detail: expect.stringContaining("its share") },
  });

  polls.push(poll(quiet));
  await expect.poll(() => t.portal.wakeups.waiting).toBe(17);
  expect(said(await t.anyone.get("/readyz"))).toBe("200");
  for (const hold of holds) expect(said(await decide(t.admin, hold, "approve"))).toBe("200");
  for (const { body } of await Promise.all(polls)) {
    expect(body).toMatchObject([{ decision: "approve" }]);
  }
  for (const post of posts) post.abandon();
});

test("pipelined requests are answered in order, and keep no place once their client has left", async () => {
  const quiet = await t.addGate();
  const get = (path, connection = "keep-alive") =>
    `GET ${path} HTTP/1.1\r\nHost: portal\r\nConnection: ${connection}\r\nAuthorization: ${quiet.headers.Authorization}\r\n\r\n`;
  const patient = openSocket();
  patient.write(get("/readyz") + get("/nothing") + get("/healthz", "close"));
  expect(
    Buffer.concat(await patient.toArray())
      .toString()
      .match(/HTTP\/1.1 \d+/g),
  ).toEqual(["HTTP/1.1 200", "HTTP/1.1 404", "HTTP/1.1 200"]);

  const leaving = openSocket();
  leaving.write(get("/api/v1/holds/resolutions?wait=30").repeat(3));
  await expect.poll(() => t.portal.wakeups.waiting).toBe(1);
  leaving.destroy();
  await expect
    .poll(() => scrape(t.url))
    .toMatchObject({
      'holdpoint_requests_total{method="GET",route="/api/v1/holds/resolutions",status="499"}': 1,
    });
});

test("connections beyond twice the limit are closed", async () => {
  const sockets = Array.from({ length: 2 * MOST + 1 }, () => openSocket().resume());
  await Promise.any(sockets.map((socket) => once(socket, "close")));
  for (const socket of sockets) socket.destroy();
  await expect.poll(() => refusedAt("connections")).toBeGreaterThan(0);
});
