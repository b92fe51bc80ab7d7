import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { expect, onTestFinished, test, vi } from "vitest";
import { CALM_MS, Follower, WAIT_SECONDS } from "@/app/_data/follower";

const status = (subjects, problem = null) => ({ changes: { mark: "m", subjects }, problem });

async function openPage(ask) {
  vi.useFakeTimers({ toFake: ["Date", "performance"] });
  onTestFinished(() => vi.useRealTimers());
  const client = new QueryClient({ defaultOptions: { queries: { retry: false } } });
  const follower = new Follower(client, ask);
  await follower.refresh(status([]));
  const fetched = [];
  return {
    follower,
    show(name, answer = async () => "data") {
      const queryFn = () => {
        fetched.push(name);
        return answer();
      };
      const observer = new QueryObserver(client, { queryKey: [`/api/v1/${name}`], queryFn });
      observer.subscribe(() => {});
      return observer.getCurrentQuery().promise.catch(() => {});
    },
    async fetchedFor(...news) {
      fetched.length = 0;
      await follower.refresh(status(...news));
      return fetched.toSorted();
    },
  };
}

test("a page fetches what changed, what is too old, what failed and what it cannot place", async () => {
  const { show, fetchedFor } = await openPage();
  for (const name of ["inbox", "decisions", "refusals"]) await show(name);
  expect(await fetchedFor([])).toEqual([]);
  expect(await fetchedFor(["log"])).toEqual(["decisions"]);
  expect(await fetchedFor(["log", "holds"])).toEqual(["decisions", "inbox"]);
  expect(await fetchedFor(["log", "settings"])).toHaveLength(3);
  expect(await fetchedFor([], { code: "log_unverified" })).toHaveLength(3);
  expect(await fetchedFor([])).toHaveLength(3);
  vi.advanceTimersByTime(WAIT_SECONDS * 1000);
  expect(await fetchedFor([])).toEqual(["refusals"]);
  vi.advanceTimersByTime(60_000);
  expect(await fetchedFor([])).toHaveLength(3);
  await show("teams", () => Promise.reject(new Error("Down")));
  await show("unheard-of");
  expect(await fetchedFor(["log"])).toEqual(["decisions", "teams", "unheard-of"]);
});

test("a first fetch that began before a change is made again", async () => {
  const { show, fetchedFor } = await openPage();
  let answer;
  const slow = new Promise((resolve) => {
    answer = resolve;
  });
  void show("inbox", () => slow);
  const fetched = fetchedFor(["log", "holds"]);
  answer("old");
  expect(await fetched).toEqual(["inbox"]);
});

test("a page waits for routine decisions once it shows them, and rests after each", async () => {
  const asked = [];
  const { follower, show, fetchedFor } = await openPage((query, signal) => {
    asked.push(query);
    return asked.length > 1
      ? Promise.resolve(status([]))
      : new Promise((_, reject) => signal.addEventListener("abort", reject));
  });
  const { signal } = new AbortController();
  await show("inbox");
  const waiting = follower.wait(signal);
  await show("decisions");
  await waiting;
  await fetchedFor(["log"]);
  await follower.wait(signal);
  vi.advanceTimersByTime(CALM_MS);
  await follower.wait(signal);
  const forRoutine = { since: "m", wait: WAIT_SECONDS, routine: "true" };
  expect(asked).toEqual([
    { since: "m", wait: WAIT_SECONDS },
    forRoutine,
    { since: "m", wait: CALM_MS / 1000 },
    forRoutine,
  ]);
});
