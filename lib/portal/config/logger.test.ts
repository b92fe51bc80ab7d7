import { expect, test } from "vitest";
import { createLogger, withRequestId } from "./logger";

function capture() {
  const lines = [];
  return { lines, logger: createLogger("info", { write: (line) => lines.push(JSON.parse(line)) }) };
}

function thrownBy(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
}

test.each([
  [
    new Error('invalid input syntax for type bigint: "a "secret" for user "secret""'),
    "invalid input syntax for type bigint: …",
  ],
  [
    new Error('invalid input syntax for type bigint: "a\n    at secret\nsecret"'),
    "invalid input syntax for type bigint: …",
  ],
  [
    new Error(
      '\nInvalid `prisma.$queryRaw()` invocation:\n\n\nRaw query failed. Message: `invalid input: "a\n\nsecret"`',
    ),
    "Raw query failed. Message: `invalid input: …",
  ],
  [
    new Error(
      '\nInvalid `db.hold.create()` invocation in\nC:\\a.ts:9:1\n\n  8 const a = "b"\n→ 9 db.hold.create({\n  id: "secret",\n+ rule: String\n})\n\nArgument `rule` is missing.',
    ),
    "Argument `rule` is missing.",
  ],
  [thrownBy(() => BigInt("a\nsecret")), "Cannot convert …"],
  [
    new Error("No answer from https://hooks.example.test/secret?secret today"),
    "No answer from https://… today",
  ],
  [thrownBy(() => BigInt("secret")), "Cannot convert …"],
  [thrownBy(() => JSON.parse("secret")), "Unexpected token 's', …"],
  [
    new Error('new row for relation "hold" violates check constraint "hold_status"'),
    'new row for relation "hold" violates check constraint "hold_status"',
  ],
])(
  "an error is logged with its cause and without the values that it quotes: %#",
  (error, message) => {
    const { lines, logger } = capture();
    logger.error({ error }, "It failed.");
    expect(lines).toMatchObject([{ level: "error", msg: "It failed.", error: { message } }]);
    expect(JSON.stringify(lines)).not.toContain("secret");
  },
);

test("requests that overlap each log their own id, and what outlives one logs none", async () => {
  const { lines, logger } = capture();
  let release, outliving;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const slow = withRequestId("slow", () => released.then(() => logger.info("slow")));
  await withRequestId("quick", async () => {
    outliving = released.then(() => logger.info("later"));
    logger.info("quick");
  });
  release();
  await Promise.all([slow, outliving]);
  expect(Object.fromEntries(lines.map(({ msg, request_id }) => [msg, request_id]))).toEqual({
    quick: "quick",
    slow: "slow",
    later: undefined,
  });
});
