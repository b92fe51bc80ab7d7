// Logs that are drawn from a seed, to pin what each version of the report makes of them. A change
// to what is drawn changes every pinned hash, so add a generator rather than edit this one.
import { createHash } from "node:crypto";
import { ANA, BO, History, OTHER_HASH } from "./history";

const WAITS = [0, 1, 4, 5, 60, 299, 301, 3599, 3601, 4 * 3600, 86_399, 86_401];
const TEAMS = [[], [], ["ops"], ["ops", "security"]];
const RESOLUTIONS = [null, "approved", "approved", "rejected", "expired"];
const DECIDERS = [null, ANA.email, `human:${BO.email}`, { type: "agent", id: "=bot" }];
const POLICY = {
  hold_seconds: 60,
  budgets: { deletions: 1, sends: 2, objects: 3, money: { EUR: 1.5 }, other_money: 4 },
  protected_paths: ["/srv"],
  authority_words: [],
  rules: [{ id: "ours", effect: "allow", description: "Ours", when: "true" }],
};

/** With `isLater` it also has what was added after release 1. */
export function generatedHistory(seed, isLater = false) {
  let state = (seed * 7_654_321) % 2_147_483_647;
  const pick = (list) => {
    state = (state * 48_271) % 2_147_483_647;
    return list[state % list.length];
  };
  const rarely = () => pick([true, false, false, false]);
  const h = new History().join(BO, "reviewer");
  const ids = ["never-opened"];
  const open = [];
  let rule = null;
  const take = () => open.splice(open.indexOf(pick(open)), 1)[0];

  const saveRule = () => {
    const match = {
      gate: pick([[], ["gate_a"]]),
      environment: pick([[], ["production"], ["dev"]]),
      verb: pick([[], ["delete"]]),
      system: pick([[], ["db"]]),
      rule: pick([[], ["irreversible_broad_prod"]]),
      min_count: pick([null, 5]),
    };
    rule = {
      id: "rule_1",
      name: 'The "one"; rule',
      teams: pick(TEAMS),
      approvals: pick([1, 1, 2]),
      exclude_requester: rarely(),
      require_passkey: rarely(),
      allow_api_token: rarely(),
      channels: [],
      reminders: [],
    };
    h.byAna("approval_rule.saved", { rule: { ...rule, match } });
  };
  const openHold = () => {
    const id = `h${ids.length}`;
    ids.push(id);
    open.push(id);
    h.open(id, {
      expires_at: pick([null, h.now(-1), h.now(3600), h.now(900_000), h.now(900_000)]),
      requester: pick([null, ANA, BO]),
      envelope: pick([null, { commitment: OTHER_HASH, has_command: rarely() }]),
      approval_rules: rule && !rarely() ? [{ ...rule, certain: !rarely() }] : [],
      ...(isLater && rarely() && { not_shown: ["command"] }),
    });
  };
  const vote = (id, type) => {
    const authentication = pick(["password", "sso", "api_token", "passkey"]);
    const decision = pick(["approve", "approve", "deny"]);
    const person = pick([ANA, BO]);
    const signed = {
      v: 1,
      origin: "test/log",
      person: person.id,
      decision,
      reason: "",
      digests: [],
      nonce: "",
    };
    const proof = {
      credential: "c",
      authenticator_data: "",
      client_data_json: "",
      signature: "",
      signed,
    };
    h.decide(decision, id, {
      type,
      person,
      authentication,
      after: 0,
      api_token: authentication === "api_token" ? "token_1" : null,
      passkey: authentication === "passkey" ? proof : null,
    });
  };
  const endHold = () => {
    if (open.length === 0) return;
    const id = take();
    const { expires_at } = h.logged.find(({ entry }) => entry.data.hold_id === id).entry.data;
    if (expires_at !== null && expires_at <= h.now(1)) return h.expire(id);
    if (rarely()) vote(id, "hold.voted");
    if (rarely()) return h.resolveAtGate(pick(RESOLUTIONS.slice(1)), id, pick([null, DECIDERS[3]]));
    if (rarely()) return h.withdraw(id);
    vote(id, "hold.decided");
    if (rarely()) h.withdraw(id, "hold.voided");
    else if (isLater) reportResults(id, h.logged.at(-1).entry.data.decision);
  };
  const reportResults = (id, decision) => {
    for (let left = pick([0, 1, 1, 2]); left > 0; left -= 1) {
      const status = pick(["succeeded", "failed", "interrupted", "unknown"]);
      h.result(decision === "approve" ? "approved" : "denied", id, { status, differs: rarely() });
    }
  };
  const claim = (how) => {
    const id = pick([...ids.slice(-3), `h${ids.length}`]);
    h[how](pick(RESOLUTIONS), {
      id,
      by: pick(DECIDERS),
      occurred_ts: h.now(pick(WAITS) * pick([1, -1])),
      ...(rarely() && { envelope_hash: OTHER_HASH }),
    });
  };
  const steps = [
    openHold,
    openHold,
    openHold,
    endHold,
    endHold,
    endHold,
    saveRule,
    () => claim("claim"),
    () => claim("resubmit"),
    () =>
      h.record({
        type: pick(["decision.received", "decision.amended", "decision.conflicted"]),
        verdict: pick(["allow", "deny", "require_approval"]),
      }),
    () => h.allowBy(pick(["custom/ours", "reeflex.policy/approved_resubmission"]), "built/in"),
    () => h.changeRole(BO, "reviewer", pick(["admin", "reviewer", "auditor"])),
    () => h.byAna("member.teams_changed", { member: pick([ANA, BO]), from: [], to: pick(TEAMS) }),
    () =>
      h.byAna("passkey.enrolled", {
        passkey: "p",
        member: ANA,
        name: "Phone",
        credential: "c",
        public_key: "k",
        rp_id: "localhost",
        web_origin: "http://localhost",
      }),
    () => pick(rareSteps)(),
    () => pick(rareSteps)(),
  ];
  const rareSteps = [
    () => h.byAna("approval_rule.removed", { id: "rule_1", name: "Gone" }),
    () => h.byAna("retention.set", { days: pick([null, 1, 182, 183]) }),
    () => h.byAna("policy.published", { version: pick([1, 2]), policy: POLICY, note: null }),
    () =>
      h.byAna(pick(["agents.paused", "agents.resumed"]), {
        gate: pick([null, "gate_a"]),
        session: null,
        reason: "Drill",
      }),
    () =>
      h.byAna("gate.mode_set", {
        gate: "gate_a",
        name: "A",
        mode: pick(["observe", "enforce"]),
        reason: "Trial",
      }),
    () =>
      h.byAna("log.key_rotated", { verifier_key: "key-2", previous_key: "key-1", reason: "A\nB" }),
    () =>
      h.byAna("log.restore_acknowledged", {
        abandoned_checkpoint: pick([null, "test/log\n12\n"]),
        reason: "Disk",
      }),
    () => h.byAna("finding.responded", { finding: "late_delivery:3", response: "Seen" }),
    () => h.byAna("gate.revoked", { gate: "gate_a", name: "A" }),
    () => h.setClockBack(isLater ? pick([0, 30]) : 0),
  ];
  if (isLater) {
    h.connect("laptop");
    steps.push(
      () => h.ungoverned(pick(["allow", "deny", "require_approval"])),
      () => h.setFailMode(pick([null, "closed", "reads", "confined", "open"])),
      () => h.changeHook("laptop", pick(["sound", "off", "removed"])),
      () => h.survey("laptop", { codex: pick(["none", "sound"]) }),
    );
  }
  for (let step = 0; step < 80; step += 1) {
    if (rarely()) h.wait(pick(WAITS));
    pick(steps)();
  }
  return { logged: h.logged, from: pick(h.logged.slice(0, 30)).time, to: h.logged.at(-1).time };
}

/** All that a version makes of a history: its objections, its seals and its files. */
export async function replayed(version, { logged, from, to }) {
  const files = {};
  const checkpoint = { size: logged.length, root: logged.at(-1).hash };
  const replay = version.replay(
    { origin: "test/log", from, to, time_zone: "UTC", checkpoint },
    (name, text) => {
      files[name] = (files[name] ?? "") + text;
    },
  );
  const taken = [];
  for (const one of logged.slice(0, -1)) taken.push(await replay.take(one, one.time < from));
  return { taken, report: replay.finish(logged.at(-1)), files };
}

export const digestOf = (value) => createHash("sha256").update(JSON.stringify(value)).digest("hex");
