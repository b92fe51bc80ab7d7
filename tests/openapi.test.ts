// Calls every operation of the served document on a real portal, and holds each exchange against
// that document.
import { Validator } from "@seriousme/openapi-schema-validator";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { PORTAL } from "@/lib/core/protocol/entries";
import { addReporter } from "./support/reporter";
import { setupLink } from "@/lib/portal/people/first-admin";
import { IS_SHORT_RUN } from "./slow-files.mjs";
import { enrolPasskey } from "./support/authenticator";
import { ALL_TIME, exportBundle } from "./support/bundles";
import { liveThroughPeriod } from "./support/busy-period";
import { evidenceRecord, holdRecord, succeeded, withCommand } from "./support/callers";
import { held, policyFileOf } from "./support/engine";
import { envelope, risky } from "./support/envelopes";
import { startProvider } from "./support/identity-provider";
import { scratchFolder } from "./support/installation";
import { METRICS } from "./support/metrics";
import { startModel, TASKS } from "./support/model";
import { fateOf, granted, toolCalls } from "./support/grants";
import { ADMIN, decide, PASSWORD, startPortal } from "./support/portal";
import { ALLOW_PRIVATE, pushSubscriber, startReceiver } from "./support/receiver";
import { operationsOf, ServedDocument } from "./support/served-document";
import { connected, link, SLACK_APP, startSlack } from "./support/slack";

const exchanges = [];
let t, document, served, gate, model, provider, hook, pushService, slack;

const get = (path, caller = t.admin) => succeeded(caller.get(`/api/v1${path}`));
const post = (path, body, caller = t.admin) => succeeded(caller.post(`/api/v1${path}`, body));

beforeAll(async () => {
  model = await startModel();
  hook = await startReceiver();
  pushService = await startReceiver();
  slack = await startSlack();
  const settings = {
    ...METRICS,
    ...ALLOW_PRIVATE,
    ...model.settings,
    HOLDPOINT_ADMIN_EMAIL: "",
    HOLDPOINT_ADMIN_PASSWORD: "",
  };
  // A route that wants a second connection hangs only on the embedded database. A short run has no
  // stage for that database, so it calls every route there.
  const variables = IS_SHORT_RUN ? { HOLDPOINT_DATA_DIR: scratchFolder() } : null;
  t = await startPortal({ settings, variables, slack });
  provider = await startProvider(t.url);
  record(t.url);
  document = await get("/openapi.json", t.anyone);
  served = new ServedDocument(document);
  await post("/setup", { token: setupLink(t.portal).split("#")[1], ...ADMIN }, t.anyone);
  t.admin = await t.signIn(ADMIN.email);
  await liveThroughPeriod(t);
  gate = await t.addGate();
  for (const part of [
    notifications,
    chat,
    gateProtocol,
    agents,
    engine,
    tasks,
    policy,
    people,
    account,
    inbox,
    evidence,
    refusals,
  ]) {
    await part();
  }
  for (const action of ["rotate", "revoke"]) await post(`/gates/${gate.id}/${action}`);
}, 600_000);

afterAll(async () => {
  vi.restoreAllMocks();
  for (const part of [t, model, provider, hook, pushService, slack]) await part?.close();
});

function record(origin) {
  const { fetch } = globalThis;
  vi.spyOn(globalThis, "fetch").mockImplementation(async (url, options = {}) => {
    const response = await fetch(url, options);
    if (!String(url).startsWith(`${origin}/`)) return response;
    exchanges.push({
      method: options.method ?? "GET",
      url,
      sent: options.body,
      status: response.status,
      type: response.headers.get("content-type"),
      text: await response.clone().text(),
    });
    return response;
  });
}

test("the document is valid by OpenAPI's own schema, and its references all lead somewhere", async () => {
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });
});

