import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { entriesOf, holdRecord, said, TestGate, typesOf } from "./support/callers";
import { ADMIN, startPortal } from "./support/portal";

let t, gate;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
});
afterEach(() => vi.useRealTimers());

const DAY = 86_400_000;
const HELLO = {
  agent_kind: "claude-code",
  client_version: "1.0",
  core_url: "http://localhost:8080",
  verdict: "allow",
  rule: null,
  action: "ls",
  session_id: "s1",
  decided_at: "2026-12-25T06:00:00Z",
};

const askForToken = (person, body) =>
  person.post(`/api/v1/gates/${gate.id}/registration-tokens`, body);
const mint = async (person = t.admin, body = {}) => (await askForToken(person, body)).body;
const connect = ({ token }) => t.bearer(token).post("/api/v1/agent/connect");
const hello = ({ token }, body = HELLO) => t.bearer(token).post("/api/v1/agent/hello", body);
const introspect = async (token) =>
  (await t.anyone.post("/api/v1/agent/introspect", { token })).body;
const connected = async (person) => (await connect(await mint(person))).body.core_credential.token;
const page = async () => (await t.admin.get(`/api/v1/gates/${gate.id}`)).body;

describe("connect", () => {
  test("exchanges a one-time token for an agent credential, and for none of the gate's secrets", async () => {
    const minted = await askForToken(t.admin);
    expect(minted).toMatchObject({
      status: 201,
      body: { token: expect.stringMatching(/^rfx_reg_[\w-]{43}$/) },
    });
    const { status, body } = await connect(minted.body);
    const { url } = t.portal;
    expect(status).toBe(200);
    expect(body).toEqual({
      gate: { id: gate.id, name: (await page()).name, environment: null },
      core_url: url,
      portal_url: url,
      hello_url: `${url}/api/v1/agent/hello`,
      introspect_url: `${url}/api/v1/agent/introspect`,
      expires_at: minted.body.expires_at,
      portal_time: expect.any(String),
      core_credential: {
        token: expect.stringMatching(/^rfx_ac_[\w-]{43}$/),
        expires_at: expect.any(String),
        gate_header: "X-Reeflex-Gate",
      },
    });
    expect(Date.parse(body.core_credential.expires_at) - Date.parse(body.portal_time)).toBe(
      30 * DAY,
    );
    const kept = JSON.stringify([await entriesOf(t, gate), await page()]);
    for (const secret of [minted.body.token, body.core_credential.token]) {
      expect(kept).not.toContain(secret);
    }
  });

  test("names the gate's own engine and environment", async () => {
    gate = await t.addGate({ environment: "prod", core_url: "http://localhost:8080" });
    expect((await connect(await mint())).body).toMatchObject({
      core_url: "http://localhost:8080",
      gate: { environment: "production" },
    });
  });

  test("with the purpose gate delivers secrets that work", async () => {
    const { body } = await connect(await mint(t.admin, { purpose: "gate" }));
    expect(said(await new TestGate(t.url, body).holds(holdRecord()))).toBe("200");
  });

  test("succeeds once when exchanges race", async () => {
    const minted = await mint();
    const replies = await Promise.all(Array.from({ length: 8 }, () => connect(minted)));
    expect(replies.map(said).sort()).toEqual([
      "200",
      ...Array(7).fill(expect.stringMatching(/^401 invalid_token: .*already used/)),
    ]);
    expect(await page()).toMatchObject({
      agents: [{ member: { email: ADMIN.email } }],
      registration_tokens: [],
    });
  });

  test("refuses a token that is unknown, of another kind or withdrawn", async () => {
    const minted = await mint();
    expect((await page()).registration_tokens).toMatchObject([{ id: minted.id }]);
    expect(said(await t.admin.post(`/api/v1/registration-tokens/${minted.id}/withdraw`))).toBe(
      "200",
    );
    expect(said(await connect(minted))).toMatch(/^401 .*withdrawn/);
    for (const token of [`rfx_reg_${"A".repeat(43)}`, gate.secrets.gate_token]) {
      expect(said(await connect({ token }))).toMatch(/^401 invalid_token/);
    }
    expect(said(await t.anyone.post("/api/v1/agent/connect"))).toMatch(/^401 missing_token/);
  });

  test("a token lives 15 minutes, for connect and for hello", async () => {
    const minted = await mint();
    const expiry = Date.parse(minted.expires_at);
    expect(expiry - Date.parse((await entriesOf(t, gate))[0].time)).toBe(15 * 60_000);
    vi.setSystemTime(expiry + 1);
    expect(said(await connect(minted))).toMatch(/^401 .*expired/);
    vi.setSystemTime(expiry - 1);
    expect([said(await connect(minted)), said(await hello(minted))]).toEqual(["200", "200"]);
    vi.setSystemTime(expiry + 1);
    expect(said(await hello(minted))).toMatch(/^401 .*expired/);
  });
});

