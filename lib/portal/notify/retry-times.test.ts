import { expect, test } from "vitest";
import { pauseSeconds, retryAfterSeconds } from "./retry-times";

test("the first retry comes within seconds, and the pauses grow to ten minutes", () => {
  expect([1, 2, 3, 7, 8, 400].map(pauseSeconds)).toEqual([2, 5, 15, 300, 600, 600]);
});

test("Retry-After is read as seconds or a date, up to an hour", () => {
  const headers = [
    "30",
    "Fri, 25 Dec 2026 10:01:00 GMT",
    "9".repeat(400),
    "Fri, 25 Dec 2026 09:00:00 GMT",
    "0",
    "soon",
    undefined,
  ];
  expect(
    headers.map((header) => retryAfterSeconds(header, Date.parse("2026-12-25T10:00:00Z"))),
  ).toEqual([30, 60, 3600, undefined, undefined, undefined, undefined]);
});
