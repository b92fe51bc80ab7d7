import { expect, test } from "vitest";
import { plainText } from "@/lib/audit/present/plain-text";
import { presentReport } from "@/lib/audit/present/present-report";
import { PORTAL } from "@/lib/core/protocol/entries";
import { ANA, BO, History, HOUR, OTHER_HASH } from "@/tests/support/history";
import { outcomes } from "../v1/report-format";

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

test("every way that a hold ends stays distinct, in the counts and in holds.csv", () => {
  const h = new History();
  for (const id of [...outcomes, "open"]) h.open(id);
  h.decide("approve", "approved")
    .decide("deny", "denied", { reason: "Wrong bucket" })
    .withdraw("withdrawn");
  h.resolveAtGate("approved", "resolved_at_gate", { type: "human", id: BO.email })
    .wait(4 * HOUR)
    .expire("expired");
  const report = h.report();
  expect(report.holds).toMatchObject({
    opened: 6,
    approved: 1,
    denied: 1,
    expired: 1,
    withdrawn: 1,
    resolved_at_gate: 1,
    open_at_end: 1,
    reviewers: [{ email: ANA.email, count: 2 }],
  });
  expect(
    report
      .csv("holds")
      .map((row) => [
        row.hold_id,
        row.outcome,
        row.decided_by,
        row.reason,
        row.withdrawal_cause,
        row.reported_decided_by,
      ]),
  ).toEqual([
    ["approved", "approved", ANA.email, "Checked", "", ""],
    ["denied", "denied", ANA.email, "Wrong bucket", "", ""],
    ["withdrawn", "withdrawn", "", "", "gate", ""],
    ["resolved_at_gate", "resolved_at_gate", "", "", "", BO.email],
    ["expired", "expired", "", "", "", ""],
    ["open", "open", "", "", "", ""],
  ]);
});

