import { describe, expect, test } from "vitest";
import { ruleBody } from "@/lib/core/protocol/rules-api";
import { ANA, BO, History, HOUR, OTHER_HASH } from "@/tests/support/history";
import { severities } from "./finding-kinds";

const AGENT = { type: "agent", id: "agent:bot" };
const approved = (h) => h.open().decide("approve");
const denied = (h) => h.open().decide("deny");
const approveAsBo = (h, after) => h.open().decide("approve", "h", { person: BO, after });
const REFUSED = { verdict: "deny", rule: "reeflex.core/hold_validation" };
const FAILED = { status: "failed", exit_code: 2 };
const BY_TOKEN = { authentication: "api_token", api_token: "token_1" };
const RULE = { id: "rule_1", ...ruleBody.parse({ name: "Production" }) };
const changeRule = (h, before, after) =>
  h
    .byAna("approval_rule.saved", { rule: { ...RULE, ...before } })
    .byAna("approval_rule.saved", { rule: { ...RULE, ...after } });
const enrol = (h) =>
  h.byAna("passkey.enrolled", {
    passkey: "passkey_1",
    member: ANA,
    name: "Phone",
    credential: "c",
    public_key: "k",
    rp_id: "localhost",
    web_origin: "http://localhost",
  });
const STATEMENT = {
  v: 1,
  origin: "test/log",
  person: ANA.id,
  decision: "approve",
  reason: "Checked",
  digests: [],
  nonce: "n",
};
const SIGNED = {
  authentication: "passkey",
  passkey: {
    credential: "c",
    authenticator_data: "a",
    client_data_json: "j",
    signature: "s",
    signed: STATEMENT,
  },
};
const codesOf = (write) => write(new History()).codes();

/**
 * For each code: what raises it, with any other codes that this raises too, and the near misses
 * that must not.
 */
