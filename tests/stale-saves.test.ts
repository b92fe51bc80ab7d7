// Two admins read a setting, and both save. The second must not undo the first.
import { afterAll, beforeAll, expect, test } from "vitest";
import { said } from "./support/callers";
import { startProvider } from "./support/identity-provider";
import { startPortal } from "./support/portal";

let t, provider;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
  provider = await startProvider(t.portal.url);
  for (const name of ["platform", "security"]) await t.admin.post("/api/v1/teams", { name });
});
afterAll(() => Promise.all([t.close(), provider.close()]));

const get = async (path) => (await t.admin.get(`/api/v1${path}`)).body;
const post = (path, body) => t.admin.post(`/api/v1${path}`, body);
const itemOf = async (path, id) => (await get(path)).items.find((item) => item.id === id);

/** Each gives the path that saves, the way to read, and two different saves. */
const SETTINGS = {
  async "an approval rule"() {
    const { id } = (await post("/approval-rules", { name: "Rule", approvals: 2 })).body;
    const saves = [
      { name: "Rule", approvals: 3 },
      { name: "Renamed", approvals: 2 },
    ];
    return [`/approval-rules/${id}`, () => itemOf("/approval-rules", id), saves];
  },
  async "a channel"() {
    const smtp = { type: "smtp", host: "127.0.0.1", from: "portal@example.test" };
    const { id } = (await post("/channels", smtp)).body;
    const saves = [
      { ...smtp, port: 2525 },
      { ...smtp, port: 587, name: "Mail" },
    ];
    return [`/channels/${id}`, () => itemOf("/channels", id), saves];
  },
  async "a member's role"() {
    const { id } = await t.addMember("reviewer");
    return [
      `/members/${id}/role`,
      () => itemOf("/members", id),
      [{ role: "auditor" }, { role: "admin" }],
    ];
  },
  async "a member's teams"() {
    const { id } = await t.addMember("reviewer");
    const saves = [{ teams: ["platform"] }, { teams: ["security"] }];
    return [`/members/${id}/teams`, () => itemOf("/members", id), saves];
  },
  "the retention": () => ["/retention", () => get("/retention"), [{ days: 400 }, { days: 200 }]],
  "the organisation's name": () => [
    "/organisation",
    () => get("/log"),
    [{ name: "A" }, { name: "B" }],
  ],
  "the export schedule"() {
    const saves = [{ time_zone: "Europe/Paris" }, { time_zone: null }];
    return ["/attestation-schedule", () => get("/attestation-schedule"), saves];
  },
  "the task phrases"() {
    const saves = [
      { blocked: ["wipe backups"], needs_review: [] },
      { blocked: [], needs_review: ["send invoices"] },
    ];
    return ["/task-settings/phrases", async () => (await get("/task-settings")).phrases, saves];
  },
  "single sign-on, from none"() {
    const saves = [provider.client, { ...provider.client, scopes: "openid email" }];
    return ["/sso", async () => (await get("/sso")).settings ?? {}, saves];
  },
  async "single sign-on's groups"() {
    await post("/sso", provider.client);
    const saves = [
      { ...provider.client, groups: [{ group: "sre", role: "reviewer" }] },
      provider.client,
    ];
    return ["/sso", async () => (await get("/sso")).settings, saves];
  },
};

test.each(Object.keys(SETTINGS))(
  "a stale save of %s is refused, and a fresh one is not",
  async (name) => {
    const [path, read, [first, second]] = await SETTINGS[name]();
    const based_on = await read();
    expect(said(await post(path, { ...first, based_on }))).toBe("200");
    const entries = await t.entries();
    expect(JSON.stringify(entries)).not.toContain("based_on");

    expect(said(await post(path, { ...second, based_on }))).toMatch(/^409 outdated/);
    expect(await t.entries()).toEqual(entries);
    expect(said(await post(path, { ...second, based_on: await read() }))).toBe("200");
  },
);

test("of two saves at once from the same reading, one stands", async () => {
  const based_on = await get("/retention");
  const replies = await Promise.all(
    [500, 600].map((days) => post("/retention", { days, based_on })),
  );
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
});