test("every schema in the document compiles in strict mode, and every operation has its own id, a summary and a known tag", () => {
  const schemasIn = (part) =>
    typeof part === "object" && part
      ? Object.entries(part).flatMap(([key, value]) =>
          key === "schema" ? [value] : schemasIn(value),
        )
      : [];
  for (const schema of schemasIn(document)) served.compile(schema);
  const operations = operationsOf(document).map(([, operation]) => operation);
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
  for (const { summary, tags, security } of operations) {
    expect(
      document.tags.map(({ name }) => name),
      summary,
    ).toContain(tags[0]);
    expect(Object.keys(document.components.securitySchemes), summary).toEqual(
      expect.arrayContaining(security.flatMap(Object.keys)),
    );
    expect(summary).toMatch(/\w+ \w+/);
  }
});

test("every real reply, and every request that was taken, is as the document says", () => {
  expect([...new Set(exchanges.flatMap((exchange) => served.faultsOf(exchange)))]).toEqual([]);
});

test("each operation was seen to succeed, and to refuse a missing credential and a body that is no JSON", () => {
  for (const exchange of exchanges) served.faultsOf(exchange);
  // The first status is the success, or the 403 of the one route that has none.
  const wanted = operationsOf(document).flatMap(([name, { responses }]) =>
    Object.keys(responses)
      .filter((status, at) => at === 0 || status === "400" || status === "401")
      .map((status) => `${name} ${status}`),
  );
  expect(wanted.filter((one) => !served.seen.has(one))).toEqual([]);
  expect([...new Set(exchanges.map(({ status }) => status))]).toEqual(
    expect.arrayContaining([403, 404, 409, 410, 413, 422, 429, 503]),
  );
});

test("every kind of webhook was really sent, and is as the document says", () => {
  expect(new Set(hook.requests.map(({ json }) => json.type))).toEqual(
    new Set(Object.keys(document.webhooks)),
  );
  expect(hook.requests.flatMap((request) => served.webhookFaults(request))).toEqual([]);
});

test.each([
  ["lacks a field", (hold) => delete hold.digest, "must have required property 'digest'"],
  [
    "has a field that is not described",
    (hold) => {
      hold.extra = 1;
    },
    "must NOT have additional properties extra",
  ],
  [
    "has an unknown value",
    (hold) => {
      hold.status = "lost";
    },
    "status must be equal to one of the allowed values",
  ],
  [
    "has a time with no offset",
    (hold) => {
      hold.opened_at = "2027-01-01T00:00:00";
    },
    'opened_at must match format "date-time"',
  ],
])("a reply that %s is noticed", (_, change, fault) => {
  const exchange = exchanges.find(({ url, status }) => url.endsWith("/decision") && status === 200);
  const hold = JSON.parse(exchange.text);
  change(hold);
  expect(served.faultsOf({ ...exchange, text: JSON.stringify(hold) })).toEqual([
    expect.stringContaining(fault),
  ]);
});

async function notifications() {
  const arrived = (type) => vi.waitUntil(() => hook.about(type).length > 0, { timeout: 60_000 });
  const { id } = await post("/channels", {
    type: "webhook",
    url: hook.url,
    daily_checkpoint: true,
  });
  await post(`/channels/${id}`, { type: "webhook", include_command: true });
  await post(`/channels/${id}/test`);
  const rule = await post("/approval-rules", {
    name: "Reminded",
    match: { gate: [gate.id] },
    channels: [id],
    reminders: [{ after_seconds: 1 }],
  });
  const hold = await t.openHold(gate, holdRecord(withCommand("rm -rf /srv/old")));
  await arrived("hold.reminded");
  await decide(t.admin, hold, "deny");
  await succeeded(gate.post("/v1/results", { hold_id: hold.hold_id, status: "unknown" }));
  for (const type of ["hold.closed", "action.reported", "log.checkpoint"]) await arrived(type);
  const unseen = { record_id: "u", ran_at: "2026-12-25T06:00:00Z", fail_mode: "open" };
  await succeeded(gate.post("/v1/ungoverned", { records: [{ ...unseen, envelope: risky() }] }));
  await arrived("action.ungoverned");
  const { token, survey } = await addReporter(t, gate, "laptop");
  await t.bearer(token).request("POST", "/api/v1/agent/survey", { body: "{" });
  await post("/agent/survey", survey("off"), t.bearer(token));
  await get("/agents");
  await post("/agent/survey", survey("sound"), t.bearer(token));
  for (const type of ["agent.hook_lost", "agent.hook_restored"]) await arrived(type);
  await t.portal.log.commit(async (commit) =>
    commit.append("log.check_failed", PORTAL, { entry: 1, detail: "Entry 1 is missing." }),
  );
  await arrived("log.check_failed");
  await get("/approval-rules");
  await post(`/approval-rules/${rule.id}/remove`);

  const push = await post("/channels", { type: "push" });
  const { subscription } = pushSubscriber(pushService.url);
  const device = await post("/me/devices", subscription);
  await post("/devices/renew", { old: subscription, new: subscription });
  await post(`/me/devices/${device.id}/test`);
  const mail = await post("/channels", {
    type: "smtp",
    host: "127.0.0.1",
    port: Number(new URL(hook.url).port),
    from: "holdpoint@example.test",
  });
  for (const path of [
    "/me/push-key",
    "/me/devices",
    "/channels",
    "/channel-types",
    `/deliveries?channel=${id}&status=sent`,
  ]) {
    await get(path);
  }
  await post(`/me/devices/${device.id}/remove`);
  for (const channel of [mail.id, push.id, id]) await post(`/channels/${channel}/remove`);
}

