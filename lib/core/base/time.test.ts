import fc from "fast-check";
import { expect, test } from "vitest";
import { END_OF_TIME, formatOptionalTime, formatTime, knownTime, parseTime } from "./time";

const instants = fc.bigInt({ min: -62_167_219_200_000_000n, max: END_OF_TIME });

test.each([
  ["1970-01-01T00:00:00Z", 0n],
  ["1970-01-01T00:00:00.000001Z", 1n],
  ["1970-01-01T00:00:00.5Z", 500_000n],
  ["1970-01-01T00:00:00.1234569Z", 123_456n],
  ["1969-12-31T23:59:59.999999Z", -1n],
  ["1970-01-01T05:30:00+05:30", 0n],
  ["1969-12-31T20:30:00-03:30", 0n],
  ["1970-01-01t00:00:01z", 1_000_000n],
  ["2024-02-29T00:00:00Z", 1_709_164_800_000_000n],
  ["2016-12-31T23:59:60Z", 1_483_228_800_000_000n],
])("%s is read to the microsecond", (text, micros) => {
  expect(parseTime(text)).toBe(micros);
});

test.each([
  "",
  "2026-12-25",
  "2026-12-25T06:00:00",
  "2026-12-25T06:00Z",
  "2026-02-29T06:00:00Z",
  "2026-04-31T06:00:00Z",
  "2026-13-01T06:00:00Z",
  "2026-12-25T24:00:00Z",
  "2026-12-25T06:00:00.Z",
  "2026-12-25T06:00:00+0530",
  "2026-12-25T06:00:00+24:00",
  "2026-12-25T06:00:00Z\n",
  "٢٠٢٦-12-25T06:00:00Z",
])("%j is no time", (text) => {
  expect(parseTime(text)).toBeNull();
  expect(() => knownTime(text)).toThrow("Not an RFC 3339 time");
});

test("a time is written with six decimals and Z", () => {
  expect([0n, -1n, 1_798_178_475_496_172n].map(formatTime)).toEqual([
    "1970-01-01T00:00:00.000000Z",
    "1969-12-31T23:59:59.999999Z",
    "2026-12-25T06:01:15.496172Z",
  ]);
  expect([null, 0n].map(formatOptionalTime)).toEqual([null, "1970-01-01T00:00:00.000000Z"]);
});

test("an offset cannot carry a time out of the four-digit years", () => {
  expect(formatTime(knownTime("9999-12-31T23:59:59-23:59"))).toBe("9999-12-31T23:59:59.999999Z");
  expect(formatTime(knownTime("0000-01-01T00:00:00+23:59"))).toBe("0000-01-01T00:00:00.000000Z");
});

test("written times read back exactly, and compare as strings as they do as instants", () => {
  const property = fc.property(instants, instants, (a, b) => {
    expect(parseTime(formatTime(a))).toBe(a);
    expect(formatTime(a) < formatTime(b)).toBe(a < b);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
