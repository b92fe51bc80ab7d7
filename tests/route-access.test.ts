import { afterAll, beforeAll, expect, test } from "vitest";
import { routes } from "@/lib/portal/http/routes";
import { Caller, TestGate } from "./support/callers";
import { refusal } from "./support/log";
import { startPortal } from "./support/portal";

const NOBODY = [];
const ADMINS = ["admin"];
const DECIDERS = ["admin", "reviewer"];
const STAFF = [...DECIDERS, "auditor"];
const SESSIONS = [...STAFF, "developer"];
const withTokens = (roles, ...scopes) => [
  ...roles,
  ...scopes.flatMap((scope) => roles.map((role) => `${role}'s ${scope} token`)),
];
const READERS = withTokens(STAFF, "read");
const OWN_READERS = withTokens(SESSIONS, "read");
const EXPORTERS = withTokens(STAFF, "export");
const VOTERS = withTokens(DECIDERS, "deny", "approve");
const CONNECTORS = [...DECIDERS, "developer"];
const SUBMITTERS = withTokens(CONNECTORS, "tasks");
const TASK_READERS = [...new Set([...OWN_READERS, ...SUBMITTERS]), "gate", "agent"];
const PEOPLE = [...new Set([...OWN_READERS, ...EXPORTERS, ...VOTERS, ...SUBMITTERS])];
const ANYONE = [
  ...PEOPLE,
  "nobody",
  "gate",
  "one-time token",
  "spent one-time token",
  "agent",
  "invitation",
  "made-up token",
  "made-up cookie",
];

/**
 * Who gets past the door of each route. Written from the protocol, and never derived from the
 * routes themselves.
 */
