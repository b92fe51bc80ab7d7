import { getEventListeners } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Wakeups } from "./wakeups";

// Time stands still, so a waiter that answers was woken and did not merely look again.
beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

async function waiterOn(wakeups, topic, seconds = 30) {
  const waiter = { news: null, looks: 0, result: "waiting", controller: new AbortController() };
  const look = async () => {
    waiter.looks += 1;
    return waiter.news;
  };
  void wakeups
    .until(topic, { seconds, signal: waiter.controller.signal }, look, Boolean)
    .then((result) => {
      waiter.result = result;
    });
  await settle();
  return waiter;
}

const settle = () => vi.advanceTimersByTimeAsync(0);

test("a wake-up reaches every waiter on its topic and no other", async () => {
  const wakeups = new Wakeups();
  const waiters = [
    await waiterOn(wakeups, "feed:a"),
    await waiterOn(wakeups, "feed:a"),
    await waiterOn(wakeups, "feed:b"),
  ];
  for (const waiter of waiters) waiter.news = "news";
  wakeups.wake("feed:a");
  await settle();
  expect(waiters.map(({ result }) => result)).toEqual(["news", "news", "waiting"]);
  wakeups.wakeAll();
  await settle();
  expect(waiters[2].result).toBe("news");
});

test("a wake-up with no news behind it leaves the waiter waiting", async () => {
  const wakeups = new Wakeups();
  const waiter = await waiterOn(wakeups, "log");
  wakeups.wake("log");
  await settle();
  expect(waiter).toMatchObject({ looks: 2, result: "waiting" });
});

test("a commit that lands during a look is not missed", async () => {
  const wakeups = new Wakeups();
  const seen = [null, "news"];
  const look = async () => {
    wakeups.wake("log");
    return seen.shift();
  };
  expect(
    await wakeups.until(
      "log",
      { seconds: 30, signal: new AbortController().signal },
      look,
      Boolean,
    ),
  ).toBe("news");
});

test("news whose wake-up was lost is still found before the wait ends", async () => {
  const waiter = await waiterOn(new Wakeups(), "log");
  waiter.news = "news";
  await vi.advanceTimersByTimeAsync(5000);
  expect(waiter.result).toBe("news");
});

test("a wait ends at its time, and a wait of no time looks once", async () => {
  expect(await waiterOn(new Wakeups(), "log", 0)).toMatchObject({ looks: 1, result: null });
  const waiter = await waiterOn(new Wakeups(), "log", 12);
  await vi.advanceTimersByTimeAsync(11_999);
  expect(waiter.result).toBe("waiting");
  await vi.advanceTimersByTimeAsync(1);
  expect(waiter.result).toBeNull();
});

test("a client that leaves ends its wait, and leaves no timer or listener behind", async () => {
  const waiter = await waiterOn(new Wakeups(), "log");
  waiter.controller.abort();
  await settle();
  expect(waiter).toMatchObject({ looks: 1, result: null });
  expect([vi.getTimerCount(), getEventListeners(waiter.controller.signal, "abort").length]).toEqual(
    [0, 0],
  );
});