/** Returns the history, and the times that cut it into four periods. */
function randomHistory(seed) {
  let state = seed;
  const below = (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const pick = (list) => list[below(list.length)];
  const h = new History();
  const open = [];
  const take = () => open.splice(below(open.length), 1)[0];
  const starts = [
    (id) => open.push(id) && h.open(id, { expires_at: null }),
    () =>
      h.record({
        verdict: pick(["allow", "deny", "require_approval"]),
        agent_id: `agent-${below(500)}`,
        system: pick([null, "db"]),
      }),
    (id) => h.join({ id, email: `${id}@example.test` }, "auditor"),
    (id) =>
      below(2) ? h.register(id) : h.register(id).byAna("gate.revoked", { gate: id, name: id }),
    (id) =>
      h.byAna("log.key_rotated", { verifier_key: id, previous_key: "earlier", reason: "Yearly" }),
  ];
  const ends = [
    () => h.decide(pick(["approve", "deny"]), take(), { after: below(5000) }),
    () => h.expire(take()),
    () => h.withdraw(take()),
    () => h.resolveAtGate("rejected", take()),
  ];
  for (let step = 0; step < 300; step += 1) {
    h.wait(pick([0, 0, 1, HOUR, 30 * HOUR]));
    pick(
      open.length > 0 && below(5) === 0 ? ends : [starts[0], starts[1], starts[1], pick(starts)],
    )(`n${step}`);
  }
  // Cuts fall on an entry's very time, which is where one could be counted twice or not at all.
  return {
    h,
    cuts: [h.start, ...[10, 110, 210].map((index) => h.logged[index + below(80)].time), h.now()],
  };
}

test.each(Array.from({ length: 12 }, (_, seed) => seed + 1))(
  "counts reconcile, and adjacent periods add up (seed %i)",
  (seed) => {
    const { h, cuts } = randomHistory(seed);
    const whole = h.report();
    const parts = cuts.slice(1).map((to, position) => h.report({ from: cuts[position], to }));
    for (const { holds, decisions, scope, sample, csv } of [whole, ...parts]) {
      const population = holds.open_at_start + holds.opened;
      expect([
        sum(outcomes.map((outcome) => holds[outcome])) + holds.open_at_end,
        csv("holds").length,
        sample.population,
      ]).toEqual(Array(3).fill(population));
      const breakdowns = [
        decisions.by_rule,
        decisions.by_agent,
        decisions.by_system,
        decisions.by_environment,
      ].map(({ top, other }) => sum(top.map(({ count }) => count)) + other);
      expect([...breakdowns, sum(decisions.over_time.counts), csv("decisions").length]).toEqual(
        Array(6).fill(decisions.total),
      );
      expect(
        [holds.time_to_decide.histogram, holds.reviewers].map((rows) =>
          sum(rows.map(({ count }) => count)),
        ),
      ).toEqual(Array(2).fill(holds.approved + holds.denied));
      expect(scope.entries.count).toBe(scope.entries.last_index - scope.entries.first_index + 1);
    }
    const figures = ({ holds, decisions, scope }) => [
      scope.entries.count,
      holds.opened,
      ...outcomes.map((outcome) => holds[outcome]),
      ...Object.values(decisions.by_verdict),
    ];
    expect(
      figures(whole).map((_, position) => sum(parts.map((part) => figures(part)[position]))),
    ).toEqual(figures(whole));
    expect(whole.scope.entries.count).toBe(h.logged.length);
    expect(parts.map((part) => part.state_at_end)).toEqual([
      ...parts.slice(1).map((part) => part.state_at_start),
      whole.state_at_end,
    ]);
  },
);

test("times to decide are by nearest rank, and a rate of 100 means that nothing was denied", () => {
  const h = new History();
  for (let seconds = 1; seconds <= 200; seconds += 1) {
    h.open(`h${seconds}`).decide(seconds === 1 ? "deny" : "approve", `h${seconds}`, {
      after: seconds,
    });
  }
  const { time_to_decide, reviewers } = h.report().holds;
  expect(reviewers).toEqual([
    {
      email: ANA.email,
      approved: 199,
      denied: 1,
      approval_percent: 99,
      count: 200,
      median_seconds: 100,
      p90_seconds: 180,
    },
  ]);
  expect(time_to_decide.histogram.map(({ count }) => count)).toEqual([9, 50, 141, 0, 0, 0]);
});

test("the scope says when a gate was silent for over a day, and whose role changed", () => {
  const h = new History().join(BO, "auditor").wait(HOUR);
  const from = h.now();
  const lastHeard = h.wait(24 * HOUR).now();
  h.record()
    .changeRole(BO, "auditor", "reviewer")
    .wait(25 * HOUR);
  const { gates, role_changes } = h.report({ from }).scope;
  expect(gates).toMatchObject([
    {
      id: "gate_a",
      entries: 1,
      silences: { count: 1, longest: [{ from: lastHeard, to: h.now() }] },
    },
  ]);
  expect(role_changes).toMatchObject([
    { email: BO.email, from: "auditor", to: "reviewer", by: ANA.email },
  ]);
});

test("an entry of a type that a later version added is counted and passed over", () => {
  const { scope, holds } = new History().add("hold.reviewed", PORTAL, { hold: "unknown" }).report();
  expect(scope.entries.by_type.top).toContainEqual({ value: "hold.reviewed", count: 1 });
  expect(holds.opened).toBe(0);
});

test.each([
  ["whose opening is not in the bundle", (h) => h.expire()],
  ["had already ended", (h) => h.open().decide("deny").decide("approve")],
  ["under another digest", (h) => h.open().decide("approve", "h", { digest: OTHER_HASH })],
  ["after its deadline", (h) => h.open().decide("approve", "h", { after: 4 * HOUR })],
  ["opens a hold a second time", (h) => h.open().open()],
  ["make it denied", (h) => h.open().decide("deny").result("approved")],
  ["make it approved_at_gate", (h) => h.open().resolveAtGate("approved").result("approved")],
  ["make it denied", (h) => h.open().resolveAtGate("rejected").result("approved_at_gate")],
  ["make it approved", (h) => h.open().decide("approve").result("unapproved")],
  [
    "the result of no action",
    (h) => h.open().decide("approve").result("approved", "h", { about: 1 }),
  ],
])("no report is made of a history that the portal cannot have written: %s", (problem, write) => {
  expect(() => write(new History()).report()).toThrow(problem);
});

test("the scope says when each hook was missing, and carries that into the next period", () => {
  const h = new History().connect("mended").connect("gone").connect("lost").setFailMode("closed");
  h.changeHook("mended", "off").changeHook("mended", "sound");
  const lostAt = h.now();
  h.changeHook("lost", "removed").changeHook("gone", "off");
  h.survey("lost", { codex: "none", gemini: "none" });
  const from = h.now();
  const revokedAt = h.wait(HOUR).now();
  h.disconnect("gone").survey("lost", { codex: "none", gemini: "sound" });
  const report = h.report({ from });
  expect(report.state_at_start).toEqual(h.report({ to: from }).state_at_end);
  expect(report.state_at_end).toMatchObject({
    fail_modes: [{ gate: "gate_a", fail_mode: "closed" }],
    lost_hooks: [{ agent: "lost", kind: "claude-code" }],
    without_hook: [{ agent: "lost", kind: "codex" }],
  });
  expect(report.scope.agents).toMatchObject([
    { id: "mended", hook_lost: [] },
    { id: "gone", hook_lost: [{ state: "off", to: revokedAt }] },
    { id: "lost", without_hook: [{ kind: "codex", to: null }, { to: expect.any(String) }] },
  ]);
  expect(report.csv("agents")[2].reported_hook_lost).toBe(`claude-code ${lostAt}/..`);
  expect(h.codes({ from })).toEqual(["hook_lost", "hook_lost"]);
});

test("1,500 agents and an outage of 5,000 actions stay readable, with the lost hook first", () => {
  const h = new History();
  for (let agent = 0; agent < 1500; agent += 1) h.connect(`laptop-${agent}`);
  h.changeHook("laptop-1400", "removed");
  h.survey("laptop-1400", { "claude-code": "removed", codex: "off" });
  for (let action = 1; action <= 5000; action += 1) h.ungoverned(action % 1000 ? "allow" : "deny");
  const report = h.report();
  expect(report.findings.flatMap(({ first }) => first.map(({ code }) => code))).toEqual([
    "ran_ungoverned_against_policy",
    "hook_lost",
    "ran_ungoverned",
  ]);
  expect([report.csv("agents").length, report.csv("ungoverned").length]).toEqual([1500, 5000]);
  const text = plainText(presentReport(report, {}, "paper")).join("\n");
  expect(text).toContain("It is the first of 4995 such records that day.");
  expect(text).toContain("1,475 more rows in agents.csv.");
  expect(text.match(/(Codex|Claude Code) on laptop-1400 \| from/g)).toHaveLength(2);
  expect(text.match(/Says it is .*?laptop-\d+/)[0]).toContain("laptop-1400");
});
