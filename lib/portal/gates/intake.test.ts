import { expect, test } from "vitest";
import { Intake } from "./intake";

const MIB = 1024 * 1024;

/** Holds `bytes` until `end` is called. */
function occupy(intake, gate, bytes) {
  let end;
  const ended = new Promise((resolve) => {
    end = resolve;
  });
  const done = intake.during(gate, (reserve) => {
    reserve(bytes);
    return ended;
  });
  return () => {
    end();
    return done;
  };
}

const attempt = (intake, gate, bytes) =>
  intake
    .during(gate, async (reserve) => reserve(bytes))
    .then(
      () => "taken",
      (error) => error.code,
    );

test("a gate that has filled its room is refused until a request ends, and others are not", async () => {
  const intake = new Intake();
  const end = occupy(intake, "noisy", 15 * MIB);
  expect([
    await attempt(intake, "noisy", MIB),
    await attempt(intake, "noisy", 100),
    await attempt(intake, "quiet", 4 * MIB),
  ]).toEqual(["rate_limited", "taken", "taken"]);
  await end();
  expect(await attempt(intake, "noisy", 15 * MIB)).toBe("taken");
});

test("a full server still takes a quiet gate's small request", async () => {
  const intake = new Intake();
  for (const gate of ["a", "b", "c", "d"]) occupy(intake, gate, 15.9 * MIB);
  expect([await attempt(intake, "e", 2 * MIB), await attempt(intake, "e", 0.9 * MIB)]).toEqual([
    "unavailable",
    "taken",
  ]);
});

test("work that fails gives its room back", async () => {
  const intake = new Intake();
  await expect(
    intake.during("gate", async (reserve) => {
      reserve(15 * MIB);
      throw new Error("broke");
    }),
  ).rejects.toThrow("broke");
  expect(await attempt(intake, "gate", 15 * MIB)).toBe("taken");
});
