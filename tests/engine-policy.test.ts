import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { detailOf, entriesOf, said } from "./support/callers";
import { tamper } from "./support/database-owner";
import { answer, ask, held, policyFileOf, publish } from "./support/engine";
import { envelope, risky } from "./support/envelopes";
import { exportNow, markAt } from "./support/exports";
import { decide, startPortal } from "./support/portal";

const HOSTS = {
  id: "unlisted_host",
  effect: "hold",
  description: "An outbound call to a host that is not on our list.",
  when: 'externality == "outbound" && hosts.exists(h, !(h in ["github.com"]))',
};
const curl = (host, fields) =>
  envelope({
    verb: "execute",
    externality: "outbound",
    params: { command: `curl https://${host}/x` },
    ...fields,
  });

let t, gate;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
});
beforeEach(async () => {
  gate = await t.addGate();
});
afterAll(() => t.close());

const replay = async (changes) =>
  (
    await t.admin.post("/api/v1/policy/replay", {
      policy: { ...(await policyFileOf(t)), ...changes },
    })
  ).body;

test("a draft is replayed over real decisions, which shows what would change and records nothing", async () => {
  expect(await replay({ rules: [HOSTS] })).toMatchObject({ replayed: 0, since: null });
  for (const count of [3, 4]) await ask(gate, envelope({ session: "s", verb: "delete", count }));
  for (const host of ["github.com", "evil.test"]) await ask(gate, curl(host));
  await ask(gate, envelope({ params: { to: "someone" } }));
  const hold = await held(t, gate);
  const erased = await held(t, gate, risky({ params: { command: "rm -rf ./jo" } }));
  await ask(gate, hold.again);
  await t.admin.post("/api/v1/erasures", { entry: erased.opened_index, reason: "Personal" });
  const size = (await t.entries()).length;

  const { budgets } = await policyFileOf(t);
  const build = {
    id: "build",
    effect: "allow",
    description: "Cleaning a build",
    when: 'command == "rm -rf ./build"',
  };
  const result = await replay({ budgets: { ...budgets, deletions: 5 }, rules: [HOSTS, build] });
  expect(result).toMatchObject({ replayed: 6, erased: 1, looser: 1, stricter: 2, other_rule: 0 });
  expect(result.changes.map(({ summary, to }) => [summary, to.rule])).toEqual([
    ["rm -rf ./build", "custom/build"],
    ["curl https://evil.test/x", "custom/unlisted_host"],
    ["ops/task", "reeflex.policy/session_delete_budget"],
  ]);
  const reading = await replay({
    rules: [{ ...HOSTS, when: 'verb == "update" && params.to == "someone"' }],
  });
  expect(reading.changes).toMatchObject([{ partial: true, error: expect.stringContaining("to") }]);
  expect(await replay({ rules: [{ ...HOSTS, when: "has(params.to)" }] })).toMatchObject({
    changes: [],
    partial: 1,
  });
  expect(await t.entries()).toHaveLength(size);
});

test("a published version decides from the next request, is named by each decision, and is counted", async () => {
  const from = await markAt(t);
  const version = await publish(t, {
    rules: [HOSTS],
    hold_seconds: 600,
    protected_paths: ["s3://backups/"],
    authority_words: ["Promote"],
    budgets: { sends: 1 },
  });
  const hold = await held(t, gate, curl("evil.test", { count: 2 }));
  expect(await detailOf(t, hold)).toMatchObject({
    policy: version,
    rule: "reeflex.policy/cumulative_budget",
    renews_budget: true,
    other_rules: [{ rule: "custom/unlisted_host", words: HOSTS.description }],
  });
  expect(Math.round((Date.parse(hold.expires_at) - Date.parse(hold.opened_at)) / 1000)).toBe(600);
  const irreversible = (ref) => envelope({ ref, reversibility: "irreversible" });
  const sent = [
    curl("evil.test"),
    irreversible("s3://backups/db"),
    envelope({ ability: "db/promoteReplica" }),
    curl("github.com"),
    irreversible("/srv/x"),
    envelope({ ability: "iam/role" }),
  ];
  expect(
    (await Promise.all(sent.map((one) => answer(gate, one)))).map((one) => one.split(" ")[1]),
  ).toEqual([
    "unlisted_host",
    "irreversible_protected_asset_prod",
    "authority_change_prod",
    ...Array(3).fill("default_allow"),
  ]);
  expect((await t.admin.get("/api/v1/policy")).body.fired.rules).toContainEqual({
    rule: "custom/unlisted_host",
    matched: 2,
    decided: 1,
  });
  const { report } = await exportNow(t, { from });
  expect([report.state_at_start.policy_version, report.state_at_end.policy_version]).toEqual([
    version - 1,
    version,
  ]);
});