const CASES = {
  ran_without_approval: {
    raised: {
      "a result after a denial": (h) => denied(h).result("denied"),
      "a result while it is pending": (h) => h.open().result("unapproved"),
      "a result of a void approval": (h) =>
        approved(h).withdraw("h", "hold.voided").result("unapproved"),
      "a result of an engine's approval that was never spent": (h) =>
        h
          .open("h", { engine: { policy: 1, agent: null } })
          .decide("approve")
          .result("unapproved"),
    },
    missed: {
      "an approved action that failed": (h) => approved(h).result("approved", "h", FAILED),
    },
  },
  ran_another_action: {
    raised: {
      "a result that differs": (h) => approved(h).result("approved", "h", { differs: true }),
    },
    missed: { "an approval with no result": approved },
  },
  contradicting_result: {
    raised: {
      "a second result": (h) => approved(h).result("approved").result("approved", "h", FAILED),
    },
    missed: {
      "results of two actions": (h) =>
        approved(h)
          .result("approved")
          .open("i")
          .decide("approve", "i")
          .result("approved", "i", FAILED),
    },
  },
  ran_ungoverned: {
    raised: { "two allowed actions in a day": (h) => h.ungoverned("allow").ungoverned("allow") },
    missed: { "an action that the engine allowed": (h) => h.allowBy("built/in") },
  },
  ran_ungoverned_against_policy: {
    raised: {
      "one to hold and one to deny": (h) => h.ungoverned("require_approval").ungoverned("deny"),
    },
    missed: { "a denial that was obeyed": denied },
  },
  fail_mode_loosened: {
    raised: {
      "a first mode that lets something run": (h) => h.setFailMode("reads"),
      "a looser mode": (h) => h.setFailMode("closed", "confined"),
      "handing a strict mode back to the machines": (h) => h.setFailMode("closed", null),
      "opening once, and then only tightening": (h) => h.setFailMode("open", "confined", "reads"),
    },
    missed: { "closing, and no change": (h) => h.setFailMode(null, "closed", "closed") },
  },
  hook_lost: {
    raised: {
      "a hook that came back": (h) =>
        h.connect("a").changeHook("a", "off").changeHook("a", "sound"),
    },
    missed: {
      "an agent that never had one": (h) => h.connect("a").survey("a", { codex: "none" }),
      "a disconnection, or silence": (h) =>
        h
          .connect("a")
          .wait(99 * HOUR)
          .disconnect("a"),
    },
  },
  approval_after_denial_or_expiry: {
    raised: {
      "an approval claimed after a denial": (h) => denied(h).claim("approved"),
      "a resubmission after a denial": (h) => denied(h).resubmit(),
      "an approval claimed after an expiry": (h) =>
        h
          .open()
          .wait(4 * HOUR)
          .expire()
          .claim("approved"),
      "an approval claimed at the deadline, before any sweep": (h) =>
        h
          .open("h", { expires_at: h.now(60) })
          .wait(60)
          .claim("approved")
          .expire(),
      "an approval used after its deadline": (h) =>
        approved(h)
          .wait(5 * HOUR)
          .resubmit(),
      "an approval claimed after a withdrawal": (h) => h.open().withdraw().claim("approved"),
      "a claim of an approval that was made void": (h) =>
        approved(h).withdraw("h", "hold.voided").claim("approved"),
      "an approval claimed after the gate's own expiry": (h) =>
        h.open().claim("expired").resolveAtGate("expired").resubmit("approved"),
      "the same in one batch": (h) =>
        h.open().claim("expired").resubmit("approved").resolveAtGate("expired"),
      "the same before the hold arrives": (h) =>
        h.claim("expired").resubmit("approved").open().resolveAtGate("expired"),
    },
    missed: {
      "an approval given in time and reported after the deadline": (h) =>
        approved(h)
          .wait(4 * HOUR)
          .claim("approved"),
      "an approval that was claimed before it was made void": (h) =>
        approved(h).resubmit().withdraw("h", "hold.voided"),
    },
  },
  approval_claimed_twice: {
    raised: {
      "two resubmissions": (h) => approved(h).resubmit().resubmit(),
      "two held decisions": (h) =>
        approved(h).claim("approved").claim("approved", { decision_id: "another" }),
    },
    missed: {
      "the held decision and its resubmission": (h) =>
        approved(h).claim("approved").resubmit("approved"),
      "a resubmission and its amendment": (h) =>
        approved(h)
          .resubmit(null, { decision_id: "r" })
          .resubmit("approved", { decision_id: "r", type: "decision.amended" }),
      "a second resubmission that the gate refused": (h) =>
        approved(h)
          .resubmit()
          .resubmit(null, { verdict: "deny", rule: "reeflex.core/hold_validation" }),
    },
  },
  approval_for_another_action: {
    raised: {
      "an approval claimed under another hash": (h) =>
        approved(h).resubmit(null, { envelope_hash: OTHER_HASH }),
      "the same before the hold arrives": [
        (h) => h.claim("approved", { envelope_hash: OTHER_HASH }).open().resolveAtGate("approved"),
        "resolved_only_at_gate",
      ],
      "a second claim before the hold arrives": [
        (h) =>
          h
            .claim("approved")
            .resubmit(null, { envelope_hash: OTHER_HASH })
            .open()
            .resolveAtGate("approved"),
        "resolved_only_at_gate",
      ],
    },
    missed: {
      "a rejection under another hash": (h) =>
        denied(h).claim("rejected", { envelope_hash: OTHER_HASH }),
    },
  },
  resolved_by_agent: {
    raised: {
      "an agent's approval": [
        (h) => h.open().claim("approved", { by: AGENT }).resolveAtGate("approved", "h", AGENT),
        "resolved_only_at_gate",
      ],
    },
    missed: {
      "an expiry that names an agent": (h) =>
        h.open().claim("expired", { by: AGENT }).resolveAtGate("expired", "h", AGENT),
    },
  },
  claim_contradicts_record: {
    raised: {
      "a refused resubmission that calls a denied hold approved": (h) =>
        denied(h).resubmit("approved", REFUSED),
      "a rejection of what was approved": (h) => approved(h).claim("rejected"),
      "an expiry of what was denied": (h) => denied(h).claim("expired"),
      "another approver": (h) => approved(h).claim("approved", { by: BO.email }),
      "a resubmission of a hold that is pending": (h) => h.open().resubmit(),
    },
    missed: {
      "the same approver in other letter case": (h) =>
        approved(h).claim("approved", { by: "Ana@Example.TEST" }),
      "the same approver as the engine writes them": (h) =>
        approved(h).claim("approved", { by: "HUMAN:ana@example.test" }),
      "an expiry of what was withdrawn": (h) => h.open().withdraw().claim("expired"),
      "an expiry of an approval that was made void": (h) =>
        approved(h).withdraw("h", "hold.voided").claim("expired"),
      "another gate's hold with the same id": (h) =>
        approved(h)
          .register("gate_b")
          .open("h", { gate: "gate_b" })
          .claim("expired", { gate: "gate_b" }),
    },
  },
  restore_acknowledged: {
    raised: {
      "a restore that the server saw": (h) =>
        h.byAna("log.restore_acknowledged", {
          abandoned_checkpoint: "test/log\n9\nroot\n",
          reason: "Disk",
        }),
      "a restore that an admin declared": (h) =>
        h.byAna("log.restore_acknowledged", { abandoned_checkpoint: null, reason: "Disk" }),
    },
    missed: { "a hold withdrawn for another cause": (h) => h.open().withdraw() },
  },
  observe_mode: {
    raised: {
      "a gate that is put in it": (h) =>
        h.byAna("gate.mode_set", { gate: "gate_a", name: "A", mode: "observe", reason: "A trial" }),
    },
    missed: {
      "one that is set to enforce": (h) =>
        h.byAna("gate.mode_set", { gate: "gate_a", name: "A", mode: "enforce", reason: "Ready" }),
    },
  },
  held_never_shown: {
    raised: {
      "a hold that never arrives": (h) => h.claim(null),
      "a held decision that names no hold": (h) => h.claim(null, { hold: null }),
      "a held decision whose amendment names the hold": (h) =>
        h.claim(null, { hold: null }).claim("expired", { type: "decision.amended" }),
      "a hold that arrives after its deadline": (h) =>
        h.open("h", { expires_at: h.now(-1) }).expire(),
      "a hold that only another gate sent": (h) =>
        h.register("gate_b").open("h", { gate: "gate_b" }).claim(null),
    },
    missed: {
      "a hold that nobody answered": (h) =>
        h
          .open()
          .wait(4 * HOUR)
          .expire(),
      "a denied action": (h) => h.record({ verdict: "deny" }),
    },
  },
  resolved_only_at_gate: {
    raised: {
      "an answer at a terminal": (h) => h.open().claim("rejected").resolveAtGate("rejected"),
      "an answer that is reported in both ways, in one batch": (h) =>
        h.open().claim("approved").resubmit("approved").resolveAtGate("approved"),
      "an answer that comes before its hold": (h) =>
        h.claim("approved").open().resolveAtGate("approved"),
      "an answer whose hold never arrives": [(h) => h.claim("approved"), "held_never_shown"],
    },
    missed: { "an expiry at the gate": (h) => h.open().claim("expired").resolveAtGate("expired") },
  },
  role_granted_before_approval: {
    raised: {
      "a new reviewer's approval": (h) => approveAsBo(h.join(BO, "reviewer"), HOUR - 1),
      "a promoted auditor's approval": (h) =>
        approveAsBo(
          h
            .join(BO, "auditor")
            .wait(2 * HOUR)
            .changeRole(BO, "auditor", "reviewer"),
          60,
        ),
    },
    missed: {
      "an approval an hour later": (h) => approveAsBo(h.join(BO, "reviewer"), HOUR),
      "a reviewer who was made an admin": (h) =>
        approveAsBo(h.join(BO, "reviewer").wait(HOUR).changeRole(BO, "reviewer", "admin"), 60),
      "a new reviewer's denial": (h) =>
        h.join(BO, "reviewer").open().decide("deny", "h", { person: BO }),
      "the first admin's approval": approved,
    },
  },
  passkey_added_before_approval: {
    raised: {
      "a passkey that is a minute old": (h) => enrol(h).open().decide("approve", "h", SIGNED),
    },
    missed: {
      "one that is an hour old": (h) => enrol(h).wait(HOUR).open().decide("approve", "h", SIGNED),
      "a new one that signs a denial": (h) => enrol(h).open().decide("deny", "h", SIGNED),
    },
  },
  approved_by_requester: {
    raised: {
      "the requester's own approval": (h) => h.open("h", { requester: ANA }).decide("approve"),
      "their vote in a quorum": (h) =>
        h.open("h", { requester: ANA }).decide("approve", "h", { type: "hold.voted" }),
    },
    missed: {
      "their own denial": (h) => h.open("h", { requester: ANA }).decide("deny"),
      "someone else's approval": (h) => h.open("h", { requester: BO }).decide("approve"),
    },
  },
  approved_by_api_token: {
    raised: { "an approval by token": (h) => h.open().decide("approve", "h", BY_TOKEN) },
    missed: { "a denial by token": (h) => h.open().decide("deny", "h", BY_TOKEN) },
  },
  approved_after_rule_loosened: {
    raised: {
      "fewer approvals": (h) => approved(changeRule(h, { approvals: 2 }, {})),
      "no passkey": (h) => approved(changeRule(h, { require_passkey: true }, {})),
      "no exclusion": (h) => approved(changeRule(h, { exclude_requester: true }, {})),
      "a grant that it had forbidden": (h) =>
        changeRule(h, { forbid_grants: true }, {})
          .open()
          .decide("approve", "h", {
            grant: { reach: "tool", scope_hash: OTHER_HASH, minutes: 1, uses: 1, money: null },
          }),
      "one more team": (h) => approved(changeRule(h, { teams: ["a"] }, { teams: ["a", "b"] })),
      "a match that no longer covers it": (h) =>
        approved(
          changeRule(
            h,
            { approvals: 2 },
            { approvals: 2, match: { ...RULE.match, environment: ["dev"] } },
          ),
        ),
      "a removal": (h) =>
        approved(
          h
            .byAna("approval_rule.saved", { rule: { ...RULE, approvals: 2 } })
            .byAna("approval_rule.removed", { id: RULE.id, name: RULE.name }),
        ),
    },
    missed: {
      "a day later": (h) => approved(changeRule(h, { approvals: 2 }, {}).wait(24 * HOUR)),
      "grants allowed, and none given": (h) => approved(changeRule(h, { forbid_grants: true }, {})),
      "a stricter rule": (h) => approved(changeRule(h, { teams: ["a", "b"] }, { teams: ["a"] })),
      "a rule about other holds": (h) =>
        approved(
          changeRule(h, { approvals: 2, match: { ...RULE.match, environment: ["dev"] } }, {}),
        ),
      "a change after the hold opened": (h) =>
        changeRule(h.open(), { approvals: 2 }, {}).decide("approve"),
    },
  },
  hold_lifted_by_rule: {
    raised: {
      "two lifted holds on one day": (h) =>
        h
          .allowBy("custom/all", "reeflex.policy/irreversible_broad_prod")
          .allowBy("custom/all", "reeflex.policy/cumulative_budget"),
    },
    missed: {
      "an allowance that lifted nothing": (h) =>
        h.allowBy("custom/all", "custom/other").allowBy("reeflex.policy/default_allow"),
    },
  },
  short_retention: {
    raised: { "182 days": (h) => h.byAna("retention.set", { days: 182 }) },
    missed: {
      "183 days": (h) => h.byAna("retention.set", { days: 183 }),
      "for ever": (h) => h.byAna("retention.set", { days: null }),
    },
  },
  conflicting_repeat: {
    raised: {
      "a repeat with another verdict": (h) =>
        h
          .record({ decision_id: "d" })
          .record({ decision_id: "d", verdict: "deny", type: "decision.conflicted" }),
    },
    missed: {
      "an amendment": (h) => denied(h).claim(null).claim("rejected", { type: "decision.amended" }),
    },
  },
  gate_clock_off: {
    raised: {
      "a record 301 s ahead": (h) => h.record({ occurred_ts: h.now(301) }),
      "a hold 301 s ahead": (h) => h.open("h", { reported: { created_ts: h.now(301) } }),
    },
    missed: {
      "a record 300 s ahead": (h) => h.record({ occurred_ts: h.now(300) }),
      "a time with an offset": (h) => h.record({ occurred_ts: "2026-03-01T17:00:00+09:00" }),
    },
  },
  log_ahead_of_clock: {
    raised: {
      "entries after the clock was set back": (h) => h.setClockBack(60).record().record(),
      "an approval that is in time by the clock alone": (h) =>
        h
          .setClockBack(200)
          .open("h", { expires_at: h.now(-100) })
          .decide("approve"),
    },
    missed: { "entries that are dated by the clock": (h) => h.record().record() },
  },
  key_changed: {
    raised: {
      "a new key for the log": (h) =>
        h.byAna("log.key_rotated", {
          verifier_key: "key-2",
          previous_key: "key-1",
          reason: "Yearly",
        }),
    },
    missed: {
      "a new key for a gate": (h) => h.byAna("gate.rotated", { gate: "gate_a", name: "gate_a" }),
    },
  },
  approved_not_shown_whole: {
    raised: {
      "an approval of a cut command": (h) =>
        h.open("h", { not_shown: ["command"] }).decide("approve"),
      "an approval of an excerpt": (h) =>
        h.open("h", { not_shown: ["argument"] }).decide("approve"),
    },
    missed: {
      "a denial of a cut command": (h) => h.open("h", { not_shown: ["command"] }).decide("deny"),
    },
  },
  approved_without_command: {
    raised: {
      "an approval with no envelope": (h) => h.open("h", { envelope: null }).decide("approve"),
      "an approval of an envelope with no command": (h) =>
        h.open("h", { envelope: { commitment: OTHER_HASH, has_command: false } }).decide("approve"),
    },
    missed: {
      "a denial with no envelope": (h) => h.open("h", { envelope: null }).decide("deny"),
      "an approval of a tool's call with its arguments": (h) =>
        h
          .open("h", {
            envelope: { commitment: OTHER_HASH, has_command: false, has_arguments: true },
          })
          .decide("approve"),
    },
  },
  approved_within_seconds: {
    raised: { "an approval after 4.9 s": (h) => h.open().decide("approve", "h", { after: 4.9 }) },
    missed: {
      "an approval after 5 s": (h) => h.open().decide("approve", "h", { after: 5 }),
      "a denial at once": (h) => h.open().decide("deny", "h", { after: 0 }),
    },
  },
  late_delivery: {
    raised: {
      "a record over an hour old": (h) => h.record({ occurred_ts: h.now(-HOUR - 1) }),
      "a hold's record two hours after it ended": (h) =>
        denied(h)
          .wait(2 * HOUR)
          .claim("rejected", { occurred_ts: h.start }),
    },
    missed: {
      "a record an hour old": (h) => h.record({ occurred_ts: h.now(-HOUR) }),
      "the record of a hold that waited for hours": (h) =>
        h
          .open()
          .wait(3 * HOUR)
          .decide("deny")
          .claim("rejected", { occurred_ts: h.start }),
    },
  },
};

