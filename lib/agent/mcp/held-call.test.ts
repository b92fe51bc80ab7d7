import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { HeldCall, KEPT_MS } from "./held-call";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A call whose request has been told to call again, and which a person has then approved. */
async function approvedTooLate() {
  const call = new HeldCall(45_000);
  const first = { id: 1, run: vi.fn(), refuse: vi.fn(), progress: vi.fn() };
  const spend = vi.fn(() => new Promise((resolve) => setTimeout(resolve, 50_000, null)));
  call.attach(first);
  const settled = call.settle(async ({ onHold, untilCalled }) => {
    onHold("https://portal.test/hold");
    await new Promise((resolve) => setTimeout(resolve, 60_000));
    return untilCalled().then(spend, () => "Void");
  });
  await vi.advanceTimersByTimeAsync(60_000);
  expect(first.progress.mock.calls.length).toBeGreaterThan(8);
  expect(first.refuse).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("Call again"));
  return { call, first, spend, settled };
}

test("an approval that nobody calls for is given up, unspent", async () => {
  const { call, first, spend, settled } = await approvedTooLate();
  expect(call.awaitsCaller).toBe(true);
  await vi.advanceTimersByTimeAsync(KEPT_MS);
  await settled;
  expect([call.awaitsCaller, spend.mock.calls, first.run.mock.calls]).toEqual([false, [], []]);
});

test("the request that an approval is being spent for is never told to call again", async () => {
  const { call, spend } = await approvedTooLate();
  const second = { id: 2, run: vi.fn(), refuse: vi.fn(), progress: vi.fn() };
  call.attach(second);
  await vi.advanceTimersByTimeAsync(50_000);
  expect([spend, second.run, second.refuse].map(({ mock }) => mock.calls.length)).toEqual([
    1, 1, 0,
  ]);
});
