// A released version must make the same of the same entries for ever. If one of these fails, undo
// the change, or make it in a new version.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readLogged } from "@/lib/audit/verify/read-logged";
import { digestOf, generatedHistory, replayed } from "@/tests/support/generated-history";
import { reportVersions } from "./versions";

const HISTORIES = 40;

/** Version 1's hash was made by release 1's own code. */
const GOLDEN = {
  1: "f9098d943d669eaad6896dfd8b7a793211d2ef79e9c954ef557848ae903bd341",
  2: "e5257392e2fa7bb6243edda80245dc36c1c436706ae4a44b455510ffbed1acbe",
};

test.each([...reportVersions])(
  "version %i gives the bytes that it always has",
  async (number, version) => {
    const results = [];
    for (let seed = 1; seed <= HISTORIES; seed += 1) {
      results.push(await replayed(version, generatedHistory(seed, number > 1)));
    }
    const groups = results.flatMap(({ report }) => report.findings);
    const found = groups.filter(({ count }) => count > 0);
    const codesOf = (some) => new Set(some.map(({ code }) => code));
    expect(codesOf(found)).toEqual(codesOf(groups));
    expect(digestOf(results)).toBe(GOLDEN[number]);
  },
);

test("version 2 accepts the grants that a real server once logged, and works out their scopes", async () => {
  const { scope, lines, envelopes } = JSON.parse(
    readFileSync("tests/fixtures/granted-log.json", "utf8"),
  );
  let written = "";
  const replay = reportVersions.get(2).replay(scope, (_name, text) => {
    written += text;
  });
  for (const line of lines) {
    const { logged } = readLogged(line, "", {});
    const { salt, envelope: text } = envelopes[logged.index] ?? {};
    const kept = text ? { salt: Buffer.from(salt, "base64"), text } : null;
    expect((await replay.take(logged, false)).objection).toBeNull();
    expect(replay.takeEnvelope(logged, kept)).toBeNull();
  }
  const { grants } = replay.finish(null);
  expect(grants.first.map(({ reach, uses }) => [reach, uses.recomputed])).toEqual([
    ["tool", 2],
    ["target", 1],
    ["command", 1],
  ]);
  expect(digestOf([grants, written])).toBe(
    "45730d7439fd83baa0e566229e2ed61501d35b143338822cef26869e90cc9403",
  );
});