async function chat() {
  const channel = await post("/channels", SLACK_APP);
  await connected(t, channel);
  const member = await t.addMember("reviewer");
  await succeeded(link(slack, member, "U0ANA"));
  await get("/me/chat", member);
  await get("/members");
  await post("/me/chat/unlink", {}, member);
  await post(`/members/${member.id}/chat/unlink`);
  await post(`/channels/${channel.id}/remove`);
}

async function gateProtocol() {
  const hold = await t.openHold(gate, holdRecord());
  await decide(t.admin, hold, "approve");
  await succeeded(gate.push("/api/v1/holds/acks", { hold_id: hold.hold_id, outcome: "applied" }));
  await get(
    `/holds/resolutions?${new URLSearchParams({ since: ALL_TIME.from, hold_id: hold.hold_id, wait: 0.5 })}`,
    gate,
  );
}

async function agents() {
  const oneTime = (body) => post(`/gates/${gate.id}/registration-tokens`, body);
  const connect = async (purpose) => {
    const caller = t.bearer((await oneTime({ purpose })).token);
    const { token } = (await post("/agent/connect", {}, caller)).core_credential;
    await post("/agent/hello", { agent_kind: "openhands", decided_at: "just now" }, caller);
    await post("/agent/introspect", { token }, t.anyone);
    return t.bearer(token);
  };
  await post("/agent/disconnect", {}, await connect("agent"));
  await connect("gate");
  await post(`/gates/${gate.id}/codes`, { enabled: true });
  const machine = { machine: "laptop", agents: ["openhands"] };
  const { code, token } = await post("/connect-codes", machine, t.anyone);
  await post("/connect-codes/lookup", { code });
  await post("/connect-codes/confirm", { code, gate: gate.id });
  await post("/connect-codes/status", { token }, t.anyone);
  await t.bearer(token).request("POST", "/api/v1/agent/connect-machine", { body: "{" });
  await post("/agent/connect-machine", machine, t.bearer(token));
  const unwanted = await post("/connect-codes", machine, t.anyone);
  await post("/connect-codes/refuse", { code: unwanted.code });
  const unspent = await oneTime();
  await post(`/agents/${(await get(`/gates/${gate.id}`)).agents[0].id}/revoke`);
  await post(`/registration-tokens/${unspent.id}/withdraw`);
  for (const path of [
    "/client",
    "/client/holdpoint.cjs",
    "/client/holdpoint.py",
    "/client/mcp-sdk.cjs",
  ]) {
    await get(path, t.anyone);
  }
  const packageUrl = (await t.anyone.get("/api/v1/client")).body.package.url;
  await get(packageUrl.split("/api/v1")[1], t.anyone);
}

