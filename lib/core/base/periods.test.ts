import { expect, test } from "vitest";
import { calendarDays, periodOfDays, periodWords } from "./periods";
import { HOUR, knownTime } from "./time";

const dayIn = (zone, day) => periodOfDays({ first: day, last: day }, zone);

test("a period keeps the last microsecond of its last day, and not the next day's first", () => {
  const { from, to } = periodOfDays({ first: "2026-03-01", last: "2026-03-31" }, "Europe/Berlin");
  const holds = (time) => knownTime(from) <= knownTime(time) && knownTime(time) < knownTime(to);
  expect(
    [
      "2026-03-01T00:00:00+01:00",
      "2026-03-31T23:59:59.999+02:00",
      "2026-03-31T23:59:59.999999+02:00",
    ].map(holds),
  ).toEqual([true, true, true]);
  expect(["2026-02-28T23:59:59.999999+01:00", "2026-04-01T00:00:00+02:00"].map(holds)).toEqual([
    false,
    false,
  ]);
});

test.each([
  ["Europe/Berlin", ["2026-03-28", "2026-03-29", "2026-03-30"], 23],
  ["Europe/Berlin", ["2026-10-24", "2026-10-25", "2026-10-26"], 25],
  ["America/Sao_Paulo", ["2018-11-03", "2018-11-04", "2018-11-05"], 23],
  ["America/Havana", ["2023-11-04", "2023-11-05", "2023-11-06"], 25],
  ["Australia/Lord_Howe", ["2023-09-30", "2023-10-01", "2023-10-02"], 23.5],
  ["Asia/Kathmandu", ["2028-02-28", "2028-02-29", "2028-03-01"], 24],
])(
  "in %s the days %j neither overlap nor leave a gap, and the middle one has %d hours",
  (zone, days, hours) => {
    const [before, day, after] = days.map((date) => dayIn(zone, date));
    expect([before.to, day.to]).toEqual([day.from, after.from]);
    expect(Number(knownTime(day.to) - knownTime(day.from)) / Number(HOUR)).toBe(hours);
  },
);

test.each([
  ["2026-03-31T22:00:00Z", "UTC", 1, 0, "2026-03-01", "2026-03-31"],
  ["2026-03-31T22:00:00Z", "Europe/Berlin", 1, 0, "2026-04-01", "2026-04-30"],
  ["2028-03-31T12:00:00Z", "UTC", 1, 1, "2028-02-01", "2028-02-29"],
  ["2026-06-30T12:00:00Z", "UTC", 3, 0, "2026-04-01", "2026-06-30"],
  ["2026-01-01T12:00:00Z", "UTC", 3, 1, "2025-10-01", "2025-12-31"],
])(
  "at %s in %s, the span of %i months that is %i back runs from %s to %s",
  (instant, zone, months, back, first, last) => {
    expect(calendarDays(instant, zone, months, back)).toEqual({ first, last });
  },
);

test.each([
  [
    "2026-02-28T23:00:00Z",
    "2026-03-31T22:00:00Z",
    "Europe/Berlin",
    "1 Mar 2026 to 31 Mar 2026 (Europe/Berlin)",
  ],
  ["2026-03-01T00:00:00Z", "2026-03-02T00:00:00Z", "UTC", "1 Mar 2026 (UTC)"],
  [
    "2026-03-01T00:00:00Z",
    "2026-03-09T10:20:30.400000Z",
    "UTC",
    "1 Mar 2026 to 9 Mar 2026, 10:20:30 (UTC)",
  ],
  [
    "2018-11-04T03:00:00Z",
    "2018-11-05T02:00:00Z",
    "America/Sao_Paulo",
    "4 Nov 2018 (America/Sao_Paulo)",
  ],
])("%s up to %s in %s reads as %s", (from, to, time_zone, words) => {
  expect(periodWords({ from, to, time_zone })).toBe(words);
});
