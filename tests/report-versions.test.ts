// What may change between the release that exports a bundle and the one that verifies it.
import { readFileSync } from "node:fs";
import canonicalize from "canonicalize";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { findingWording } from "@/lib/audit/present/finding-words";
import { presentReport } from "@/lib/audit/present/present-report";
import { wordReport } from "@/lib/audit/present/word-report";
import { renderPdf } from "@/lib/audit/pdf/render-pdf";
import { verify } from "@/lib/audit/verify/verify";
import { leafHash } from "@/lib/core/crypto/merkle-tree";
import { formatReceipt } from "@/lib/core/crypto/receipt";
import { entryHash, rootOf } from "./support/auditor";
import {
  asFile,
  exportBundle,
  joinLines,
  linesOf,
  resign,
  signerOf,
  signHead,
  statementOf,
  unzip,
  zip,
} from "./support/bundles";
import { holdRecord, withCommand } from "./support/callers";
import { readCsv } from "./support/history";
import { decide, startPortal } from "./support/portal";

const released = {
  zip: readFileSync("tests/release-1/bundle.zip"),
  key: readFileSync("tests/release-1/verifier.key", "utf8"),
};

let t, signer, bundle, files;
beforeAll(async () => {
  t = await startPortal();
  signer = signerOf(t);
  const gate = await t.addGate();
  await decide(t.admin, await t.openHold(gate, holdRecord(withCommand("rm -rf /srv"))), "approve");
  await t.admin.post("/api/v1/retention", { days: 30 });
  bundle = await exportBundle(t.admin);
  files = bundle.files;
});
afterAll(() => t.close());

async function check(changed, options = {}) {
  const keys = [signer.verifier.text];
  return verify({ input: asFile(await zip(changed)), keys, ...options });
}

function signedWith(name, from, to) {
  const text = String(files[name]).replace(from, to);
  expect(text).not.toBe(String(files[name]));
  return resign({ ...files, [name]: text }, signer);
}

/** The bundle as the key's holder could sign it, with its entries of one type edited. */
function withEntry(type, edit) {
  const lines = [];
  for (const line of linesOf(files["entries.jsonl"])) {
    const entry = JSON.parse(line);
    if (entry.type === type) edit(entry);
    if (lines.length > 0) entry.prev = entryHash(lines.at(-1)).toString("hex");
    lines.push(canonicalize(entry));
  }
  const root = rootOf(lines);
  const report = JSON.parse(files["report.json"]);
  report.scope.checkpoint.root = root.toString("hex");
  const changed = {
    "entries.jsonl": joinLines(lines),
    "report.json": `${JSON.stringify(report, null, 2)}\n`,
    checkpoint: signHead({ size: lines.length, root }, signer),
  };
  // The check that the bundle states was of the history as it was.
  return resign({ ...files, ...changed }, signer, (statement) => ({
    ...statement,
    predicate: { ...statement.predicate, log_check: undefined },
  }));
}

function rewordEveryFinding() {
  const before = { ...findingWording };
  onTestFinished(() => {
    Object.assign(findingWording, before);
  });
  for (const code of Object.keys(before)) {
    findingWording[code] = { title: `New ${code}`, what_to_do: "Ask", detail: () => "Reworded" };
  }
}

