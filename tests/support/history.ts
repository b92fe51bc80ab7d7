// A log written by hand, with any times, for the tests of the report's pure function.
import canonicalize from "canonicalize";
import { parse } from "csv-parse/sync";
import { wordFinding } from "@/lib/audit/present/finding-words";
import { wordReport } from "@/lib/audit/present/word-report";
import { ReportBuilder } from "@/lib/audit/report/v2/build-report";
import { formatTime, knownTime } from "@/lib/core/base/time";
import { ENGINE, FIRST_PREV, PORTAL, readEntryValue } from "@/lib/core/protocol/entries";
import { entryHash } from "./auditor";

export const HOUR = 3600;
export const ANA = { id: "user_ana", email: "ana@example.test" };
export const BO = { id: "user_bo", email: "bo@example.test" };
export const OTHER_HASH = "cd".repeat(32);

const HASH = "ab".repeat(32);
const ACTION = {
  verb: "delete",
  environment: "production",
  system: null,
  count: null,
  agent_id: null,
  rule: "reeflex.policy/irreversible_broad_prod",
};
const JUDGED = {
  ...ACTION,
  count: 1,
  reversibility: "irreversible",
  blast_radius: "broad",
  externality: "internal",
  guessed: [],
};
const NO_RULES = {
  session: null,
  engine: null,
  task: null,
  requester: null,
  matched_on: {
    environment: "production",
    verb: "delete",
    system: null,
    rules: [ACTION.rule],
    count: null,
  },
  approval_rules: [],
};
const as = ({ id, email }) => ({ type: "user", id, name: email });

export function readCsv(text, options = {}) {
  return parse(text, { bom: true, columns: true, ...options });
}

/**
 * It begins with the admin Ana and the gate `gate_a`. Each entry is a microsecond after the last,
 * unless it waits.
 */
export class History {
  logged = [];
  #clock = knownTime("2026-03-01T08:00:00Z");
  #behind = 0;

  constructor() {
    this.start = this.now();
    this.add("log.created", PORTAL, {
      organisation: "org_1",
      origin: "test/log",
      verifier_key: "key-1",
    });
    this.join(ANA, "admin", "settings").register("gate_a");
  }