describe.each(Object.keys(severities))("%s", (code) => {
  test.each(Object.entries(CASES[code].raised))("is raised once by %s", (_, how) => {
    const [write, ...others] = [how].flat();
    expect(codesOf(write)).toEqual([code, ...others].sort());
  });

  test.each(Object.entries(CASES[code].missed))("is not raised by %s", (_, write) => {
    expect(codesOf(write)).toEqual([]);
  });
});

test.each(
  Object.entries({
    "OpenHands reports an approval": (h) => approved(h).claim("approved", { by: ANA.email }),
    "OpenHands reports a denial": (h) => denied(h).claim("rejected", { by: ANA.email }),
    "OpenHands reports an expiry": (h) =>
      h
        .open()
        .wait(4 * HOUR)
        .expire()
        .claim("expired", { occurred_ts: h.start }),
    "a client gives up waiting, and the hold expires": (h) =>
      h
        .open()
        .wait(900)
        .claim(null)
        .wait(4 * HOUR)
        .expire(),
    "a client gives up waiting, and a person then approves": (h) =>
      h.open().wait(900).claim(null).decide("approve"),
    "LiteLLM sends only the resubmission": (h) => approved(h).resubmit(),
    "LiteLLM sends only the resubmission, with its approver": (h) =>
      approved(h).resubmit("approved", { by: `human:${ANA.email}` }),
    "LiteLLM's second resubmission is refused": (h) =>
      approved(h).resubmit().resubmit("approved", REFUSED).resubmit("approved", REFUSED),
    "LiteLLM's resubmission of another action is refused": (h) =>
      approved(h).resubmit("approved", { ...REFUSED, envelope_hash: OTHER_HASH }),
    "LiteLLM's resubmission on a void approval is refused": (h) =>
      approved(h).withdraw("h", "hold.voided").resubmit("approved", REFUSED),
    "LiteLLM's late resubmission is refused": (h) =>
      approved(h)
        .wait(5 * HOUR)
        .resubmit("approved", REFUSED),
    "LiteLLM reports a rejection as its own parent": (h) =>
      denied(h).claim("rejected", { parent: "d-h", by: ANA.email }),
    "LiteLLM reports an expiry as its own parent": (h) =>
      h
        .open()
        .wait(4 * HOUR)
        .claim("expired", { parent: "d-h" })
        .expire(),
    "the connector sends the record before the hold": (h) =>
      approved(h.claim(null)).claim("approved", { type: "decision.amended" }),
    "the connector sends a record that names no hold, before it": (h) =>
      approved(h.claim(null, { hold: null })),
    "the connector sends a record that names no hold, after it": (h) =>
      approved(h).claim(null, { hold: null }),
    "the connector reports an expiry before the hold": (h) =>
      h.claim("expired").open().resolveAtGate("expired"),
    "the connector sends a batch of 100": (h) =>
      Array.from({ length: 100 }).reduce((log) => log.record({ occurred_ts: h.now(-600) }), h),
    "equal actions share a hash": (h) =>
      approved(h).resubmit().open("2").decide("approve", "2").resubmit(null, { id: "2" }),
  }),
)("nothing is found when %s", (_, write) => {
  expect(codesOf(write)).toEqual([]);
});