async function engine() {
  const hold = await held(t, gate, risky({ session: "tour" }));
  for (const path of ["/v1/gate", "/v1/holds?limit=10", `/v1/holds/${hold.hold_id}`]) {
    await succeeded(gate.get(path));
  }
  await succeeded(gate.post(`/v1/holds/${hold.hold_id}/heartbeat`));
  await succeeded(gate.post("/v1/calls", { tool: "refund", input: {}, session: "s", wait: 1e6 }));
  await gate.post(`/v1/holds/${hold.hold_id}/resolve`);
  await succeeded(gate.post(`/v1/holds/${hold.hold_id}/withdraw`, { reason: "Not needed" }));
  await succeeded(gate.post("/v1/results", { hold_id: hold.hold_id, status: "failed" }));
  await post(`/gates/${gate.id}/fail-mode`, { fail_mode: "confined", reason: "Upgrades" });
  const late = { record_id: "r", ran_at: "2026-12-25T06:00:00Z", fail_mode: "open" };
  await succeeded(gate.post("/v1/ungoverned", { records: [{ ...late, envelope: envelope() }] }));
  await post(`/gates/${gate.id}/agent-session/stop`, { session: "tour", reason: "It loops" });
  for (const path of ["agent-session", "agent-session/steps"]) {
    await get(`/gates/${gate.id}/${path}?session=tour`);
  }
  await post(`/gates/${gate.id}/agent-session/resume`, { session: "tour", reason: "Mended" });
}

async function tasks() {
  await post("/task-settings/phrases", { blocked: ["project nightjar"], needs_review: [] });
  for (const task of Object.values(TASKS)) {
    await get(`/tasks/${(await post("/tasks", { task }, gate)).id}`);
  }
  for (const path of ["/tasks", "/task-settings"]) await get(path);
}

async function policy() {
  const draft = {
    ...(await policyFileOf(t)),
    protected_paths: ["C:\\Data"],
    rules: [{ id: "no_changes", effect: "deny", description: "None", when: 'verb != "read"' }],
  };
  await post("/policy/try", { envelope: envelope(), gate: gate.id, policy: draft });
  await post("/policy/replay", { policy: draft });
  for (const path of ["/policy", "/policy/versions", "/policy/file?version=1"]) await get(path);
}

async function people() {
  const invitation = await post("/invitations", { email: "guest@example.test", role: "auditor" });
  await post("/invitations/lookup", { token: invitation.token }, t.anyone);
  await post("/teams", { name: "passing" });
  await post("/sso", { ...provider.client, groups: [{ group: "staff", role: "reviewer" }] });
  await post("/me/sso/link");
  for (const path of ["/members", "/invitations", "/teams", "/sso", "/me/sign-in"]) await get(path);
  await post("/sso/remove");
  await post("/teams/remove", { name: "passing" });
  await post(`/invitations/${invitation.id}/withdraw`);
}

async function account() {
  const member = await t.addMember("reviewer");
  const passkey = await enrolPasskey(member);
  const token = await post("/me/tokens", { name: "Script", scopes: ["read"] }, member);
  for (const path of ["/me/passkeys", "/me/tokens"]) await get(path, member);
  await post("/me/notifications", await get("/me/notifications", member), member);
  await post("/passkeys/sign-in-options", {}, t.anyone);
  await post(`/me/passkeys/${passkey.id}/remove`, {}, member);
  await post(`/members/${member.id}/passkeys/remove`);
  await post(`/me/tokens/${token.id}/revoke`, {}, member);
  await post(
    "/me/password",
    { current_password: PASSWORD, new_password: "another long password" },
    member,
  );
  await post(`/me/sessions/${(await get("/me/sessions", member)).items[0].id}/revoke`, {}, member);
}

async function grants() {
  const call = toolCalls();
  const { id } = await granted(t, gate, call());
  await fateOf(gate, call());
  for (const path of ["/grants", `/grants/${id}`]) await get(path);
  await post(`/grants/${id}/revoke`, { reason: "Enough" });
}

async function denials() {
  const meta = { remember_denials: true };
  const { id, digest } = await held(t, gate, risky({ meta }));
  await decide(t.admin, { id, digest }, "deny");
  await get(`/inbox/${id}`);
  await post(`/inbox/${id}/lift-denial`);
}

