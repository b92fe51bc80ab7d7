import { afterAll, beforeAll, expect, test } from "vitest";
import { periodOfDays } from "@/lib/core/base/periods";
import { formatTime, knownTime } from "@/lib/core/base/time";
import { ALL_TIME, linesOf, sha256Hex } from "./support/bundles";
import { evidenceOf, evidenceRecord, holdRecord, said, withCommand } from "./support/callers";
import { askForExport, buildNext, exportNow, markAt, readBundle } from "./support/exports";
import { readCsv } from "./support/history";
import { ADMIN, decide, startPortal } from "./support/portal";

let t, gate;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
  gate = await t.addGate();
});
afterAll(() => t.close());

const resubmission = (held, hold = {}) =>
  evidenceOf(
    held,
    { parent_decision_id: held.decision_id, ...hold },
    {
      decision_id: evidenceRecord().decision_id,
      verdict: "allow",
      rule: "reeflex.policy/approved_resubmission",
    },
  );
const codesOf = ({ findings }) => findings.map(({ code }) => code);
const reportOf = async ({ item }) =>
  (await t.admin.get(`/api/v1/attestations/${item.id}/report`)).body;

async function hold(decision, fields) {
  const record = holdRecord(fields);
  const item = await t.openHold(gate, record);
  if (decision) expect((await decide(t.admin, item, decision)).status).toBe(200);
  return Object.defineProperty(record, "item", { value: item });
}

test("an export is an entry, ends no later than that entry, and is listed with the SHA-256 of its download", async () => {
  const asked = await askForExport(t, { time_zone: "Europe/Berlin" });
  expect(asked).toMatchObject({
    status: "building",
    to: asked.requested_at,
    requested_by: ADMIN.email,
    sha256: null,
  });
  for (const part of ["bundle", "report"]) {
    expect(said(await t.admin.get(`/api/v1/attestations/${asked.id}/${part}`))).toMatch(
      /^409 not_ready/,
    );
  }
  await gate.evidence(evidenceRecord());
  await buildNext(t);

  const bundle = await readBundle(t, asked);
  const result = { sha256: sha256Hex(bundle.zip), bytes: bundle.zip.length };
  expect((await t.admin.get("/api/v1/attestations")).body.items).toEqual([
    { ...asked, ...result, status: "ready", progress: 100 },
  ]);
  expect((await t.entries()).slice(asked.log_index)).toMatchObject([
    {
      type: "attestation.requested",
      actor: { name: ADMIN.email },
      time: asked.to,
      data: { attestation: asked.id, time_zone: "Europe/Berlin" },
    },
    { type: "decision.received" },
    {
      type: "attestation.exported",
      data: { attestation: asked.id, ...result, checkpoint: String(bundle.files.checkpoint) },
    },
  ]);
  expect(bundle.report).toMatchObject({
    scope: { entries: { count: asked.log_index } },
    decisions: { total: 0 },
  });
  expect((await reportOf(bundle)).report).toMatchObject(bundle.report);
});

test.each(["2000-01-01T00:00:00Z", "0000-01-01T00:00:00Z"])(
  "a period from %s that ended before the log began exports and verifies",
  async (from) => {
    const { report } = await exportNow(t, {
      from,
      to: "2001-01-01T00:00:00Z",
      time_zone: "America/Los_Angeles",
    });
    expect(report.scope.entries.count).toBe(0);
  },
);

test("a period with no entries in it exports, and says who could approve", async () => {
  const time = knownTime(await markAt(t));
  await markAt(t, time + 2n);
  const { report } = await exportNow(t, { from: formatTime(time + 1n), to: formatTime(time + 2n) });
  expect(report).toMatchObject({
    scope: { entries: { count: 0 } },
    state_at_end: { members: [{ email: ADMIN.email }] },
  });
});

test("a period carries the members and holds that it depends on, and its figures agree with its report", async () => {
  const reviewer = await t.addMember("reviewer");
  const waiting = await hold();
  const decidedLater = await hold();
  const claimedLater = await hold("deny");
  const unrelated = await hold("deny");
  const from = await markAt(t);
  await decide(reviewer, decidedLater.item, "deny");
  await gate.evidence(evidenceOf(claimedLater, { resolution: "approved" }), evidenceRecord());
  const earlier = await exportNow(t, { to: from });
  const bundle = await exportNow(t, { from });

  const context = String(bundle.files["context.jsonl"]);
  expect(
    [waiting, decidedLater, claimedLater, unrelated].map(({ hold_id }) =>
      context.includes(hold_id),
    ),
  ).toEqual([true, true, true, false]);
  expect(bundle.report.state_at_start).toMatchObject({
    members: [{ email: ADMIN.email }, { email: reviewer.email }],
    open_holds: [waiting.item.id, decidedLater.item.id],
  });
  expect(bundle.report.state_at_start).toEqual(earlier.report.state_at_end);
  expect(readCsv(bundle.files["holds.csv"])).toMatchObject([
    { outcome: "denied", decided_by: reviewer.email },
    { hold_id: waiting.hold_id, outcome: "open" },
  ]);
  expect(codesOf(bundle)).toEqual(["approval_after_denial_or_expiry"]);
  for (const { item, report } of [earlier, bundle]) {
    const { body } = await t.admin.get(`/api/v1/log/figures?from=${item.from}&to=${item.to}`);
    expect(body).toMatchObject({
      entries: report.scope.entries.count,
      decisions: report.decisions.by_verdict,
      holds_opened: report.holds.opened,
    });
    expect(report.holds).toMatchObject(body.holds_ended);
  }
});