const ACCESS = {
  "POST /api/v1/holds": ["gate"],
  "GET /api/v1/holds/resolutions": ["gate"],
  "POST /api/v1/evidence": ["gate"],
  "POST /api/v1/holds/acks": ["gate"],
  "POST /api/v1/holds/withdrawals": ["gate"],
  "POST /api/v1/agent/hello": ["spent one-time token"],
  "POST /api/v1/agent/connect-machine": ["one-time token"],
  "POST /api/v1/agent/connect": ["one-time token"],
  "POST /api/v1/agent/introspect": ANYONE,

  "POST /v1/calls": ["gate", "agent"],
  "POST /v1/results": ["gate", "agent"],
  "POST /v1/ungoverned": ["gate", "agent"],
  "POST /v1/decide": ["gate", "agent"],
  "GET /v1/gate": ["gate", "agent"],
  "GET /v1/holds": ["gate", "agent"],
  "GET /v1/holds/{id}": ["gate", "agent"],
  "POST /v1/holds/{id}/withdraw": ["gate", "agent"],
  "POST /v1/holds/{id}/heartbeat": ["gate", "agent"],
  "POST /v1/holds/{id}/resolve": NOBODY,

  "GET /api/v1/policy": READERS,
  "GET /api/v1/policy/versions": READERS,
  "GET /api/v1/policy/file": READERS,
  "POST /api/v1/policy/try": READERS,
  "POST /api/v1/policy": ADMINS,
  "POST /api/v1/policy/replay": ADMINS,
  "POST /api/v1/pause": ADMINS,
  "POST /api/v1/resume": ADMINS,
  "POST /api/v1/gates/{id}/mode": ADMINS,
  "POST /api/v1/gates/{id}/fail-mode": ADMINS,
  "GET /api/v1/gates/{id}/agent-session": OWN_READERS,
  "GET /api/v1/gates/{id}/agent-session/steps": OWN_READERS,
  "POST /api/v1/gates/{id}/agent-session/stop": DECIDERS,
  "POST /api/v1/gates/{id}/agent-session/resume": DECIDERS,

  "POST /api/v1/tasks": [...SUBMITTERS, "gate", "agent"],
  "GET /api/v1/tasks": TASK_READERS,
  "GET /api/v1/tasks/{id}": TASK_READERS,
  "GET /api/v1/task-settings": OWN_READERS,
  "POST /api/v1/task-settings/phrases": ADMINS,

  "GET /api/v1/inbox": OWN_READERS,
  "GET /api/v1/inbox/{id}": OWN_READERS,
  "POST /api/v1/inbox/{id}/decision": VOTERS,
  "POST /api/v1/inbox-decisions": VOTERS,
  "POST /api/v1/inbox-decisions/challenge": DECIDERS,
  "POST /api/v1/inbox/{id}/lift-denial": withTokens(DECIDERS, "approve"),
  "POST /api/v1/inbox/{id}/comments": DECIDERS,
  "POST /api/v1/inbox/{id}/reveal": SESSIONS,
  "GET /api/v1/grants": OWN_READERS,
  "GET /api/v1/grants/{id}": OWN_READERS,
  "POST /api/v1/grants/{id}/revoke": withTokens(CONNECTORS, "deny"),
  "POST /api/v1/inbox/{id}/needless": DECIDERS,
  "GET /api/v1/insights": READERS,
  "GET /api/v1/decisions": READERS,
  "GET /api/v1/decisions/{index}/command": OWN_READERS,

  "GET /api/v1/gates": OWN_READERS,
  "GET /api/v1/gates/{id}": OWN_READERS,
  "GET /api/v1/refusals": READERS,
  "POST /api/v1/gates": ADMINS,
  "POST /api/v1/gates/{id}/rotate": ADMINS,
  "POST /api/v1/gates/{id}/revoke": ADMINS,
  "POST /api/v1/gates/{id}/registration-tokens": CONNECTORS,
  "POST /api/v1/registration-tokens/{id}/withdraw": CONNECTORS,
  "POST /api/v1/gates/{id}/codes": ADMINS,
  "POST /api/v1/connect-codes": ANYONE,
  "POST /api/v1/connect-codes/status": ANYONE,
  "POST /api/v1/connect-codes/lookup": CONNECTORS,
  "POST /api/v1/connect-codes/confirm": CONNECTORS,
  "POST /api/v1/connect-codes/refuse": CONNECTORS,
  "GET /api/v1/agents": OWN_READERS,
  "POST /api/v1/agent/survey": ["agent"],
  "POST /api/v1/agents/{id}/revoke": CONNECTORS,

  "POST /api/v1/setup": ANYONE,
  "GET /api/v1/members": READERS,
  "POST /api/v1/members/{id}/role": ADMINS,
  "POST /api/v1/members/{id}/remove": ADMINS,
  "GET /api/v1/invitations": READERS,
  "POST /api/v1/invitations": ADMINS,
  "POST /api/v1/invitations/{id}/withdraw": ADMINS,
  "POST /api/v1/invitations/lookup": ANYONE,
  "POST /api/v1/invitations/accept": ANYONE,

  "GET /api/v1/me/reasons": OWN_READERS,
  "POST /api/v1/me/password": SESSIONS,
  "GET /api/v1/me/sessions": SESSIONS,
  "POST /api/v1/me/sessions/{id}/revoke": SESSIONS,
  "GET /api/v1/me/tokens": SESSIONS,
  "POST /api/v1/me/tokens": SESSIONS,
  "POST /api/v1/me/tokens/{id}/revoke": SESSIONS,

  "GET /api/v1/status": OWN_READERS,
  "GET /api/v1/log": READERS,
  "GET /api/v1/log/checkpoint": READERS,
  "GET /api/v1/log/key": OWN_READERS,
  "GET /api/v1/log/consistency": READERS,
  "GET /api/v1/log/entries": READERS,
  "GET /api/v1/log/entries/{index}": READERS,
  "GET /api/v1/log/entries/{index}/receipt": OWN_READERS,
  "GET /api/v1/log/records": READERS,
  "GET /api/v1/log/check": READERS,
  "POST /api/v1/log/acknowledge-restore": ADMINS,
  "POST /api/v1/log/rotate-key": ADMINS,
  "GET /api/v1/log/figures": READERS,

  "POST /api/v1/attestations": EXPORTERS,
  "GET /api/v1/attestations": READERS,
  "GET /api/v1/attestations/{id}": EXPORTERS,
  "GET /api/v1/attestations/{id}/bundle": EXPORTERS,
  "GET /api/v1/attestations/{id}/report": READERS,
  "GET /api/v1/attestation-schedule": READERS,
  "POST /api/v1/attestation-schedule": ADMINS,
  "POST /api/v1/finding-responses": ADMINS,

  "POST /api/v1/organisation": ADMINS,
  "GET /api/v1/retention": READERS,
  "POST /api/v1/retention": ADMINS,
  "POST /api/v1/erasures": ADMINS,
  "GET /api/v1/erasures/preview": ADMINS,

  "GET /api/v1/approval-rules": READERS,
  "POST /api/v1/approval-rules": ADMINS,
  "POST /api/v1/approval-rules/{id}": ADMINS,
  "POST /api/v1/approval-rules/{id}/remove": ADMINS,

  "GET /api/v1/teams": READERS,
  "POST /api/v1/teams": ADMINS,
  "POST /api/v1/teams/remove": ADMINS,
  "POST /api/v1/members/{id}/teams": ADMINS,
  "GET /api/v1/sso": READERS,
  "POST /api/v1/sso": ADMINS,
  "POST /api/v1/sso/remove": ADMINS,
  "GET /api/v1/me/sign-in": SESSIONS,
  "POST /api/v1/me/sso/link": SESSIONS,
  "GET /api/v1/me/passkeys": SESSIONS,
  "POST /api/v1/me/passkeys": SESSIONS,
  "POST /api/v1/me/passkeys/options": SESSIONS,
  "POST /api/v1/me/passkeys/{id}/remove": SESSIONS,
  "POST /api/v1/members/{id}/passkeys/remove": ADMINS,
  "GET /api/v1/me/chat": SESSIONS,
  "POST /api/v1/me/chat/code": SESSIONS,
  "POST /api/v1/me/chat/link": SESSIONS,
  "POST /api/v1/me/chat/unlink": SESSIONS,
  "POST /api/v1/members/{id}/chat/unlink": ADMINS,
  "POST /api/v1/passkeys/sign-in-options": ANYONE,

  "GET /api/v1/channel-types": READERS,
  "GET /api/v1/channels": READERS,
  "POST /api/v1/channels": ADMINS,
  "POST /api/v1/channels/{id}": ADMINS,
  "POST /api/v1/channels/{id}/remove": ADMINS,
  "POST /api/v1/channels/{id}/test": ADMINS,
  "GET /api/v1/deliveries": READERS,
  "GET /api/v1/me/push-key": SESSIONS,
  "GET /api/v1/me/notifications": SESSIONS,
  "POST /api/v1/me/notifications": SESSIONS,
  "GET /api/v1/me/devices": SESSIONS,
  "POST /api/v1/me/devices": SESSIONS,
  "POST /api/v1/me/devices/{id}/remove": SESSIONS,
  "POST /api/v1/me/devices/{id}/test": SESSIONS,
  "POST /api/v1/devices/renew": ANYONE,

  "GET /api/v1/client": ANYONE,
  "GET /api/v1/client/holdpoint.cjs": ANYONE,
  "GET /api/v1/client/holdpoint.py": ANYONE,
  "GET /api/v1/client/mcp-sdk.cjs": ANYONE,
  "GET /api/v1/client/packages/{file}": ANYONE,
  "GET /api/v1/openapi.json": ANYONE,
  "GET /readyz": ANYONE,
  // Last, since it ends the agent's credential.
  "POST /api/v1/agent/disconnect": ["agent"],
};