test("a finding names its entries, and has the same id in every report that has it", () => {
  const h = denied(new History());
  const from = h.now();
  h.claim("approved");
  for (const report of [h.report(), h.report({ from })]) {
    expect(report.csv("findings")).toMatchObject([
      {
        id: "approval_after_denial_or_expiry:5",
        severity: "high",
        entries: "5 3 4",
        detail: expect.stringContaining("denied"),
      },
    ]);
  }
});

test.each([
  ["after its hold", (h) => approved(h).resubmit()],
  ["before its hold", (h) => h.resubmit("approved").open().resolveAtGate("approved")],
])(
  "an approval claimed in an earlier period, %s, cannot be claimed again unnoticed",
  (_, write) => {
    const h = write(new History());
    const from = h.now();
    expect(h.resubmit().codes({ from })).toEqual(["approval_claimed_twice"]);
  },
);

test("what was found in an earlier period is not found again", () => {
  const h = denied(new History())
    .claim("approved")
    .claim(null, { id: "lost" })
    .byAna("log.key_rotated", { verifier_key: "key-2", previous_key: "key-1", reason: "Yearly" });
  const from = h.now();
  expect(h.record().codes({ from })).toEqual([]);
});

test("a wrong clock is one finding for each gate and day", () => {
  const h = new History().register("gate_b");
  for (const gate of ["gate_a", "gate_a", "gate_b", "gate_a"]) {
    h.record({ gate, occurred_ts: h.now(HOUR) });
  }
  h.wait(24 * HOUR).record({ occurred_ts: h.now(HOUR) });
  expect(
    h
      .report()
      .csv("findings")
      .map(({ entries }) => entries)
      .sort(),
  ).toEqual(["4 5 7", "6", "8"]);
});

