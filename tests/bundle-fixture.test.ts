// A bundle must verify for as long as anyone keeps it. Once its report version is released, the fixture is never made again.
import { readFileSync, writeFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { verify } from "@/lib/verify/verify";
import { asFile, exportBundle, linesOf, signerOf, unzip } from "./support/bundles";
import { liveThroughPeriod } from "./support/busy-period";
import { startPortal } from "./support/portal";

const BUNDLE = new URL("fixtures/bundle-v1.zip", import.meta.url);
const KEY = new URL("fixtures/bundle-v1.key", import.meta.url);

beforeAll(async () => {
  if (process.env.HOLDPOINT_UPDATE_FIXTURES !== "1") return;
  const t = await startPortal();
  try {
    writeFileSync(BUNDLE, (await exportBundle(t.admin, { from: await liveThroughPeriod(t), time_zone: "Europe/Berlin" })).zip);
    writeFileSync(KEY, `${signerOf(t).verifier.text}\n`);
  } finally {
    await t.close();
  }
});

test("the kept bundle still verifies", async () => {
  expect(await verify({ input: asFile(readFileSync(BUNDLE)), keys: [readFileSync(KEY, "utf8")] })).toMatchObject({ detail: expect.stringContaining("This is the whole log"), status: "verified" });
});

test("the kept bundle has every kind of finding, outcome and envelope, so that a change to any of them shows", async () => {
  const files = await unzip(readFileSync(BUNDLE));
  const report = JSON.parse(files["report.json"]);
  expect(report.findings.filter(({ count }) => count === 0).map(({ code }) => code)).toEqual([]);
  for (const outcome of ["approved", "denied", "expired", "withdrawn", "resolved_at_gate"]) expect(String(files["holds.csv"])).toContain(`,${outcome},`);
  expect(new Set(linesOf(files["envelopes.jsonl"]).map((line) => JSON.parse(line).status))).toEqual(new Set(["kept", "withheld", "erased"]));
  expect([report.state_at_start.open_holds.length, report.state_at_end.open_holds.length, report.responses.count]).not.toContain(0);
});