test("an approval that an amendment used up in an earlier period cannot be claimed again unnoticed", async () => {
  const held = await hold("approve");
  await gate.evidence(evidenceOf(held));
  await gate.evidence(evidenceOf(held, { resolution: "approved" }));
  const from = await markAt(t);
  await gate.evidence(evidenceOf(held, { resolution: "approved" }, { decision_id: "another" }));
  expect(codesOf(await exportNow(t, { from }))).toEqual(["approval_claimed_twice"]);
});

test("what real clients send raises no finding, in the period of the hold or a later one", async () => {
  const decided_by = { type: "human", id: ADMIN.email.toUpperCase() };
  const openHands = await hold("approve");
  const liteLlm = await hold("approve");
  const rejected = await hold("deny");
  const abandoned = await hold();
  const expired = await hold();
  const from = await markAt(t);
  const early = holdRecord();
  const batch = [
    evidenceOf(openHands, { resolution: "approved", decided_by }),
    resubmission(liteLlm, { resolution: "approved", decided_by }),
    evidenceOf(rejected, { resolution: "rejected", parent_decision_id: rejected.decision_id }),
    evidenceOf(expired, { resolution: "expired", parent_decision_id: expired.decision_id }),
    evidenceOf(abandoned),
    evidenceOf(early),
  ];
  for (let repeat = 0; repeat < 2; repeat += 1) {
    expect((await gate.evidence(...batch)).status).toBe(200);
  }
  await decide(t.admin, await t.openHold(gate, early), "deny");
  await gate.evidence(evidenceOf(early, { resolution: "rejected", decided_by }));
  const { findings, report } = await exportNow(t, { from });
  expect([findings, report.decisions.total]).toEqual([[], batch.length]);
});

test("commands with likely secrets are withheld unless asked for, which an API token cannot do", async () => {
  const from = await markAt(t);
  const secret = await hold("deny", withCommand("PGPASSWORD=hunter2 psql"));
  const plain = await hold("deny", withCommand("rm -rf ./build"));
  await gate.evidence(
    evidenceRecord({ verdict: "deny", ...withCommand("sh <<END\nmysql --password=hunter2\nEND") }),
    evidenceRecord(withCommand("echo allowed")),
  );
  const careful = await exportNow(t, { from });
  const full = await exportNow(t, { from, include_secrets: true });

  const statuses = ({ files }) =>
    linesOf(files["envelopes.jsonl"])
      .map((line) => JSON.parse(line).status)
      .slice(-3);
  const leaking = ({ files }) =>
    Object.keys(files).filter((name) => files[name].includes("hunter2"));
  expect([statuses(careful), leaking(careful)]).toEqual([["withheld", "kept", "withheld"], []]);
  expect([statuses(full), leaking(full)]).toEqual([["kept", "kept", "kept"], ["envelopes.jsonl"]]);
  expect((await reportOf(full)).commands).toMatchObject({
    [secret.item.id]: { status: "withheld", text: "" },
    [plain.item.id]: { status: "kept", text: "rm -rf ./build" },
  });

  const token = t.bearer(
    (await t.admin.post("/api/v1/me/tokens", { name: "script", scopes: ["export"] })).body.token,
  );
  expect(
    said(await token.post("/api/v1/attestations", { ...ALL_TIME, include_secrets: true })),
  ).toMatch(/^403 session_required/);
  expect(said(await token.get(`/api/v1/attestations/${full.item.id}/bundle`))).toMatch(
    /^403 session_required/,
  );
  expect(said(await token.get(`/api/v1/attestations/${careful.item.id}/bundle`))).toBe("200");
});

test("a response is shown beside its finding, which stays, and is signed into the period in which it was made", async () => {
  const earlier = await markAt(t);
  await gate.evidence(evidenceOf(holdRecord()));
  const [other] = (await exportNow(t, { from: earlier })).findings;
  const from = await markAt(t);
  await gate.evidence(evidenceOf(holdRecord()));
  const first = await exportNow(t, { from });
  const response = { finding: first.findings[0].id, response: "The connector was down" };
  for (const body of [response, { finding: other.id, response: "About another period" }]) {
    expect((await t.admin.post("/api/v1/finding-responses", body)).status).toBe(201);
  }
  expect(await reportOf(first)).toMatchObject({
    report: first.report,
    responses: [{ ...response, by: ADMIN.email }],
  });
  const second = await exportNow(t, { from });
  expect([second.findings, second.report.responses]).toMatchObject([
    first.findings,
    { count: 2, first: [response, {}] },
  ]);
});

