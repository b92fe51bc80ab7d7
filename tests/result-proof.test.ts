// Results as an auditor gets them: real bundles of two periods, and logs that were rewritten.
import { afterAll, beforeAll, expect, test } from "vitest";
import { verify } from "@/lib/audit/verify/verify";
import { hashToken } from "@/lib/core/crypto/tokens";
import { TEST_NAMESPACE } from "@/lib/core/protocol/base-pack";
import { asFile, joinLines, linesOf, resign, signerOf, zip } from "./support/bundles";
import { succeeded } from "./support/callers";
import { ask, held } from "./support/engine";
import { BROAD, connectAgent, envelope, risky, SYSTEMIC } from "./support/envelopes";
import { exportNow, markAt } from "./support/exports";
import { forgeLog, parsedLines } from "./support/forged-log";
import { readCsv } from "./support/history";
import { startPortal } from "./support/portal";

const WORKED = { status: "succeeded", exit_code: 0 };
const FAILED = { status: "failed", exit_code: 2 };

let t, key, first, second, whole, holds, from;

beforeAll(async () => {
  t = await startPortal({ timedWork: false });
  key = (await t.admin.get("/api/v1/log/key")).body;
  const agent = await connectAgent(await t.addGate({ name: "laptops" }), t.admin);
  const report = ({ hold_id, decision_id }, ending) =>
    succeeded(
      agent.post("/v1/results", { ...(hold_id ? { hold_id } : { decision_id }), ...ending }),
    );
  const decided = async (decision, sent, grant) => {
    const hold = await held(t, agent, sent);
    const vote = { decision, digest: hold.digest, reason: "Checked", grant };
    await succeeded(t.admin.post(`/api/v1/inbox/${hold.id}/decision`, vote));
    return hold;
  };
  const released = async (sent, grant) => {
    const hold = await decided("approve", sent, grant);
    expect((await ask(agent, hold.again)).decision).toBe("allow");
    return hold;
  };
  const close = (id) =>
    envelope({ ...BROAD, ability: "crm/close_ticket", session: "tickets", params: { id } });

  holds = {
    worked: await released(),
    failed: await released(),
    late: await released(),
    unspent: await decided("approve"),
    denied: await decided("deny"),
    tool: await released(close(1), { minutes: 15, uses: 3 }),
  };
  const uses = [await ask(agent, close(2)), await ask(agent, close(3)), await ask(agent, close(4))];
  const refused = await ask(agent, risky(SYSTEMIC));
  expect(refused.decision).toBe("deny");
  const action = { namespace: TEST_NAMESPACE, verb: "read", ability: "test" };
  await ask(agent, { ...envelope(), action });
  await report(holds.worked, WORKED);
  await report(holds.failed, FAILED);
  await report(holds.tool, { status: "unknown" });
  await report(uses[0], { status: "interrupted" });

  await markAt(t);
  from = await markAt(t);
  await report(holds.late, { ...WORKED, envelope: close(9) });
  await report(holds.failed, WORKED);
  await report(holds.denied, WORKED);
  await report(uses[0], WORKED);
  await report(uses[1], FAILED);
  await report(refused, WORKED);
  first = await exportNow(t, { to: from });
  second = await exportNow(t, { from });
  whole = await exportNow(t);
});
afterAll(() => t.close());

const check = (bundle, more) => verify({ input: asFile(bundle), keys: [key], ...more });
const codesOf = ({ findings }, prefix) =>
  findings.map(({ code }) => code).filter((code) => prefix.test(code));

test("the report tells what succeeded from what failed, and knows nothing of later results", async () => {
  expect(first.report.results).toMatchObject({
    approved: { succeeded: 1, failed: 1, interrupted: 0, unknown: 1, no_result: 2 },
    approved_unspent: 1,
    granted: { succeeded: 0, failed: 0, interrupted: 1, unknown: 0, no_result: 2 },
  });
  const rows = readCsv(first.files["holds.csv"]);
  expect(rows.map((row) => [row.hold, row.reported_result, row.reported_exit_code])).toEqual([
    [holds.worked.id, "succeeded", "0"],
    [holds.failed.id, "failed", "2"],
    [holds.late.id, "no_result", ""],
    [holds.unspent.id, "no_result", ""],
    [holds.denied.id, "", ""],
    [holds.tool.id, "unknown", ""],
  ]);
  expect(codesOf(first, /^ran_|_result$|without_command/)).toEqual([]);
  const { calls } = first.report.scope.agents[0];
  // One decision was connect's test, which is no call of the agent's.
  expect(calls.count).toBe(first.report.decisions.total - 1);
  const { detail, report } = await check(first.zip, { withReport: true });
  expect(detail).toContain(
    "Of 8 approved or granted actions, machines reported 1 as succeeded, 1 as failed",
  );
  expect(report.join("\n")).toContain("Its machine reported that it failed with exit code 2");
  expect(report.join("\n")).toContain("No result had been reported by the end of the period.");
});