test("the report lists the first 25 of a kind, and the CSV has all", () => {
  const h = new History();
  for (let id = 0; id < 30; id += 1) h.claim(null, { id: String(id) });
  const report = h.report();
  const { count, first } = report.findings.find(({ code }) => code === "held_never_shown");
  expect([count, first.length, report.csv("findings").length]).toEqual([30, 25, 30]);
});

describe("what spans two periods", () => {
  const inSecond = (first, second) => {
    const h = first(new History()).wait(1);
    const from = h.now();
    return second(h).codes({ from });
  };

  test("a restore shows in the period whose last entries it may have lost", () => {
    const h = new History().wait(HOUR);
    const to = h.now();
    expect(
      h
        .wait(HOUR)
        .byAna("log.restore_acknowledged", { abandoned_checkpoint: null, reason: "Disk failure" })
        .codes({ to }),
    ).toEqual(["restore_acknowledged"]);
  });

  test("a claim for another action is found when its hold arrives in the next period", () => {
    expect(
      inSecond(
        (h) => h.resubmit(null, { envelope_hash: OTHER_HASH }),
        (h) => h.open(),
      ),
    ).toEqual(["approval_for_another_action"]);
    expect(
      inSecond(
        (h) => h.claim(null),
        (h) => h.record(),
      ),
    ).toEqual([]);
  });

  test("a short retention that was set earlier is still a finding, unless it was lengthened", () => {
    expect(
      inSecond(
        (h) => h.byAna("retention.set", { days: 30 }),
        (h) => h.record(),
      ),
    ).toEqual(["short_retention"]);
    expect(
      inSecond(
        (h) => h.byAna("retention.set", { days: 30 }).byAna("retention.set", { days: 400 }),
        (h) => h.record(),
      ),
    ).toEqual([]);
  });
});