test("fired counts look back 200,000 entries from the last decision", async () => {
  await answer(gate, curl("github.com"));
  await answer(gate, curl("github.com"));
  const [last, earlier] = await t.portal.db.decision.findMany({ orderBy: { entryIndex: "desc" } });
  // Moving the last decision stands in for a long run of other entries before it.
  const moveTo = (index) =>
    tamper(
      t,
      `UPDATE decision SET entry_index = ${index} WHERE decision_id = '${last.decisionId}'`,
    );
  onTestFinished(() => moveTo(last.entryIndex));
  const countedAfter = async (gap) => {
    await moveTo(earlier.entryIndex + gap);
    return (await t.admin.get("/api/v1/policy")).body.fired.decisions;
  };
  expect([await countedAfter(199_999n), await countedAfter(200_000n)]).toEqual([2, 1]);
});

test("an exported file publishes as no change, a stale draft is refused, and an old version can be had again", async () => {
  const file = await policyFileOf(t);
  const { version } = (await t.admin.get("/api/v1/policy")).body;
  expect((await t.admin.post("/api/v1/policy", { policy: file })).body).toEqual({ version });
  await publish(t, { hold_seconds: 60 });
  expect(
    said(
      await t.admin.post("/api/v1/policy", {
        policy: { ...file, hold_seconds: 61 },
        based_on: version,
      }),
    ),
  ).toMatch(/^409 outdated/);
  expect(JSON.parse((await t.admin.get(`/api/v1/policy/file?version=${version}`)).body)).toEqual(
    file,
  );
  expect(
    said(
      await t.admin.post("/api/v1/policy", {
        policy: { ...file, rules: [{ ...HOSTS, when: "hostz == []" }] },
      }),
    ),
  ).toMatch(/^422 .*unlisted_host has an error at character 1: Unknown variable: hostz/);
});

test("a denial that was published after an approval outranks it, and does not use it up", async () => {
  const file = await policyFileOf(t);
  const hold = await held(t, gate);
  await decide(t.admin, hold, "approve");
  await publish(t, {
    rules: [
      { id: "no_rm", effect: "deny", description: "Never", when: 'command.startsWith("rm ")' },
    ],
  });
  expect(await answer(gate, hold.again)).toBe("deny no_rm");
  await t.admin.post("/api/v1/policy", { policy: file });
  expect(await answer(gate, hold.again)).toBe("allow approved_resubmission");
});

test("a pasted envelope gets the engine's own answer with every match, and leaves no trace", async () => {
  const pinned = await t.addGate({ environment: "production" });
  const tryIt = (body, person = t.admin) => person.post("/api/v1/policy/try", body);
  await ask(pinned, envelope({ session: "s", verb: "delete", count: 20 }));
  const sent = risky({ session: "s", environment: "dev" });
  expect((await tryIt({ envelope: sent })).body.verdict).toBe("allow");
  const trial = (await tryIt({ envelope: sent, gate: pinned.id })).body;
  expect([
    await entriesOf(t, pinned),
    trial.matched.map(({ rule }) => rule.split("/")[1]),
  ]).toMatchObject([[{}], ["irreversible_broad_prod", "session_delete_budget"]]);
  expect(await ask(pinned, sent)).toMatchObject({
    decision: trial.verdict,
    rule: trial.rule,
    reason: trial.reason,
  });
  const draft = {
    envelope: sent,
    policy: { ...(await policyFileOf(t)), rules: [{ ...HOSTS, when: "params.absent" }] },
  };
  expect((await tryIt(draft)).body).toMatchObject({
    verdict: "require_approval",
    matched: [{ error: "No such key: absent" }],
  });
  expect((await tryIt(draft, await t.addMember("auditor"))).status).toBe(403);
});