test("a reviewer connects and disconnects only their own agents, and an auditor none", async () => {
  const reviewer = await t.addMember("reviewer");
  const auditor = await t.addMember("auditor");
  for (const [who, body] of [
    [auditor, {}],
    [reviewer, { purpose: "gate" }],
    [reviewer, { member: ADMIN.email }],
  ]) {
    expect(said(await askForToken(who, body))).toMatch(/^403/);
  }
  expect(said(await askForToken(t.admin, { member: auditor.id }))).toMatch(/^422/);
  expect(said(await askForToken(t.admin, { member: "nobody@example.test" }))).toMatch(/^404/);
  expect(
    said(await reviewer.post(`/api/v1/registration-tokens/${(await mint()).id}/withdraw`)),
  ).toMatch(/^404/);

  const admins = await connected();
  const reviewers = (await connect(await mint(t.admin, { member: reviewer.id }))).body
    .core_credential.token;
  const { agents } = await page();
  expect(agents.map((agent) => agent.member.email)).toEqual([reviewer.email, ADMIN.email]);
  expect(said(await reviewer.post(`/api/v1/agents/${agents[1].id}/revoke`))).toMatch(/^404/);
  expect(said(await reviewer.post(`/api/v1/agents/${agents[0].id}/revoke`))).toBe("200");
  expect([(await introspect(admins)).active, await introspect(reviewers)]).toEqual([
    true,
    { active: false },
  ]);
});

test("hello takes the spent token and closed fields, is shown on the gate's page, and is no evidence", async () => {
  const minted = await mint();
  expect(said(await hello(minted))).toMatch(/^401 .*not been spent/);
  await connect(minted);
  expect(said(await hello(minted, { ...HELLO, extra: 1 }))).toBe(
    "422 invalid_request: extra is not a known field.",
  );
  for (const action of [{ verb: "read" }, "\0"]) {
    expect(said(await hello(minted, { ...HELLO, action }))).toMatch(/^422 invalid_request: action/);
  }
  expect((await hello(minted)).body).toEqual({ recorded: true, hello_id: expect.any(String) });
  expect((await page()).agents).toMatchObject([{ hello: HELLO }]);
  expect(await typesOf(t, gate)).toEqual(["registration_token.created", "agent.connected"]);
});

describe("introspect", () => {
  test("describes a working credential, which lasts 30 days from its last use", async () => {
    const token = await connected();
    expect(await introspect(token)).toEqual({
      active: true,
      gate_id: gate.id,
      org_id: t.portal.orgId,
      environment: null,
      expires_at: expect.any(String),
    });
    expect((await page()).agents[0].last_used_at).not.toBeNull();
    for (const [days, active] of [
      [29, true],
      [29, true],
      [30, false],
    ]) {
      vi.setSystemTime(Date.now() + days * DAY);
      expect((await introspect(token)).active).toBe(active);
    }
  });

  test("answers every kind of failure alike", async () => {
    const tokens = [
      `rfx_ac_${"A".repeat(43)}`,
      gate.secrets.gate_token,
      (await mint()).token,
      "",
      "\0",
      "\ud800",
      7,
      null,
      "x".repeat(200_000),
    ];
    for (const body of [
      ...tokens.map((token) => JSON.stringify({ token })),
      "",
      "{",
      "[]",
      "null",
    ]) {
      const reply = await t.anyone.request("POST", "/api/v1/agent/introspect", { body });
      expect([reply.status, reply.body]).toEqual([200, { active: false }]);
    }
  });

  test.each([
    ["its gate", () => `/api/v1/gates/${gate.id}/revoke`],
    ["its member", (member) => `/api/v1/members/${member.id}/remove`],
  ])("a credential and an unspent token die with %s", async (_owner, pathOf) => {
    const member = await t.addMember("reviewer");
    const spent = await mint(member);
    const unspent = await mint(member);
    const { token } = (await connect(spent)).body.core_credential;
    await t.admin.post(pathOf(member));
    expect(await introspect(token)).toEqual({ active: false });
    expect([(await connect(unspent)).status, (await hello(spent)).status]).toEqual([401, 401]);
  });
});

test("a rotation keeps agents connected, but withdraws a token that would fetch the new secrets", async () => {
  const credential = await connected();
  const forAgent = await mint();
  const forGate = await mint(t.admin, { purpose: "gate" });
  await t.admin.post(`/api/v1/gates/${gate.id}/rotate`);
  expect([
    (await introspect(credential)).active,
    (await connect(forAgent)).status,
    (await connect(forGate)).status,
  ]).toEqual([true, 200, 401]);
});
