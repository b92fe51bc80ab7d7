import canonicalize from "canonicalize";
import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson } from "./canonical-json";

test("it writes what the library writes", () => {
  const key = fc.oneof(
    fc.constantFrom("a", "b", "10", "9", "é", "😀", "\uffff", '"', "__proto__", ""),
    fc.string({ unit: "binary" }),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { depthSize: "small" },
      fc.jsonValue({ maxDepth: 1 }),
      fc.string({ unit: "binary" }),
      fc.constant(-0),
      fc.dictionary(key, fc.option(tie("value"), { nil: undefined }), {
        noNullPrototype: true,
        maxKeys: 4,
      }),
    ),
  }));
  fc.assert(
    fc.property(value, (one) => void expect(canonicalJson(one)).toBe(canonicalize(one))),
    { seed: 8785, numRuns: 3000 },
  );
});

test.each([{ a: "\ud800" }, { "\ud800": 1 }, { a: NaN }, { a: 1n }])(
  "it refuses what JSON cannot hold (%#)",
  (value) => {
    expect(() => canonicalJson(value)).toThrow();
  },
);
