import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readCredentials } from "./credentials-file";

test.for([
  [2, /written by a newer Holdpoint: upgrade/],
  ["2", /no usable v: run connect again/],
])("a file of version %j is refused with what to do", ([v, words], { onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-credentials-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "credentials.json"), JSON.stringify({ v }));
  expect(() => readCredentials(join(folder, "credentials.json"))).toThrow(words);
});
