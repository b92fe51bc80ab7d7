import { expect, test } from "vitest";
import { TaskLimit } from "./task-limit";

const LONGEST = "x".repeat(20_000);

test("a member and their agents share one allowance, which refills, and nobody else's is touched", () => {
  const limit = new TaskLimit();
  const [ana, gate] = [{ id: "ana" }, { gate: { id: "ci" }, agent: null }];
  for (const submitter of [ana, { ...gate, agent: { member: ana } }, ana]) {
    limit.take(submitter, LONGEST, 0);
  }
  expect(() => limit.take(ana, "x", 0)).toThrow("characters of tasks a second");
  limit.take(gate, LONGEST, 0);
  expect(() => limit.take(ana, LONGEST, 1999)).toThrow(
    expect.objectContaining({ code: "rate_limited", retryAfterSeconds: 2 }),
  );
  limit.take(ana, LONGEST, 2000);
});
