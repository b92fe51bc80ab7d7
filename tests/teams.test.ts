import { afterAll, beforeAll, expect, test } from "vitest";
import { said, unique } from "./support/callers";
import { checkEvents } from "./support/log";
import { startPortal } from "./support/portal";

let t;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());

const addTeam = async () =>
  (await t.admin.post("/api/v1/teams", { name: unique("team") })).body.name;
const setTeams = (member, teams) => t.admin.post(`/api/v1/members/${member.id}/teams`, { teams });
const listed = async (name) =>
  (await t.admin.get("/api/v1/teams")).body.items.find((team) => team.name === name);

test("a team has one spelling, however it is typed", async () => {
  expect(await t.admin.post("/api/v1/teams", { name: " Ｓecurity " })).toMatchObject({
    status: 201,
    body: { name: "security", members: 0 },
  });
  expect(said(await t.admin.post("/api/v1/teams", { name: "SECURITY" }))).toMatch(
    /^409 already_exists/,
  );
  expect(said(await t.admin.post("/api/v1/teams", { name: "s\u0435curity" }))).toMatch(
    /^409 already_exists: .*"security", which this name could be taken for/,
  );
  for (const name of ["", "-x", "sec\u200burity", "x".repeat(65)]) {
    expect(said(await t.admin.post("/api/v1/teams", { name }))).toMatch(
      /^422 invalid_request: name/,
    );
  }
});

test("of several requests for one name at once, one makes the team", async () => {
  const replies = await Promise.all(
    [1, 2, 3, 4].map(() => t.admin.post("/api/v1/teams", { name: "race" })),
  );
  expect(replies.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409]);
});

test("a member's teams are sorted, must exist, and are logged only when they change", async () => {
  const member = await t.addMember("reviewer");
  const teams = [await addTeam(), await addTeam()].sort();
  expect((await setTeams(member, [teams[1], teams[0].toUpperCase(), teams[1]])).body.teams).toEqual(
    teams,
  );
  await setTeams(member, teams);
  expect(said(await setTeams(member, ["nowhere"]))).toBe(
    '422 invalid_request: There is no team "nowhere".',
  );
  expect(said(await setTeams({ id: "member_none" }, []))).toMatch(/^404/);
  expect(
    (await t.entries()).filter(
      ({ type, data }) => type === "member.teams_changed" && data.member.id === member.id,
    ),
  ).toMatchObject([{ data: { from: [], to: teams } }]);
  expect(await listed(teams[0])).toEqual({ name: teams[0], members: 1 });
  await t.admin.post(`/api/v1/members/${member.id}/remove`);
  expect(await listed(teams[0])).toEqual({ name: teams[0], members: 0 });
});

test("removing a team takes its members out of it, and a new one of that name starts empty", async () => {
  const member = await t.addMember("reviewer");
  const name = await addTeam();
  const other = await addTeam();
  await setTeams(member, [name, other]);
  expect(said(await t.admin.post("/api/v1/teams/remove", { name }))).toBe("200");
  expect((await t.entries()).slice(-2)).toMatchObject([
    { type: "member.teams_changed", data: { member: { id: member.id }, to: [other] } },
    { type: "team.removed", data: { team: name } },
  ]);
  expect(said(await t.admin.post("/api/v1/teams/remove", { name }))).toMatch(/^404/);
  await t.admin.post("/api/v1/teams", { name });
  expect(await listed(name)).toEqual({ name, members: 0 });
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" });
});

test.each([
  ["lets decide", (name) => ({ teams: [name] })],
  ["reminds", (name) => ({ reminders: [{ after_seconds: 600, teams: [name] }] })],
])("a team that a rule %s cannot be removed", async (_, fields) => {
  const name = await addTeam();
  const rule = await t.admin.post("/api/v1/approval-rules", {
    name: "Production",
    ...fields(name),
  });
  expect(said(await t.admin.post("/api/v1/teams/remove", { name }))).toMatch(
    /^409 in_use: The approval rule "Production"/,
  );
  await t.admin.post(`/api/v1/approval-rules/${rule.body.id}/remove`);
  expect(said(await t.admin.post("/api/v1/teams/remove", { name }))).toBe("200");
});
