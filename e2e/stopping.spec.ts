import { once } from "node:events";
import { connect } from "node:net";
import { evidenceRecord, TestGate } from "../tests/support/callers";
import { risky } from "../tests/support/envelopes";
import { beginPost, METRICS, scrape } from "../tests/support/metrics";
import { ADMIN, ADMIN_SETTINGS, expect, signInOverHttp, test } from "./support/fixtures";
import { READY } from "./support/program";

async function serve(machine, settings) {
  const server = machine.holdpoint(["serve"], { ...ADMIN_SETTINGS, ...METRICS, ...settings });
  const [, url] = await server.says(READY);
  return { server, url };
}

/** Signed as a gate would, with its body held back. */
function beginEvidence(gate, record) {
  const request = (_method, path, { body, headers }) =>
    beginPost(gate.url + path, { ...gate.headers, ...headers }, body);
  return Object.assign(Object.create(gate), { request }).evidence(record);
}

/** It throws on any line that is not JSON. */
const linesOf = ({ stdout, stderr }) =>
  (stdout + stderr)
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

test("SIGTERM answers long polls, commits a write under way, and cuts off only what overruns the drain", async ({
  machine,
}) => {
  const installation = await machine.newInstallation();
  const { server, url } = await serve(machine, { ...installation, HOLDPOINT_DRAIN_SECONDS: "600" });
  const admin = await signInOverHttp(url, ADMIN);
  const { body: secrets } = await admin.post("/api/v1/gates", { name: "Gate" });
  const gate = new TestGate(url, secrets);
  const { hold_id } = (await gate.post("/v1/decide", risky())).body;
  const { version } = (await admin.get("/api/v1/status")).body;
  const polls = [
    gate.get("/api/v1/holds/resolutions?wait=30"),
    gate.get(`/v1/holds/${hold_id}?wait=30`),
    admin.get(`/api/v1/status?wait=30&after=${version}`),
  ];
  await expect.poll(() => scrape(url)).toMatchObject({ holdpoint_waiting_clients: 3 });
  const record = evidenceRecord();
  const write = await beginEvidence(gate, record);

  const ended = server.stop("SIGTERM");
  const answers = await Promise.all(polls);
  expect(answers).toMatchObject([
    { status: 200, body: [] },
    { status: 200, body: { status: "pending" } },
    { status: 200, body: { version } },
  ]);
  expect(answers.map(({ headers }) => headers.get("connection"))).toEqual([
    "close",
    "close",
    "close",
  ]);
  await expect(fetch(`${url}/healthz`)).rejects.toThrow();
  expect(await write.finish()).toMatchObject({
    status: 200,
    headers: { connection: "close" },
    body: { stored: 1 },
  });
  expect((await ended).code).toBe(0);
  expect(linesOf(server).map(({ msg }) => msg)).toContain("Stopping, within 605 seconds…");

  const again = await serve(machine, { ...installation, HOLDPOINT_DRAIN_SECONDS: "1" });
  const sameGate = new TestGate(again.url, secrets);
  expect((await sameGate.evidence(record)).body).toMatchObject({ duplicates: 1 });
  const stuck = await beginEvidence(sameGate, evidenceRecord());
  expect((await again.server.stop("SIGTERM")).code).toBe(1);
  expect(await stuck.reply).toEqual({ error: "ECONNRESET" });
  expect(linesOf(again.server)).toContainEqual(
    expect.objectContaining({
      level: "fatal",
      msg: expect.stringMatching(/cut off after 1 seconds: 1\./),
    }),
  );
});

test("during its notice a server serves but is not ready, and a second signal ends it; all that it prints is JSON", async ({
  machine,
}) => {
  const { server, url } = await serve(machine, {
    ...(await machine.newInstallation()),
    HOLDPOINT_STOP_NOTICE_SECONDS: "300",
    HOLDPOINT_LOG_LEVEL: "debug",
  });
  const replies = await Promise.all([
    fetch(`${url}/signin?canary`),
    fetch(`${url}/app/canary`, { redirect: "manual" }),
    fetch(`${url}/_next/static/canary%zz`),
    fetch(`${url}/api/auth/canary`),
    fetch(`${url}/signin`, {
      method: "POST",
      headers: { "Next-Action": "canary".padEnd(42, "0"), Origin: "http://canary.test" },
      body: "[]",
    }),
    fetch(`${url}/signin`, { headers: { RSC: "1", "Next-Router-State-Tree": "canary" } }),
  ]);
  const [signInPage] = await Promise.all(replies.map((reply) => reply.text()));
  // Clients that leave early must not be waited for.
  for (const [file] of signInPage.matchAll(/\/_next\/static\/[^"\\]+/g)) {
    await once(
      connect(Number(new URL(url).port), "127.0.0.1")
        .end(`GET ${file} HTTP/1.1\r\nHost: localhost\r\n\r\n`)
        .resume(),
      "close",
    );
  }
  await expect
    .poll(() => scrape(url))
    .toMatchObject({
      holdpoint_requests_under_way: 1,
      'holdpoint_requests_total{method="GET",route="page",status="499"}': expect.any(Number),
    });

  void server.stop("SIGTERM");
  await server.says(/Stopping/);
  const [ready, page] = await Promise.all([fetch(`${url}/readyz`), fetch(`${url}/signin`)]);
  expect([ready.status, page.status, page.headers.get("connection")]).toEqual([503, 200, "close"]);
  await expect
    .poll(() => {
      server.stop("SIGTERM");
      return server.code;
    })
    .toBe(1);

  const lines = linesOf(server);
  expect(lines.at(-1).msg).toBe("Stopped at once by a second signal.");
  const ids = replies.map((reply) => reply.headers.get("x-request-id"));
  for (const request_id of ids) {
    expect(lines).toContainEqual(
      expect.objectContaining({ request_id, route: "page", msg: "Answered." }),
    );
  }
  expect(ids).toContain(lines.find(({ msg }) => msg === "Next reported on a page.").request_id);
  expect(server.stdout + server.stderr).not.toContain("canary");
});

test("by default there are no metrics, and a client's own request id is not believed", async ({
  portal,
}) => {
  const reply = await fetch(`${portal.url}/metrics`, {
    headers: { "X-Request-Id": "chosen-by-the-client" },
  });
  expect(reply.status).toBe(404);
  expect(reply.headers.get("x-request-id")).toMatch(/^[0-9a-f-]{36}$/);
});