/** Answered ahead of the route table. monitoring.test.ts tries their credentials. */
const PROBES = ["GET /healthz", "GET /metrics"];

const isForPeople = (allowed) => allowed !== ANYONE && allowed.includes("admin");

let t, callers;

beforeAll(async () => {
  t = await startPortal();
  const gate = await t.addGate();
  const oneTimeToken = async () =>
    t.bearer((await t.admin.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body.token);
  const spent = await oneTimeToken();
  callers = {
    admin: t.admin,
    reviewer: await t.addMember("reviewer"),
    auditor: await t.addMember("auditor"),
    developer: await t.addMember("developer"),
    nobody: t.anyone,
    gate,
    "one-time token": await oneTimeToken(),
    "spent one-time token": spent,
    agent: t.bearer((await spent.post("/api/v1/agent/connect")).body.core_credential.token),
    invitation: t.bearer(
      (await t.admin.post("/api/v1/invitations", { email: "guest@example.test", role: "admin" }))
        .body.token,
    ),
    "made-up token": t.bearer(`hp_${"A".repeat(43)}`),
    "made-up cookie": new Caller(t.url, {
      Cookie: "next-auth.session-token=a.b.c.d.e",
      Origin: t.url,
    }),
  };
  for (const name of PEOPLE.filter((person) => person.endsWith("token"))) {
    const [, role, scope] = /^(\w+)'s (\w+)/.exec(name);
    callers[name] = t.bearer(
      (await callers[role].post("/api/v1/me/tokens", { name, scopes: [scope] })).body.token,
    );
  }
});
afterAll(() => t.close());

/**
 * Unknown ids and empty bodies keep it from changing anything. Every POST is signed with the gate's
 * key, so that only the credential differs.
 */
function knock(caller, route, headers) {
  const [method, template] = route.split(" ");
  const path = template.replace("{id}", "unknown").replace("{index}", "0");
  if (method === "GET") return caller.get(path, { headers });
  const signing = Object.assign(new TestGate(t.url, callers.gate.secrets), {
    headers: caller.headers,
  });
  return signing.push(path, {}, { headers });
}

test("the table names every route, and the OpenAPI document describes each with the credentials that it takes", async () => {
  expect(routes.map(({ method, path }) => `${method} ${path}`).sort()).toEqual(
    Object.keys(ACCESS).sort(),
  );
  const { openapi, paths } = (await t.anyone.get("/api/v1/openapi.json")).body;
  const operations = Object.entries(paths)
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => [
        `${method.toUpperCase()} ${path}`,
        operation,
      ]),
    )
    .filter(([route]) => !PROBES.includes(route));
  expect(openapi).toBe("3.1.0");
  expect(operations.map(([route]) => route).sort()).toEqual(Object.keys(ACCESS).sort());
  const machineSchemes = {
    gate: "gateToken",
    agent: "agentCredential",
    "one-time token": "oneTimeToken",
    "spent one-time token": "oneTimeToken",
  };
  const schemeOf = (who) =>
    machineSchemes[who] ?? (SESSIONS.includes(who) ? "session" : "apiToken");
  for (const [route, { security, parameters, responses }] of operations) {
    expect([...new Set(security.map((way) => Object.keys(way)[0]))], route).toEqual(
      ACCESS[route] === ANYONE ? [] : [...new Set(ACCESS[route].map(schemeOf))],
    );
    expect(
      parameters.filter((parameter) => parameter.in === "path").map(({ name }) => `{${name}}`),
      route,
    ).toEqual(route.match(/\{\w+\}/g) ?? []);
    expect(Object.keys(responses), route).toEqual(
      ACCESS[route] === NOBODY
        ? ["403"]
        : expect.arrayContaining([
            expect.stringMatching(/^20[012]$/),
            "default",
            ...(security.length > 0 ? ["401"] : []),
          ]),
    );
  }
  expect(
    paths["/api/v1/invitations"].post.requestBody.content["application/json"].schema.required,
  ).toEqual(["email", "role"]);
});