  /** The next entry's time, or so many seconds from it. */
  now(seconds = 0) {
    return formatTime(this.#clock + BigInt(Math.round(seconds * 1e6)));
  }

  wait(seconds) {
    this.#clock = knownTime(this.now(seconds));
    return this;
  }

  /** Later entries record a clock that is so many seconds behind their time. */
  setClockBack(seconds) {
    this.#behind = seconds;
    return this;
  }

  add(type, actor, data) {
    const index = this.logged.length;
    const time = this.now();
    const clock = this.#behind > 0 ? this.now(-this.#behind) : undefined;
    const line = canonicalize({
      v: 1,
      index,
      prev: this.logged.at(-1)?.hash ?? FIRST_PREV,
      time,
      clock,
      type,
      actor,
      data,
    });
    this.logged.push({
      index,
      time,
      type,
      line,
      hash: entryHash(line).toString("hex"),
      entry: readEntryValue(JSON.parse(line)).entry,
    });
    return this.wait(1e-6);
  }

  byAna(type, data) {
    return this.add(type, as(ANA), data);
  }

  join(member, role, via = "invitation") {
    return this.add("member.joined", as(member), { member, role, via, invitation: null });
  }

  changeRole(member, from, to) {
    return this.byAna("member.role_changed", { member, from, to });
  }

  register(gate) {
    return this.byAna("gate.registered", {
      gate,
      name: gate,
      environment: null,
      core_url: null,
      workstation: false,
    });
  }

  /** The hold `id` belongs to the decision `d-<id>`, and lasts four hours. */
  open(id = "h", { gate = "gate_a", reported, ...data } = {}) {
    const opening = {
      hold: `hold_${gate}_${id}`,
      gate,
      hold_id: id,
      decision_id: `d-${id}`,
      envelope_hash: HASH,
      envelope: { commitment: HASH, has_command: true },
    };
    return this.add(
      "hold.opened",
      { type: "gate", id: gate },
      {
        ...opening,
        ...NO_RULES,
        expires_at: this.now(4 * HOUR),
        reported: { ...ACTION, reason: null, created_ts: this.now(), ...reported },
        ...data,
      },
    );
  }

  decide(decision, id = "h", { person = ANA, after = 60, type = "hold.decided", ...data } = {}) {
    const digest =
      this.logged.find(
        ({ entry }) => entry.type === "hold.opened" && entry.data.hold === `hold_gate_a_${id}`,
      )?.hash ?? HASH;
    const decided = {
      digest,
      envelope_hash: HASH,
      decision,
      reason: "Checked",
      person: { ...person, role: "admin", teams: [] },
      authentication: "password",
      api_token: null,
    };
    return this.wait(after).#step(type, as(person), id, {
      ...decided,
      passkey: null,
      requester_unknown: false,
      approvers: decision === "approve" ? [person] : [],
      ...data,
    });
  }

  expire(id = "h") {
    return this.#step("hold.expired", PORTAL, id, {});
  }

  withdraw(id = "h", type = "hold.withdrawn") {
    return this.#step(type, { type: "gate", id: "gate_a" }, id, { cause: "gate", reason: null });
  }

  /** What the portal appends after a claim about a pending hold. */
  resolveAtGate(resolution, id = "h", decided_by = null) {
    return this.#step("hold.resolved_at_gate", { type: "gate", id: "gate_a" }, id, {
      decision_id: `d-${id}`,
      reported: { resolution, decided_by },
    });
  }

  /** A gate's record of an allowed action, unless `reported` says otherwise. */
  record({
    type = "decision.received",
    gate = "gate_a",
    decision_id = `d${this.logged.length}`,
    envelope_hash = HASH,
    ...reported
  } = {}) {
    const facts = {
      ...ACTION,
      verdict: "allow",
      occurred_ts: this.now(),
      traceparent: null,
      hold: null,
      ...reported,
    };
    return this.add(
      type,
      { type: "gate", id: gate },
      { gate, decision_id, envelope_hash, envelope: null, session: null, reported: facts },
    );
  }

  /** The built-in engine allows an action by the first of these rules. */
  allowBy(...matched) {
    const none = {
      agent: null,
      requester: null,
      envelope: null,
      nonce_hash: null,
      observed: null,
      used: null,
      charged: null,
      hold_id: null,
      parent_decision_id: null,
    };
    return this.add("decision.made", ENGINE, {
      ...none,
      gate: "gate_a",
      decision_id: `d${this.logged.length}`,
      envelope_hash: HASH,
      session: "s",
      policy: 1,
      action: JUDGED,
      verdict: "allow",
      rule: matched[0],
      reason: "Ours",
      matched,
    });
  }

  /** The record of the decision that opened a hold, with what the gate says became of it. */
  claim(resolution, { id = "h", by = null, parent = null, ...fields } = {}) {
    const decided_by = typeof by === "string" ? { type: "human", id: by } : by;
    return this.record({
      decision_id: `d-${id}`,
      verdict: "require_approval",
      hold: { hold_id: id, parent_decision_id: parent, resolution, decided_by },
      ...fields,
    });
  }

  resubmit(resolution = null, fields = {}) {
    return this.claim(resolution, {
      decision_id: `again-${this.logged.length}`,
      verdict: "allow",
      rule: "reeflex.policy/approved_resubmission",
      parent: "d-h",
      ...fields,
    });
  }

  /** A machine's report that the action of the hold `id` ran. */
  result(authority, id = "h", { differs = false, about, ...reported } = {}) {
    const opening = this.logged.find(({ entry }) => entry.data.hold === `hold_gate_a_${id}`);
    return this.#step("action.reported", { type: "gate", id: "gate_a" }, id, {
      agent: null,
      decision_id: `d-${id}`,
      session: null,
      grant: null,
      authority,
      about: about ?? opening.index,
      envelope: null,
      differs,
      reported: {
        status: "succeeded",
        exit_code: 0,
        duration_ms: 5,
        output_sha256: null,
        ...reported,
      },
    });
  }

  /** A late record of an action, of which the policy says `verdict`. */
  ungoverned(verdict, ran_at = this.now(-60)) {
    return this.add(
      "action.ungoverned",
      { type: "gate", id: "gate_a" },
      {
        gate: "gate_a",
        agent: null,
        requester: null,
        record_id: `r${this.logged.length}`,
        session: "s",
        envelope_hash: HASH,
        envelope: { commitment: HASH, has_command: true },
        would: { verdict, rule: ACTION.rule },
        reported: { ...JUDGED, ran_at, fail_mode: "open" },
      },
    );
  }

  setFailMode(...modes) {
    for (const fail_mode of modes) {
      this.byAna("gate.fail_mode_set", { gate: "gate_a", name: "A", fail_mode, reason: "Drill" });
    }
    return this;
  }

  /** Ana's Claude Code, on a machine that has the credential's name. */
  connect(agent) {
    const claimed = { kind: "claude-code", machine: agent };
    const how = { registration_token: "t", purpose: "agent", claimed };
    return this.#aboutAgent("agent.connected", agent, how);
  }

  disconnect(agent) {
    return this.#aboutAgent("agent.revoked", agent, { cause: "requested" });
  }

  /** `states` has each hook's state by its agent's kind. */
  survey(agent, states) {
    const hooks = Object.entries(states).map(([kind, state]) => ({ kind, state }));
    const reported = { machine: agent, client: { version: "2.0.0", build: HASH }, hooks };
    return this.#aboutAgent("agent.surveyed", agent, { source: "hook", reported });
  }

  changeHook(agent, state) {
    const type = state === "sound" ? "agent.hook_restored" : "agent.hook_lost";
    const reported = { kind: "claude-code", machine: agent, state, source: "doctor" };
    return this.#aboutAgent(type, agent, { seen_by: agent, reported });
  }

  /** Every earlier entry is given as context. */
  report({ from = this.start, to = this.now(), root = "00".repeat(32) } = {}) {
    const files = {};
    const scope = {
      origin: "test/log",
      from,
      to,
      time_zone: "UTC",
      checkpoint: { size: this.logged.length + 1, root },
    };
    const builder = new ReportBuilder(
      scope,
      (name, text) => {
        files[name] = (files[name] ?? "") + text;
      },
      wordFinding,
    );
    for (const logged of this.logged.filter(({ time }) => time < to)) {
      builder[logged.time < from ? "addContext" : "add"](logged);
    }
    return {
      ...wordReport(builder.finish(this.logged.find(({ time }) => time >= to) ?? null)),
      csv: (name) => readCsv(files[`${name}.csv`]),
    };
  }

  /** The code of every finding, in order of name. */
  codes(period) {
    return this.report(period)
      .findings.flatMap(({ code, count }) => Array(count).fill(code))
      .sort();
  }

  #aboutAgent(type, agent, data) {
    return this.add(type, PORTAL, { agent, gate: "gate_a", member: ANA, ...data });
  }

  #step(type, actor, id, data) {
    return this.add(type, actor, {
      hold: `hold_gate_a_${id}`,
      gate: "gate_a",
      hold_id: id,
      ...data,
    });
  }
}