describe("wording and the program's version", () => {
  test("a verifier that words every finding anew verifies bundles of both versions", async () => {
    expect(statementOf(files).predicate.report_version).toBe(2);
    rewordEveryFinding();
    const verdict = await check(files, { withReport: true });
    expect(verdict.status).toBe("verified");
    expect(verdict.report).toContain("### New short_retention (medium)");
    const old = await verify({ input: asFile(released.zip), keys: [released.key] });
    expect(old.status).toBe("verified");
    expect(old.checked).toContainEqual(expect.stringContaining("byte for byte"));
  });

  test("nothing that a version is made of, however indirectly, is wording or package.json", async () => {
    const sourcesOf = async (path) => {
      const options = { bundle: true, write: false, metafile: true, packages: "external" };
      const { metafile } = await build({ entryPoints: [path], platform: "node", ...options });
      return Object.keys(metafile.inputs);
    };
    const all = await sourcesOf("lib/audit/report/versions.ts");
    expect(all).toContain("lib/core/protocol/entries.ts");
    expect(all.filter((path) => /package\.json|\/(present|wording)\//.test(path))).toEqual([]);
    const first = await sourcesOf("lib/audit/report/v1/index.ts");
    expect(first.filter((path) => !path.startsWith("lib/audit/report/v1/")).sort()).toEqual([
      "lib/audit/report/version.ts",
      "lib/core/approval-rules/check-assertion.ts",
      "lib/core/base/bytes.ts",
      "lib/core/base/time.ts",
      "lib/core/crypto/primitives.ts",
    ]);
  });

  test("wording that the exporter made up is never called checked, nor repeated", async () => {
    const kinder = signedWith("findings.csv", findingWording.short_retention.title, "All is well");
    const { status, checked, not_proved, report } = await check(kinder, { withReport: true });
    expect(status).toBe("verified");
    expect(checked).toContainEqual(expect.stringContaining("findings.csv, which is only signed"));
    expect(not_proved[0]).toContain("the exporter's word");
    expect(report.join("\n")).toContain("set commands to be erased after 30 days");
    expect(report.join("\n")).not.toContain("All is well");
  });

  test("wording that is changed and not signed anew fails", async () => {
    const text = String(files["findings.csv"]).replace("six months", "ten months");
    expect(await check({ ...files, "findings.csv": text })).toMatchObject({
      status: "failed",
      detail: expect.stringContaining("findings.csv was changed"),
    });
  });

  test.each([
    ["a code", "report.json", '"code": "short_retention"', '"code": "late_delivery"'],
    ["a figure", "report.json", '"approved": 1', '"approved": 0'],
    ["a fact", "report.json", '"days": 30', '"days": 300'],
    ["a code", "findings.csv", ",short_retention,", ",late_delivery,"],
    ["a severity", "findings.csv", ",medium,", ",low,"],
    ["a fact", "findings.csv", '""days"":30', '""days"":31'],
    ["a column's name", "findings.csv", ",title,", ",checked,"],
    ["wording turned into a formula", "findings.csv", ",Commands were", ",=Commands were"],
    ["wording with a further cell", "findings.csv", ",Commands were", ",low,Commands were"],
  ])("%s in %s that is changed and signed anew fails", async (_what, file, from, to) => {
    expect(await check(signedWith(file, from, to))).toMatchObject({ status: "failed", file });
  });

  test("a bundle cannot pass for one of the other version", async () => {
    const asFirst = (statement) => ({
      ...statement,
      predicate: { ...statement.predicate, report_version: 1 },
    });
    expect((await check(resign(files, signer, asFirst))).status).toBe("failed");
  });
});

describe("what is read", () => {
  test("findings.csv and the API keep the wording that report.json leaves out", async () => {
    const { title, what_to_do } = findingWording.short_retention;
    const detail = expect.stringContaining("after 30 days");
    expect(String(files["report.json"])).not.toContain(title);
    expect(readCsv(files["findings.csv"])).toContainEqual(
      expect.objectContaining({ title, detail, what_to_do }),
    );
    const { report } = (await t.admin.get(`/api/v1/attestations/${bundle.item.id}/report`)).body;
    expect(report.findings).toContainEqual(
      expect.objectContaining({ title, what_to_do, first: [expect.objectContaining({ detail })] }),
    );
  });

  test("a report that release 1 stored is shown in its own words, and makes a PDF", async () => {
    const stored = JSON.parse((await unzip(released.zip))["report.json"]);
    rewordEveryFinding();
    const blocks = presentReport(wordReport(stored), {}, "paper");
    const titles = blocks.filter(({ kind }) => kind === "finding").map(({ title }) => title);
    expect(titles).toEqual(stored.findings.map(({ title }) => title));
    const pdf = await renderPdf(blocks, { footer: "", date: new Date(0) });
    expect(Buffer.from(pdf).toString("latin1")).toMatch(/^%PDF-/);
  });
});

describe("what a later release may add", () => {
  const edited = (type, edit) => () =>
    withEntry(type, (entry) => Object.assign(entry, edit(entry)));
  const later = {
    "entry type": edited("retention.set", () => ({ type: "retention.pinned" })),
    "kind of actor": edited("retention.set", () => ({ actor: { type: "service", id: "x" } })),
    "entry format": edited("retention.set", () => ({ v: 2, data: [] })),
    "way to sign in": edited("hold.decided", ({ data }) => ({
      data: { ...data, authentication: "smart_card" },
    })),
    "value after the period": edited("attestation.requested", () => ({
      actor: { type: "service", id: "x" },
    })),
    "envelope status": () => signedWith("envelopes.jsonl", '"kept"', '"escrowed"'),
    "report version": () =>
      resign(files, signer, (statement) => ({ ...statement, predicate: { report_version: 999 } })),
  };

  test.each(Object.keys(later))(
    "a new %s needs a newer verifier, and hides no changed file",
    async (what) => {
      const signed = later[what]();
      expect(await check(signed)).toMatchObject({
        status: "unchecked",
        detail: expect.stringContaining("Use a newer verifier"),
      });
      for (const file of ["holds.csv", "report.pdf"]) {
        expect(await check({ ...signed, [file]: "Changed" })).toMatchObject({
          status: "failed",
          file,
        });
      }
    },
  );

  test("a new value that the log's key did not sign fails", async () => {
    const text = String(files["entries.jsonl"]).replace('"password"', '"smart_card"');
    for (const changed of [
      { ...files, "entries.jsonl": text },
      resign({ ...files, "entries.jsonl": text }, signer),
    ]) {
      expect(await check(changed)).toMatchObject({ status: "failed", file: "entries.jsonl" });
    }
  });

  test("a finding's code that its version lacks fails", async () => {
    const signed = signedWith("report.json", '"code": "late_delivery"', '"code": "new_kind"');
    expect(await check(signed)).toMatchObject({ status: "failed", file: "report.json" });
  });

  test("a new envelope status does not excuse a changed row of holds.csv", async () => {
    const holds = String(files["holds.csv"]).replace(",approved,", ",denied,");
    const signed = resign({ ...later["envelope status"](), "holds.csv": holds }, signer);
    expect(await check(signed)).toMatchObject({ status: "failed", file: "holds.csv" });
  });

  test("version 1 refuses an entry with a field that a later release added", async () => {
    const withField = edited("hold.opened", ({ data }) => ({
      data: { ...data, not_shown: ["command"] },
    }));
    const asFirst = (statement) => ({
      ...statement,
      predicate: { ...statement.predicate, report_version: 1 },
    });
    expect(await check(resign(withField(), signer, asFirst))).toMatchObject({
      status: "failed",
      detail: expect.stringContaining("is from a later release than the report's version"),
    });
  });

  test("a new field is named among what is not proved", async () => {
    const withField = edited("retention.set", ({ data }) => ({ data: { ...data, note: "New" } }));
    const limit = expect.stringContaining("What a field of entry");
    expect((await check(files)).not_proved).not.toContainEqual(limit);
    expect(await check(withField())).toMatchObject({
      status: "verified",
      not_proved: expect.arrayContaining([limit]),
    });
  });

  test("a receipt of a new entry type needs a newer verifier", async () => {
    const line = linesOf(files["entries.jsonl"])[0].replace("log.created", "log.forked");
    const checkpoint = signHead({ size: 1, root: leafHash(line) }, signer);
    const input = asFile(formatReceipt({ line, index: 0, proof: [], checkpoint }), "receipt");
    expect(await verify({ input, keys: [signer.verifier.text] })).toMatchObject({
      status: "unchecked",
      detail: expect.stringMatching(/the type log\.forked.*Use a newer verifier/),
    });
  });
});
