// What an auditor reads must not say more, or other, than what is there.
import { afterAll, beforeAll, expect, test } from "vitest";
import { moment } from "@/lib/audit/present/blocks";
import { plainText } from "@/lib/audit/present/plain-text";
import { presentReport } from "@/lib/audit/present/present-report";
import { verify } from "@/lib/audit/verify/verify";
import { enrolPasskey } from "./support/authenticator";
import { asFile, exportBundle, signerOf } from "./support/bundles";
import { holdRecord, withCommand } from "./support/callers";
import { held } from "./support/engine";
import { readCsv } from "./support/history";
import { startPortal } from "./support/portal";
import { approveSigned } from "./support/team";

let t, bundle, receipt, keys;
beforeAll(async () => {
  t = await startPortal();
  const gate = await t.addGate({ name: "Deploys" });
  const reviewer = await t.addMember("reviewer");
  await approveSigned(
    reviewer,
    await enrolPasskey(reviewer),
    await t.openHold(gate, holdRecord(withCommand("terraform destroy".padEnd(200, " -a")))),
  );
  receipt = (await t.admin.get(`/api/v1/log/entries/${(await t.entries()).at(-1).index}/receipt`))
    .body;
  await gate.withdraw({
    hold_id: (await t.openHold(gate, holdRecord())).hold_id,
    reason: "Gave up",
  });
  await held(t, gate);
  await t.admin.post("/api/v1/tasks", {
    task: "Run the orders migration with password=not-a-real-1 on staging",
  });
  bundle = await exportBundle(t.admin);
  keys = [signerOf(t).verifier.text];
});
afterAll(() => t.close());

test("a task with a secret in a sentence is withheld, and is called a task", async () => {
  const { report, commands } = (await t.admin.get(`/api/v1/attestations/${bundle.item.id}/report`))
    .body;
  expect(String(bundle.files["envelopes.jsonl"])).not.toContain("not-a-real-1");
  expect(presentReport(report, commands, "paper")).toContainEqual({
    kind: "paragraph",
    text: "Its task is withheld, because it may hold a secret.",
  });
});

test("the report gives a sampled hold's headline", async () => {
  const { report, commands } = (await t.admin.get(`/api/v1/attestations/${bundle.item.id}/report`))
    .body;
  expect(presentReport(report, commands, "paper")).toContainEqual({
    kind: "paragraph",
    text: "As the portal reads it: Delete ./build.",
  });
});

test("the report says that a cut command was approved, in its findings and beside the command", async () => {
  const { report, commands } = (await t.admin.get(`/api/v1/attestations/${bundle.item.id}/report`))
    .body;
  expect(readCsv(bundle.files["findings.csv"]).map(({ code }) => code)).toContain(
    "approved_not_shown_whole",
  );
  const text = expect.stringContaining("Reviewers were not shown all of it");
  expect(presentReport(report, commands, "paper")).toContainEqual({ kind: "paragraph", text });
});

test.each([
  ["UTC", "2026-07-01 00:00:00 UTC"],
  ["Asia/Tokyo", "2026-07-01 09:00:00 UTC+9"],
  ["Asia/Kolkata", "2026-07-01 05:30:00 UTC+5:30"],
  ["Pacific/Honolulu", "2026-06-30 14:00:00 UTC-10"],
])("a time in %s reads %s", (zone, words) => {
  expect(moment("2026-07-01T00:00:00.999999Z", zone)).toBe(words);
});

test("every time in the report is in the chosen zone and says so, and those in the CSV files end in Z", async () => {
  const { item, files } = await exportBundle(t.admin, { time_zone: "Asia/Tokyo" });
  const { report, commands } = (await t.admin.get(`/api/v1/attestations/${item.id}/report`)).body;
  const zonesIn = (text) => {
    const times = String(text).matchAll(/-\d\d[ T]\d\d:\d\d:[\d.]+(Z| UTC[+\d]*)?/g);
    return [...new Set([...times].map(([, zone]) => zone))];
  };
  for (const medium of ["paper", "screen", "verifier"]) {
    expect(zonesIn(plainText(presentReport(report, commands, medium)))).toEqual([" UTC+9"]);
  }
  for (const name of ["decisions", "holds", "tasks", "findings"]) {
    expect(zonesIn(files[`${name}.csv`])).toEqual(["Z"]);
  }
});

test("votes are counted in a section of their own, apart from the holds", async () => {
  const { report, commands } = (await t.admin.get(`/api/v1/attestations/${bundle.item.id}/report`))
    .body;
  const sections = plainText(presentReport(report, commands, "paper"))
    .join("\n")
    .split("\n## ");
  expect(sections.filter((section) => section.includes("Approval rate"))).toEqual([
    expect.stringMatching(/^Votes .*\s+People cast 1 vote /),
  ]);
});

test("holds.csv says who opened each hold, and keeps a withdrawal apart from a person's reason", () => {
  expect(readCsv(bundle.files["holds.csv"])).toMatchObject([
    {
      source: "gate",
      outcome: "approved",
      reason: expect.stringMatching(/./),
      withdrawal_cause: "",
    },
    {
      source: "gate",
      outcome: "withdrawn",
      reason: "",
      withdrawal_cause: "gate",
      withdrawal_reason: "Gave up",
    },
    { source: "engine", outcome: "open" },
    { source: "task_gate", outcome: "open" },
  ]);
});

test("a bundle checks a passkey's signature, and a receipt says first that it does not", async () => {
  expect((await verify({ input: asFile(bundle.zip), keys })).checked).toContainEqual(
    expect.stringContaining("Each passkey signature (1)"),
  );
  const { status, not_proved } = await verify({ input: asFile(receipt, "receipt"), keys });
  expect([status, not_proved[0]]).toEqual([
    "verified",
    expect.stringContaining("That signature was not checked"),
  ]);
});