test("every route lets in exactly the roles and credentials that it should", async () => {
  const seen = {};
  const wanted = {};
  for (const [route, allowed] of Object.entries(ACCESS)) {
    for (const who of ANYONE) {
      const { status } = await knock(callers[who], route);
      seen[`${route} as ${who}`] =
        status === 401 || status === 403 || status >= 500 ? status : "let in";
      const isForbidden = allowed === NOBODY || (isForPeople(allowed) && PEOPLE.includes(who));
      const refusal = isForbidden ? 403 : 401;
      wanted[`${route} as ${who}`] = allowed.includes(who) ? "let in" : refusal;
    }
  }
  expect(seen).toEqual(wanted);
});

test("every write with a cookie needs the portal's own origin", async () => {
  const { port } = new URL(t.url);
  const foreign = [
    null,
    "null",
    "https://elsewhere.example.test",
    `https://localhost:${port}`,
    "http://localhost:1",
    `${t.url}.example.test`,
    `http://127.0.0.1:${port}`,
  ];
  for (const route of Object.keys(ACCESS).filter(
    (name) => name.startsWith("POST") && isForPeople(ACCESS[name]),
  )) {
    for (const Origin of foreign) {
      expect(await knock(t.admin, route, { Origin }), `${route} from ${Origin}`).toMatchObject(
        refusal(403, "wrong_origin"),
      );
    }
  }
  expect((await t.admin.get("/api/v1/inbox", { headers: { Origin: null } })).status).toBe(200);
});

