// Approval rules stand for every setting here, since one reader serves them all.
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { PORTAL } from "@/lib/core/protocol/entries";
import { readRules } from "@/lib/portal/holds/approval-rules";
import { readTeams } from "@/lib/portal/people/read-teams";
import { holdRecord, TestGate } from "./support/callers";
import { backUp, tamper } from "./support/database-owner";
import { mark, openSecondLog, refusal } from "./support/log";
import { ADMIN, decide, startPortal } from "./support/portal";

let t, gate;
beforeEach(async () => {
  t = await startPortal({ timedWork: false });
  gate = await t.addGate();
});
afterEach(() => t.close());

const addRule = (name) => t.admin.post("/api/v1/approval-rules", { name, approvals: 2 });
const namesOfRules = async (reader) => (await readRules(reader)).map(({ name }) => name);
const addTeam = (commit, team) => commit.append("team.created", PORTAL, { team });

describe.each([
  [
    "altered",
    `UPDATE log_entry SET line = replace(line, '"approvals":2', '"approvals":1') WHERE type = 'approval_rule.saved'`,
    "does not match the signed head",
  ],
  [
    "deleted",
    "DELETE FROM log_entry WHERE type = 'approval_rule.saved'",
    "is missing from the log",
  ],
])("an approval rule that is %s in the database", (_, statement, cause) => {
  async function addRuleAndTamper() {
    // At an even index the rule's row holds no hash that the head needs, so commits go on.
    if ((await t.entries()).length % 2 === 1) await t.addGate();
    await addRule("Two");
    for (let count = 0; count < 4; count += 1) await t.addGate();
    await tamper(t, statement);
  }

  test("still binds on the server that saved it", async () => {
    await addRuleAndTamper();
    expect((await gate.push("/api/v1/holds", [holdRecord()])).status).toBe(200);
    const { type, data } = (await t.entries()).at(-1);
    expect([type, data.approval_rules]).toMatchObject(["hold.opened", [{ approvals: 2 }]]);
  });

  test("stops a server that had read the settings before it was saved", async () => {
    const second = await openSecondLog(t);
    expect(await readRules(second)).toEqual([]);
    await addRuleAndTamper();
    await expect(readRules(second)).rejects.toThrow(cause);
    await expect(second.log.commit(readRules)).rejects.toThrow(cause);
    await second.log.close();
  });

  test("lets no hold open or be approved after a restart, while an admin can sign in", async () => {
    const earlier = await t.openHold(gate, holdRecord());
    await t.addGate();
    await addRuleAndTamper();
    await t.close();
    t = await startPortal({ variables: t.variables, timedWork: false });
    const refused = refusal(503, "log_unverified", expect.stringContaining(cause));
    const pushed = await new TestGate(t.url, gate.secrets).push("/api/v1/holds", [holdRecord()]);
    expect(pushed).toMatchObject(refused);
    expect(await decide(t.admin, earlier, "approve")).toMatchObject(refused);
    expect(await t.portal.db.hold.findMany()).toMatchObject([{ status: "pending" }]);
    const admin = await t.signIn(ADMIN.email, ADMIN.password);
    expect((await admin.post("/api/v1/pause", { reason: "The log is damaged" })).status).toBe(200);
    expect((await t.anyone.get("/readyz")).body).toEqual({ status: "read_only" });
    expect((await admin.get("/api/v1/status")).body.problem.detail).toContain(cause);
    for (const path of ["status", "approval-rules", "teams", "retention"]) {
      expect((await admin.get(`/api/v1/${path}`)).status, path).toBe(200);
    }
  });
});

test("each of two servers sees the other's change at once, within a commit and outside one", async () => {
  const second = await openSecondLog(t);
  expect(await namesOfRules(second)).toEqual([]);
  const { body: rule } = await addRule("Two");
  expect(await second.log.commit(namesOfRules)).toEqual(["Two"]);
  await t.admin.post(`/api/v1/approval-rules/${rule.id}/remove`);
  expect(await namesOfRules(second)).toEqual([]);
  await second.log.commit(async (commit) => addTeam(commit, "ops"));
  // This commit reads no setting, and must not pass over the other server's.
  await t.portal.log.commit(async (commit) => mark(commit));
  expect(await readTeams(t.portal)).toEqual(["ops"]);
  await second.log.close();
});

test("a commit sees its own change, which is forgotten if it rolls back and counts once if it runs twice", async () => {
  const { log } = t.portal;
  let runs = 0;
  const [kept, failed] = await Promise.allSettled([
    log.commit(async (commit) => {
      runs += 1;
      const before = await readTeams(commit);
      addTeam(commit, "kept");
      return [before, await readTeams(commit)];
    }),
    log.commit(async (commit) => {
      addTeam(commit, "lost");
      throw new Error((await readTeams(commit)).join());
    }),
  ]);
  expect([runs, kept.value, failed.reason.message]).toEqual([2, [[], ["kept"]], "kept,lost"]);
  expect([await readTeams(t.portal), await log.commit(readTeams)]).toEqual([["kept"], ["kept"]]);
});

test("after a restore only the restored history counts, even once it is the longer one", async () => {
  await addRule("Kept");
  const restore = await backUp(t);
  await addRule("Lost");
  const second = await openSecondLog(t);
  expect(await namesOfRules(second)).toEqual(["Kept", "Lost"]);
  await restore();
  expect(await namesOfRules(t.portal)).toEqual(["Kept"]);
  await t.portal.log.commitOverBreak(async (commit) => [mark(commit), mark(commit)]);
  expect(await namesOfRules(second)).toEqual(["Kept"]);
  await second.log.close();
});

test("a server's own commits cost it no query for settings", async () => {
  await addRule("Two");
  await gate.push("/api/v1/holds", [holdRecord()]);
  const rules = await t.portal.log.commit((commit) => {
    vi.spyOn(commit, "db", "get").mockImplementation(() => expect.unreachable("a query"));
    return namesOfRules(commit);
  });
  expect(rules).toEqual(["Two"]);
});
