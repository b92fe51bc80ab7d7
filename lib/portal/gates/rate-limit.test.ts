import { describe, expect, it } from "vitest";
import { GateRateLimit } from "./rate-limit";

/** How many of 100 requests at one instant get through. */
function served(limit, gate, atMs) {
  for (let count = 0; count < 100; count += 1) {
    try {
      limit.take(gate, atMs);
    } catch (error) {
      expect(error).toMatchObject({ code: "rate_limited", retryAfterSeconds: 1 });
      return count;
    }
  }
  return 100;
}

describe("a gate's rate limit", () => {
  it("serves a second's worth at once, to each gate", () => {
    const limit = new GateRateLimit(4);
    expect([served(limit, "a", 0), served(limit, "b", 0), served(limit, "a", 0)]).toEqual([
      4, 4, 0,
    ]);
  });

  it("refills evenly, charges nothing for a refusal, and saves up no more than a second", () => {
    const limit = new GateRateLimit(4);
    expect([0, 249, 250, 750, 3_600_000].map((atMs) => served(limit, "a", atMs))).toEqual([
      4, 0, 1, 2, 4,
    ]);
  });
});
