import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { holdRecord } from "./support/callers";
import { checkEvents, refusal } from "./support/log";
import { ADMIN, decide, startPortal } from "./support/portal";

let t, auditor;
beforeAll(async () => {
  t = await startPortal();
  auditor = await t.addMember("auditor");
});
afterEach(() => void vi.useRealTimers());
afterAll(() => t.close());

const create = (person, fields) =>
  person.post("/api/v1/me/tokens", { name: "script", scopes: ["read"], ...fields });

test("a token denies, with that in the entry, and approves neither without that scope nor without a rule", async () => {
  const { id, token } = (await create(t.admin, { scopes: ["read", "deny"] })).body;
  const gate = await t.addGate();
  const hold = await t.openHold(gate, holdRecord());
  expect(await decide(t.bearer(token), hold, "approve")).toMatchObject(refusal(403, "forbidden"));
  expect(
    (
      await decide(
        t.bearer((await create(t.admin, { scopes: ["approve"] })).body.token),
        hold,
        "approve",
      )
    ).status,
  ).toBe(403);
  expect(await gate.feed()).toEqual([]);
  expect(await decide(t.bearer(token), hold, "deny")).toMatchObject({
    status: 200,
    body: { status: "denied" },
  });
  expect((await t.entries()).at(-1).data).toMatchObject({
    person: { email: ADMIN.email },
    authentication: "api_token",
    api_token: id,
  });
});

test("a token gets no scope that its owner lacks", async () => {
  for (const scope of ["deny", "approve"]) {
    expect(await create(auditor, { scopes: ["read", scope] })).toMatchObject(
      refusal(403, "forbidden"),
    );
  }
  const developer = await t.addMember("developer");
  expect(await create(developer, { scopes: ["export"] })).toMatchObject(refusal(403, "forbidden"));
  const script = t.bearer((await create(developer)).body.token);
  expect([
    (await script.get("/api/v1/inbox")).status,
    (await script.get("/api/v1/members")).status,
  ]).toEqual([200, 403]);
});

const BAD_FIELDS = [
  { scopes: ["manage"] },
  { scopes: [] },
  { expires_in_days: 0 },
  { expires_in_days: 367 },
  { expires_in_days: null },
  { name: " " },
];

test.each(BAD_FIELDS)("no token is made with %j", async (fields) => {
  expect(await create(t.admin, fields)).toMatchObject(refusal(422, "invalid_request"));
});

test("a token is shown once, and then listed to its owner alone by its stub and last use", async () => {
  const { id, token } = (await create(auditor)).body;
  const listed = async (person) =>
    (await person.get("/api/v1/me/tokens")).body.items.find((item) => item.id === id);
  expect(await listed(auditor)).toMatchObject({
    scopes: ["read"],
    token_stub: `${token.slice(0, 7)}…`,
    last_used_at: null,
  });
  await t.bearer(token).get("/api/v1/inbox");
  expect(await listed(auditor)).toMatchObject({ last_used_at: expect.any(String) });
  expect(JSON.stringify(await listed(auditor))).not.toContain(token);
  expect(await listed(t.admin)).toBeUndefined();
});

test("a token works until it expires", async () => {
  const { token, expires_at } = (await create(t.admin, { expires_in_days: 2 })).body;
  expect(Math.round((Date.parse(expires_at) - Date.now()) / 3_600_000)).toBe(48);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse(expires_at) - 1 });
  expect((await t.bearer(token).get("/api/v1/inbox")).status).toBe(200);
  vi.setSystemTime(Date.parse(expires_at) + 1);
  expect(await t.bearer(token).get("/api/v1/inbox")).toMatchObject(refusal(401, "invalid_token"));
});

test("only its owner revokes a token, which ends it at once and is logged", async () => {
  const { id, token } = (await create(t.admin)).body;
  expect(await auditor.post(`/api/v1/me/tokens/${id}/revoke`)).toMatchObject(
    refusal(404, "not_found"),
  );
  expect((await t.bearer(token).get("/api/v1/inbox")).status).toBe(200);
  expect((await t.admin.post(`/api/v1/me/tokens/${id}/revoke`)).status).toBe(200);
  expect(await t.bearer(token).get("/api/v1/inbox")).toMatchObject(refusal(401, "invalid_token"));
  expect(
    (await t.entries()).filter(({ data }) => data.api_token === id).map(({ type }) => type),
  ).toEqual(["api_token.created", "api_token.revoked"]);
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" });
});