test("a result of an earlier action counts when it comes, with that action as context", async () => {
  expect(second.report.results).toMatchObject({
    approved: { succeeded: 0, no_result: 0 },
    allowed_earlier: { succeeded: 1, failed: 1 },
    reports: { total: 6, without_approval: 2, differing: 1, contradicting: 2 },
  });
  const idsOf = ({ findings }) =>
    findings.map(({ id }) => id).filter((id) => /^ran_|_result:/.test(id));
  expect(idsOf(second)).toHaveLength(5);
  expect(idsOf(second)).toEqual(idsOf(whole));
  const ran = parsedLines(second.files["envelopes.jsonl"]).at(-1);
  expect(JSON.parse(ran.envelope).params).toEqual({ id: 9 });
  const verdict = await check(second.zip, { after: asFile(first.zip) });
  expect(verdict.status).toBe("verified");
  expect(verdict.not_proved.join()).not.toContain("this verifier does not know");

  const { body } = await t.admin.get(`/api/v1/attestations/${second.item.id}/report`);
  expect(body.report.results).toEqual(second.report.results);
});

test("the verifier works out a result's authority, and a seal's claim, again", async () => {
  const signer = signerOf(t);
  const forged = async (test, change) => {
    const edit = (entries) => change(entries.find(({ data }) => test(data)).data);
    return (await check(await forgeLog(whole.files, signer, edit))).detail;
  };
  const isDenied = (isHeld) => (data) =>
    data.authority === "denied" && (data.hold !== null) === isHeld;
  const approve = (data) => Object.assign(data, { authority: "approved" });
  expect(await forged(isDenied(true), approve)).toContain("make it denied");
  expect(await forged(isDenied(false), approve)).toContain("make it denied");
  const grant = whole.report.grants.first[0].grant;
  expect(
    await forged(isDenied(false), (data) => Object.assign(data, { authority: "granted", grant })),
  ).toContain("the result of no action");
  expect(
    await forged(
      (data) => data.envelope?.has_arguments,
      (data) => Object.assign(data.envelope, { has_command: true }),
    ),
  ).toContain("its envelope has none");

  const context = linesOf(second.files["context.jsonl"]);
  const without = context.filter((line) => !JSON.parse(line).entry.includes('"type":"hold.spent"'));
  const cut = await zip(resign({ ...second.files, "context.jsonl": joinLines(without) }, signer));
  expect((await check(cut)).detail).toContain("make it unapproved");
});

test("an outage and a lost hook reach the report, and carry into the next period", async () => {
  const start = await markAt(t);
  const gate = await t.addGate({ name: "workshop" });
  await succeeded(t.admin.post(`/api/v1/gates/${gate.id}/codes`, { enabled: true }));
  const machine = { machine: "bench", agents: ["claude-code"] };
  const { code, token } = await succeeded(t.anyone.post("/api/v1/connect-codes", machine));
  await succeeded(t.admin.post("/api/v1/connect-codes/confirm", { code, gate: gate.id }));
  const connected = await succeeded(t.bearer(token).post("/api/v1/agent/connect-machine", machine));
  const credential = connected.credentials[0].token;
  const agent = t.bearer(credential);
  const mode = { fail_mode: "open", reason: "Drill" };
  await succeeded(t.admin.post(`/api/v1/gates/${gate.id}/fail-mode`, mode));
  const records = [envelope(), envelope(), risky()].map((sent, position) => ({
    record_id: `record-${position}`,
    ran_at: start,
    fail_mode: "open",
    envelope: sent,
  }));
  await succeeded(agent.post("/v1/ungoverned", { records }));
  const hooks = [
    { kind: "claude-code", state: "removed", credential_sha256: hashToken(credential) },
    { kind: "codex", state: "none" },
  ];
  const client = { version: "2.0.0", build: "0".repeat(64) };
  await succeeded(
    agent.post("/api/v1/agent/survey", { source: "doctor", machine: "bench", client, hooks }),
  );
  await markAt(t);
  const end = await markAt(t);

  const during = await exportNow(t, { from: start, to: end });
  expect(during.findings.map(({ code }) => code)).toEqual([
    "ran_ungoverned_against_policy",
    "hook_lost",
    "ran_ungoverned",
    "fail_mode_loosened",
  ]);
  expect(during.report.ungoverned).toEqual({
    total: 3,
    would: { allow: 2, deny: 0, require_approval: 1 },
    ran_earlier: 0,
  });
  expect(String(during.files["envelopes.jsonl"])).toContain("rm -rf ./build");
  const period = new URLSearchParams({ from: start, to: end });
  const figures = await succeeded(t.admin.get(`/api/v1/log/figures?${period}`));
  expect(figures.decisions).toEqual({ allow: 0, deny: 0, require_approval: 0 });
  expect(during.report.decisions.by_verdict).toEqual(figures.decisions);

  const next = await exportNow(t, { from: end });
  expect(next.findings.map(({ code }) => code)).toEqual(["hook_lost"]);
  expect(next.report.state_at_start.fail_modes).toEqual([{ gate: gate.id, fail_mode: "open" }]);
  const { checked, report } = await check(next.zip, {
    after: asFile(during.zip),
    withReport: true,
  });
  expect(checked.join()).toContain("Its state at the start is the state at the end");
  expect(report.join("\n")).toMatch(/Codex on bench \| from .* still so at the end/);
});
