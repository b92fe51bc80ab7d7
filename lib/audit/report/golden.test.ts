// A released version must make the same of the same entries for ever. If one of these fails, undo
// the change, or make it in a new version.
import { expect, test } from "vitest";
import { digestOf, generatedHistory, replayed } from "@/tests/support/generated-history";
import { reportVersions } from "./versions";

const HISTORIES = 40;

/** Version 1's hash was made by release 1's own code. */
const GOLDEN = {
  1: "f9098d943d669eaad6896dfd8b7a793211d2ef79e9c954ef557848ae903bd341",
  2: "94763ed9dd664647725ef123e91029c9a315fc0fe7785263097a0713046df605",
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
