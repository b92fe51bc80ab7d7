import { readFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { evidenceRecord, holdRecord, said } from "./support/callers";
import { risky } from "./support/envelopes";
import { METRICS, scrape, scrapeText } from "./support/metrics";
import { addHook } from "./support/notified";
import { decide, startPortal } from "./support/portal";

let t, gate;
const lines = [];

beforeAll(async () => {
  vi.spyOn(process.stderr, "write").mockImplementation((line) => lines.push(line) > 0);
  t = await startPortal({
    settings: {
      ...METRICS,
      HOLDPOINT_LOG_LEVEL: "debug",
      HOLDPOINT_TRUSTED_PROXIES: "1",
      HOLDPOINT_ALLOW_PRIVATE_WEBHOOKS: "true",
    },
  });
  gate = await t.addGate();
});
afterAll(async () => {
  await t.close();
  vi.restoreAllMocks();
});

describe("metrics", () => {
  test("need the token, and no other credential will do", async () => {
    const token = METRICS.HOLDPOINT_METRICS_TOKEN;
    for (const caller of [
      t.anyone,
      t.admin,
      gate,
      t.bearer(token.slice(0, -1)),
      t.bearer(`${token}x`),
    ]) {
      expect(said(await caller.get("/metrics"))).toMatch(/^401 invalid_token/);
    }
    expect((await t.bearer(token).get("/metrics")).headers.get("content-type")).toMatch(
      /^text\/plain; version=0.0.4/,
    );
  });

  test("count requests, commits and entries", async () => {
    const before = await scrape(t.url);
    await gate.evidence(evidenceRecord(), evidenceRecord(), evidenceRecord());
    await gate.push("/api/v1/evidence", "[");
    const after = await scrape(t.url);
    const growth = (name) => after[name] - (before[name] ?? 0);
    const labels = 'method="POST",route="/api/v1/evidence"';
    expect(
      [200, 400].map((status) => growth(`holdpoint_requests_total{${labels},status="${status}"}`)),
    ).toEqual([1, 1]);
    expect(growth(`holdpoint_request_duration_seconds_count{${labels}}`)).toBe(2);
    expect(
      ["commit_duration_seconds_count", "commit_entries_sum", "log_entries"].map((name) =>
        growth(`holdpoint_${name}`),
      ),
    ).toEqual([1, 3, 3]);
    expect(after).toMatchObject({
      holdpoint_log_entries: (await t.entries()).length,
      holdpoint_log_writable: 1,
      holdpoint_log_check_failed: 0,
      holdpoint_database_up: 1,
    });
  });

  test("follow a hold, its waiting gate and its notifications", async () => {
    await addHook(t, {}, () => ({ status: 500 }));
    const hold = await t.openHold(gate, holdRecord());
    const waiting = gate.feed({ wait: 30 });
    await expect
      .poll(() => scrape(t.url))
      .toMatchObject({
        holdpoint_pending_holds: 1,
        holdpoint_waiting_clients: 1,
        holdpoint_notifications_waiting: 1,
        holdpoint_notifications_retrying: 1,
      });
    const { holdpoint_oldest_pending_hold_age_seconds: age } = await scrape(t.url);
    expect(age).toBeGreaterThan(0);
    expect(age).toBeLessThanOrEqual((Date.now() + 1 - Date.parse(hold.opened_at)) / 1000);

    await t.portal.db.delivery.updateMany({ data: { status: "failed" } });
    expect(await scrape(t.url)).toMatchObject({
      holdpoint_notifications_waiting: 0,
      holdpoint_notifications_failed_last_hour: 1,
    });
    await decide(t.admin, hold, "deny");
    await waiting;
    expect(await scrape(t.url)).toMatchObject({
      holdpoint_pending_holds: 0,
      holdpoint_oldest_pending_hold_age_seconds: 0,
      holdpoint_waiting_clients: 0,
    });
  });

  test("count a webhook that a 410 disabled, which the list of channels shows too, until it is saved", async () => {
    const hook = await addHook(t, {}, () => ({ status: 410 }));
    const state = async () => [
      (await scrape(t.url)).holdpoint_disabled_channels,
      (await t.admin.get("/api/v1/channels")).body.items.find(({ id }) => id === hook.id)
        .disabled_at,
    ];
    await hook.test();
    expect(await state()).toEqual([1, expect.stringMatching(/^\d{4}-.*Z$/)]);
    await hook.change();
    expect(await state()).toEqual([0, null]);
    await t.admin.post(`/api/v1/channels/${hook.id}/remove`);
  });

  test("say when the log takes no entries", async () => {
    await t.portal.db.logHead.updateMany({ data: { isRestored: true } });
    const figures = await scrape(t.url);
    await t.portal.db.logHead.updateMany({ data: { isRestored: false } });
    expect(figures).toMatchObject({ holdpoint_log_writable: 0, holdpoint_database_up: 1 });
  });

  test("are the ones that the manual and the alerts name", async () => {
    const namesIn = (text) =>
      [
        ...new Set(
          text.match(/\bholdpoint_\w+/g).map((name) => name.replace(/_(bucket|sum|count)$/, "")),
        ),
      ].sort();
    const served = namesIn(await scrapeText(t.url));
    expect(namesIn(readFileSync("docs/operating.md", "utf8"))).toEqual(served);
    expect(served).toEqual(
      expect.arrayContaining(namesIn(readFileSync("deploy/alerts.yml", "utf8"))),
    );
  });
});

describe("request ids", () => {
  const idOf = (reply) => reply.headers.get("x-request-id");
  const linesOf = (id) => lines.filter((line) => line.includes(id)).map((line) => JSON.parse(line));
  const faults = [];
  afterEach(() => faults.splice(0).forEach((fault) => fault.mockRestore()));

  test("are on every kind of reply, and differ", async () => {
    const replies = await Promise.all(
      [
        "/healthz",
        "/readyz",
        "/metrics",
        "/nothing",
        "/api/v1/nothing",
        "/api/v1/evidence",
        "/v1/gate",
        "/api/v1/log/checkpoint",
      ].map((path) => t.admin.get(path)),
    );
    expect(new Set(replies.map(idOf).filter(Boolean)).size).toBe(replies.length);
  });

  test.each([
    ["0123456789abcdef0123456789abcdef", true],
    ["short", false],
    ["a".repeat(65), false],
    ['quotes" and spaces', false],
  ])("a proxy's %j is kept: %s", async (id, isKept) => {
    expect(idOf(await t.anyone.get("/healthz", { headers: { "X-Request-Id": id } }))).toMatch(
      isKept ? id : /^[0-9a-f-]{36}$/,
    );
  });

  test.each([
    ["/api/v1/gates", () => t.admin.post("/api/v1/gates", { name: "Broken" })],
    ["/api/v1/evidence", () => gate.evidence(evidenceRecord())],
    ["/v1/decide", () => gate.post("/v1/decide", risky())],
  ])("a 500 from %s names the id under which its cause is logged", async (route, call) => {
    faults.push(
      ...["commit", "commitTogether"].map((method) =>
        vi.spyOn(t.portal.log, method).mockRejectedValue(new TypeError("A fault")),
      ),
    );
    const reply = await call();
    expect(reply).toMatchObject({
      status: 500,
      body: { detail: expect.stringContaining(idOf(reply)) },
    });
    await expect
      .poll(() => linesOf(idOf(reply)))
      .toMatchObject([
        { level: "error", request_id: idOf(reply), route, error: { message: "A fault" } },
        { level: "debug", request_id: idOf(reply), route, status: 500 },
      ]);
  });

  test("are on what a handler's callees log", async () => {
    const hook = await addHook(t);
    faults.push(vi.spyOn(t.portal.db.delivery, "create").mockRejectedValue(new Error("A fault")));
    const reply = await t.admin.post(`/api/v1/channels/${hook.id}/test`);
    expect(linesOf(idOf(reply))[0]).toMatchObject({
      level: "warn",
      msg: "A delivery could not be recorded.",
    });
  });
});

test("nothing that a client chose reaches the log or a label", async () => {
  for (const path of [
    "/canary",
    "/api/v1/canary",
    "/api/v1/inbox/canary",
    "/api/v1/inbox?q=canary",
    "/v1/holds/canary?wait=canary",
  ]) {
    for (const caller of [t.admin, gate, t.bearer("canary")]) {
      await caller.get(path, { headers: { "User-Agent": "canary" } });
    }
  }
  await gate.push("/api/v1/evidence", "canary");
  await t.anyone.request("PURGE", "/api/v1/inbox");
  const metrics = await scrapeText(t.url);
  expect(metrics).toContain('route="/api/v1/inbox/{id}"');
  expect(metrics).not.toMatch(/canary|PURGE/);
  expect(lines.join("")).toContain('"route":"/v1/holds/{id}"');
  for (const secret of ["canary", gate.secrets.gate_token, METRICS.HOLDPOINT_METRICS_TOKEN]) {
    expect(lines.join("")).not.toContain(secret);
  }
});