test("a finding that only findings.csv lists can be responded to", async () => {
  const from = await markAt(t);
  await gate.evidence(...Array.from({ length: 26 }, () => evidenceOf(holdRecord())));
  const { files, findings } = await exportNow(t, { from });
  const { id } = readCsv(files["findings.csv"]).findLast(({ code }) => code === findings[0].code);
  expect(files["report.json"].toString()).not.toContain(`"${id}"`);
  const respond = async (finding) =>
    said(await t.admin.post("/api/v1/finding-responses", { finding, response: "Known" }));
  expect([await respond(id), await respond(`${findings[0].code}:0`)]).toEqual([
    "201",
    expect.stringMatching(/^422/),
  ]);
});

test("exports are listed newest first, a page at a time", async () => {
  const list = async (query) => (await t.admin.get(`/api/v1/attestations?${query}`)).body;
  const { items, next_cursor } = await list("limit=2");
  const newest = (await t.entries())
    .filter(({ type }) => type === "attestation.requested")
    .reverse()
    .slice(0, 4);
  expect(
    [...items, ...(await list(`limit=2&cursor=${next_cursor}`)).items].map(({ id }) => id),
  ).toEqual(newest.map(({ data }) => data.attestation));
});

test.each([
  ["attestations", { from: ALL_TIME.from }, /^422 .*to /],
  ["attestations", { ...ALL_TIME, from: "2026-03-01" }, /^422 .*from .*RFC 3339/],
  ["attestations", { ...ALL_TIME, from: "2026-02-30T00:00:00Z" }, /^422 .*from .*RFC 3339/],
  ["attestations", { ...ALL_TIME, to: ALL_TIME.from }, /^422 .*to must be later than from/],
  ["attestations", { ...ALL_TIME, from: "2199-01-01T00:00:00Z" }, /^422 .*from is in the future/],
  [
    "attestations",
    { ...ALL_TIME, time_zone: "Mars/Olympus" },
    /^422 .*time_zone must be the name of a time zone/,
  ],
  [
    "attestations",
    { ...ALL_TIME, time_zone: "PST" },
    /^422 .*time_zone must be the name of a time zone/,
  ],
  ["attestations", { ...ALL_TIME, gate: "one" }, /^422 .*gate/],
  [
    "attestation-schedule",
    { time_zone: "+01:00" },
    /^422 .*time_zone must be the name of a time zone/,
  ],
  [
    "finding-responses",
    { finding: "key_changed:1", response: "No" },
    /^422 .*finding must be a finding's id/,
  ],
  [
    "finding-responses",
    { finding: "made_up:1", response: "No" },
    /^422 .*finding must be a finding's id/,
  ],
  [
    "finding-responses",
    { finding: "constructor:1", response: "No" },
    /^422 .*finding must be a finding's id/,
  ],
  [
    "finding-responses",
    { finding: "key_changed:99999", response: "No" },
    /^422 .*finding must be a finding's id/,
  ],
  ["finding-responses", { finding: "key_changed:1", response: " " }, /^422 .*response/],
  ["log/rotate-key", { reason: " " }, /^422 .*reason/],
  [
    `log/figures?from=${ALL_TIME.to}&to=${ALL_TIME.from}`,
    null,
    /^422 .*to must be later than from/,
  ],
  ["log/figures?from=yesterday", null, /^422 .*from/],
  ["attestations?cursor=nonsense", null, /^422 .*cursor/],
  ["attestations/unknown/bundle", null, /^404 .*no such export/],
  ["attestations/unknown/report", null, /^404 .*no such export/],
])("%s with %j is refused with its cause, and logs nothing", async (path, body, answer) => {
  const { size } = await t.portal.log.head();
  expect(
    said(await (body ? t.admin.post(`/api/v1/${path}`, body) : t.admin.get(`/api/v1/${path}`))),
  ).toMatch(answer);
  expect((await t.portal.log.head()).size).toBe(size);
});

// It comes last, since it moves the log's time into the future.
test("a day keeps its last microsecond and leaves the next day's first, on the day that the clocks change too", async () => {
  const days = ["2099-03-29", "2099-03-30"].map((day) =>
    periodOfDays({ first: day, last: day }, "Europe/Berlin"),
  );
  const times = [
    "2099-03-28T23:59:59.999999+01:00",
    "2099-03-29T00:00:00+01:00",
    "2099-03-29T23:59:59.999+02:00",
    "2099-03-29T23:59:59.999999+02:00",
    "2099-03-30T00:00:00+02:00",
  ];
  for (const time of times) await markAt(t, knownTime(time));
  const { size } = await t.portal.log.head();
  await markAt(t, knownTime(days[1].to));
  expect([
    (await exportNow(t, days[0])).report.scope.entries,
    (await exportNow(t, days[1])).report.scope.entries,
  ]).toMatchObject([
    { first_index: size - 4, last_index: size - 2 },
    { first_index: size - 1, last_index: size - 1 },
  ]);
});