async function inbox() {
  await denials();
  await grants();
  const secret = await t.openHold(
    gate,
    holdRecord(withCommand("psql postgres://app:not-a-real-password@db/sh\u200bop")),
  );
  const other = await t.openHold(gate, holdRecord());
  for (const { id } of (await get("/inbox?limit=1000")).items) await get(`/inbox/${id}`);
  await post(`/inbox/${secret.id}/reveal`);
  await get(`/erasures/preview?entry=${secret.opened_index}`);
  await post("/inbox-decisions", {
    decision: "deny",
    reason: "Not today",
    holds: [
      { id: secret.id, digest: secret.digest },
      { id: other.id, digest: secret.digest },
    ],
  });
  await decide(t.admin, secret, "approve");
  await post(`/inbox/${secret.id}/needless`, { needless: true });
  await get("/insights?time_zone=Europe/Berlin");
  for (const path of ["/me/reasons", "/decisions?rows=actions", "/status"]) await get(path);
  await get(`/decisions/${(await get("/decisions")).items[0].log_index}/command`);
}

async function evidence() {
  const { item } = await exportBundle(t.admin);
  await post("/attestation-schedule", { time_zone: "Europe/Berlin" });
  for (const path of [
    "",
    "/checkpoint",
    "/key",
    "/consistency?from=1",
    "/entries?limit=1000",
    "/entries/0",
    "/entries/0/receipt",
    "/records?commands=true",
    "/check",
    `/figures?${new URLSearchParams(ALL_TIME)}`,
  ]) {
    await get(`/log${path}`);
  }
  for (const path of [
    "/attestations",
    `/attestations/${item.id}/report`,
    "/attestation-schedule",
    "/retention",
  ]) {
    await get(path);
  }
  for (const path of ["/healthz", "/readyz"]) await succeeded(t.anyone.get(path));
  await succeeded(t.bearer(METRICS.HOLDPOINT_METRICS_TOKEN).get("/metrics"));
}

async function refusals() {
  const oneTime = t.bearer((await post(`/gates/${gate.id}/registration-tokens`)).token);
  await post("/agent/connect", {}, oneTime);
  const auditor = await t.addMember("auditor");
  for (const [name, { security, requestBody, responses }] of operationsOf(document)) {
    const [method, path] = name.replace(/\{\w+\}/, "unknown").split(" ");
    const [scheme] = Object.keys(security[0] ?? {});
    const caller = { gateToken: gate, oneTimeToken: oneTime }[scheme] ?? t.admin;
    const send = (body) =>
      caller === gate ? gate.push(path, body) : caller.request(method, path, { body });
    if (security.length > 0) await t.anyone.request(method, path);
    if (requestBody && responses[400]) for (const body of ["{", "[1]"]) await send(body);
    else if (name.includes("{")) {
      await Promise.all([caller, auditor].map((one) => one.request(method, path)));
    }
    if (!requestBody && responses[400]) await caller.get(`${path}?wait=soon`);
  }
  await t.admin.post("/api/v1/gates", { name: "x".repeat(200_000) });
  const { token } = await post("/invitations", { email: "twice@example.test", role: "auditor" });
  for (const password of [PASSWORD, PASSWORD]) {
    await t.anyone.post("/api/v1/invitations/accept", { token, password });
  }
  for (const path of ["/gates", "/refusals"]) await get(path);
  await underStrain();
}

/** A closed log gives 503s, and guessing a password a 429. */
async function underStrain() {
  await t.portal.db.logHead.updateMany({ data: { isRestored: true } });
  await Promise.all([
    gate.evidence(evidenceRecord()),
    gate.post("/v1/decide", envelope()),
    t.admin.post("/api/v1/teams", { name: "refused" }),
    t.anyone.get("/readyz"),
  ]);
  await post("/log/acknowledge-restore", { reason: "A drill" });
  for (let tries = 0; tries < 30; tries++) {
    if (
      (
        await t.admin.post("/api/v1/me/password", {
          current_password: "wrong",
          new_password: PASSWORD,
        })
      ).status === 429
    ) {
      break;
    }
  }
}