test("an action that was allowed before its hold arrived is a finding, whatever a person decides later", () => {
  expect(denied(new History().resubmit()).codes()).toEqual(["claim_contradicts_record"]);
});

test(
  "a team that was joined just before an approval that it enabled is a finding, and one that " +
    "was not needed is none",
  () => {
    const approveAs = (teams) =>
      new History()
        .byAna("member.teams_changed", { member: ANA, from: [], to: ["security"] })
        .open("h", { approval_rules: [{ ...RULE, match: undefined, teams, certain: true }] })
        .decide("approve");
    expect([approveAs(["security"]).codes(), approveAs([]).codes()]).toEqual([
      ["role_granted_before_approval"],
      [],
    ]);
  },
);

test("a gate may call an approval that ran out unused expired, but not one that is still good", () => {
  const codesAfter = (seconds) => approved(new History()).wait(seconds).claim("expired").codes();
  expect([codesAfter(4 * HOUR), codesAfter(60)]).toEqual([[], ["claim_contradicts_record"]]);
});

test("holds.csv says whether an approval was made void", () => {
  const [row] = approved(new History()).withdraw("h", "hold.voided").report().csv("holds");
  expect(row).toMatchObject({
    outcome: "approved",
    approvers: ANA.email,
    spent_entry: "",
    voided_entry: "5",
  });
});

test(
  "holds.csv says how each approver was authenticated, and the report how often the requester " +
    "was unknown",
  () => {
    const report = new History()
      .open()
      .decide("approve", "h", { type: "hold.voted", person: BO, ...BY_TOKEN })
      .decide("approve", "h", { approvers: [BO, ANA] })
      .report();
    expect([
      report.csv("holds")[0].authentication,
      report.holds.approved_with_unknown_requester,
    ]).toEqual(["api_token password", 1]);
  },
);