test("a page that was opened at 127.0.0.1 can write to the portal at that same address", async () => {
  const alias = t.url.replace("localhost", "127.0.0.1");
  expect(
    (
      await new Caller(alias, { ...t.admin.headers, Origin: alias }).post("/api/v1/gates", {
        name: "by number",
      })
    ).status,
  ).toBe(201);
});

test("a token beside a cookie gets only the token's rights", async () => {
  const both = new Caller(t.url, { ...t.admin.headers, ...callers["admin's read token"].headers });
  expect(await both.post("/api/v1/gates", { name: "by token" })).toMatchObject(
    refusal(403, "session_required"),
  );
});

test("every reply forbids framing, scripts, sniffing and caching, and none invites another origin", async () => {
  const options = { headers: { Origin: "https://elsewhere.example.test" } };
  const replies = [
    ...(await Promise.all(
      ["/healthz", "/api/v1/inbox", "/api/v1/log/check", "/api/v1/nothing", "/nothing"].map(
        (path) => t.admin.get(path, options),
      ),
    )),
    await t.anyone.get("/api/v1/inbox", options),
    await t.anyone.request("OPTIONS", "/api/v1/gates", options),
  ];
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 200, 404, 404, 401, 405]);
  for (const { headers } of replies) {
    expect(Object.fromEntries(headers)).toMatchObject({
      "content-security-policy": expect.stringMatching(
        /default-src 'none'.*frame-ancestors 'none'/,
      ),
      "x-frame-options": "DENY",
      "x-content-type-options": "nosniff",
      "referrer-policy": "same-origin",
      "cache-control": "no-store",
    });
    expect(
      [...headers.keys()].filter((name) => /^access-control|^strict-transport/.test(name)),
    ).toEqual([]);
  }
  expect(replies.at(-1).headers.get("allow")).toBe("GET, POST");
});

test("behind https the portal asks for it always, and takes only the secure cookie from its public origin", async ({
  onTestFinished,
}) => {
  const secure = await startPortal({ settings: { HOLDPOINT_URL: "https://portal.example.test" } });
  onTestFinished(secure.close);
  const write = (headers) => secure.admin.post("/api/v1/gates", { name: "secure" }, { headers });
  const Cookie = `__Secure-${secure.admin.headers.Cookie}`;
  expect(await write()).toMatchObject(refusal(401, "not_signed_in"));
  expect(await write({ Cookie, Origin: secure.url })).toMatchObject(refusal(403, "wrong_origin"));
  expect(await write({ Cookie: `__Secure-${t.admin.headers.Cookie}` })).toMatchObject(
    refusal(401, "not_signed_in"),
  );
  const { status, headers } = await write({ Cookie });
  expect([status, headers.get("strict-transport-security")]).toEqual([201, "max-age=31536000"]);
});

const MALFORMED = [
  "null",
  "[]",
  '"text"',
  "{",
  '{"name":"\\u0000"}',
  '{"token":"\\ud800"}',
  "[".repeat(5000) + "]".repeat(5000),
];

test.each(MALFORMED)(
  "a malformed body (%#) is refused by every route for people, and breaks none",
  async (body) => {
    for (const { path } of routes.filter(
      (route) =>
        route.body &&
        !route.path.includes("/agent/") &&
        ACCESS[`POST ${route.path}`].includes("admin"),
    )) {
      expect([400, 422], path).toContain(
        (await t.admin.request("POST", path.replace("{id}", "unknown"), { body })).status,
      );
    }
  },
);
