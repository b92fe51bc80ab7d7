import canonicalize from "canonicalize";
import fc from "fast-check";
import { expect, test } from "vitest";
import { entryLine } from "./entry-line";

function outcome(write, value) {
  try {
    return write(value);
  } catch {
    return "refused";
  }
}

test("a line is what the verifier's library would write, or both refuse the entry", () => {
  const pieces = ["\\", "ud800", "\ud800", "\udc00", "😀", "\uffff", "\n", "\x7f", '"', "1", "10"];
  const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 3 });
  const data = fc.oneof(
    fc.jsonValue({ stringUnit: "binary" }),
    fc.dictionary(text, fc.oneof(text, fc.double(), fc.constant(undefined)), { maxKeys: 3 }),
    fc.dictionary(fc.string(), fc.nat(), { minKeys: 250, maxKeys: 250 }),
  );
  fc.assert(
    fc.property(data, (value) => {
      expect(outcome(entryLine, { value })).toBe(outcome(canonicalize, { value }));
    }),
    { seed: 1, numRuns: 600 },
  );
});

test.for([NaN, Infinity, 1n, "\ud800", "\\\udfff", { "\ud800": 1 }])("%o is refused", (value) => {
  expect(() => entryLine({ value })).toThrow();
});

test("text that only spells a surrogate's escape is kept", () => {
  expect(entryLine({ b: "\\ud800", a: [undefined] })).toBe('{"a":[null],"b":"\\\\ud800"}');
});
