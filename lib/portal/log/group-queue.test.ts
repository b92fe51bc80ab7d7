import { expect, onTestFinished, test, vi } from "vitest";
import { GroupQueue } from "./group-queue";

/**
 * Its transactions are lists, kept only if they commit. The first item always runs alone, since
 * nothing waits yet.
 */
function listQueue(atCommit = () => {}) {
  const committed = [];
  const queue = new GroupQueue(async (run, committing) => {
    const written = [];
    await run(written);
    committing();
    committed.push(written);
    atCommit(written);
  });
  return { queue, committed };
}

async function write(written, items) {
  written.push(...items);
  const bad = items.find((item) => item.startsWith("bad"));
  if (bad) throw new Error(bad);
  return items.map((item) => item.toUpperCase());
}

const outcomes = (promises) =>
  Promise.all(promises.map((promise) => promise.catch((error) => `refused: ${error.message}`)));

test("all that waits shares one transaction and one run of its work, and each caller gets its own result", async () => {
  const { queue, committed } = listQueue();
  const count = async (written, items) => items.map(() => items.length);
  const results = [
    queue.add(write, "a", { weight: 1 }),
    queue.add(write, "b", { weight: 1 }),
    queue.add(count, "x", { weight: 1 }),
    queue.add(write, "c", { weight: 1 }),
    queue.add(count, "y", { weight: 1 }),
  ];
  expect(await outcomes(results)).toEqual(["A", "B", 2, "C", 2]);
  expect(committed).toEqual([["a"], ["b", "c"]]);
});

test("work that comes while the lock is being taken joins the group", async () => {
  const committed = [];
  const queue = new GroupQueue(async (run) => {
    await "the lock";
    const written = [];
    await run(written);
    committed.push(written);
  });
  await Promise.all(["a", "b", "c"].map((item) => queue.add(write, item, { weight: 400 })));
  expect(committed).toEqual([["a", "b"], ["c"]]);
});

test("a lane that is three seconds behind takes no more, and still finishes what it has", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
  const { queue } = listQueue();
  const add = (item, lane) => queue.add(write, item, { weight: 1, lane });
  const results = [add("a", "slow"), add("b", "slow")];
  vi.advanceTimersByTime(3000);
  results.push(add("c", "slow"));
  vi.advanceTimersByTime(1);
  results.push(add("d", "slow"), add("e", "quiet"));
  expect(await outcomes(results)).toEqual([
    "A",
    "B",
    "C",
    "refused: The portal has too many writes waiting.",
    "E",
  ]);
});

test("bad members fail alone wherever they stand, and the others commit once, in order", async () => {
  for (let pattern = 0; pattern < 2 ** 7; pattern += 1) {
    const { queue, committed } = listQueue();
    const items = Array.from(
      { length: 7 },
      (_, at) => `${pattern & (1 << at) ? "bad" : "good"} ${at}`,
    );
    expect(await outcomes(items.map((item) => queue.add(write, item, { weight: 1 })))).toEqual(
      items.map((item) => (item.startsWith("bad") ? `refused: ${item}` : item.toUpperCase())),
    );
    expect(committed.flat()).toEqual(items.filter((item) => item.startsWith("good")));
  }
});

test("a group whose commit may have gone through is never run again", async () => {
  const { queue, committed } = listQueue((written) => {
    if (written.includes("b")) throw new Error("no reply");
  });
  expect(
    await outcomes(["a", "b", "c"].map((item) => queue.add(write, item, { weight: 1 }))),
  ).toEqual(["A", "refused: no reply", "refused: no reply"]);
  expect(await queue.add(write, "d", { weight: 1 })).toBe("D");
  expect(committed).toEqual([["a"], ["b", "c"], ["d"]]);
});

test("a group's weight is bounded, and a member heavier than the bound still runs", async () => {
  const { queue, committed } = listQueue();
  for (const [item, weight] of Object.entries({ a: 1, b: 500, c: 500, d: 1, e: 5000, f: 1 })) {
    void queue.add(write, item, { weight });
  }
  await queue.idle();
  expect(committed).toEqual([["a"], ["b", "c"], ["d"], ["e"], ["f"]]);
});

test("an overfull queue asks callers to come back, and takes work again once it has drained", async () => {
  const { queue, committed } = listQueue();
  void queue.add(write, "a", { weight: 1 });
  void queue.add(write, "b", { weight: 300_000 });
  await expect(queue.add(write, "c", { weight: 1 })).rejects.toMatchObject({
    code: "unavailable",
    retryAfterSeconds: 1,
  });
  await queue.idle();
  await queue.add(write, "d", { weight: 1 });
  expect(committed.flat()).toEqual(["a", "b", "d"]);
});

test("lanes take turns, so a quiet gate waits for one group however much a noisy one has sent", async () => {
  const { queue, committed } = listQueue();
  for (const item of ["n1", "n2", "n3", "n4"]) {
    void queue.add(write, item, { weight: 100_000, lane: "noisy" });
  }
  void queue.add(write, "quiet", { weight: 1, lane: "quiet" });
  void queue.add(write, "person", { weight: 1 });
  await queue.idle();
  expect(committed).toEqual([["n1"], ["n2"], ["quiet", "person"], ["n3"], ["n4"]]);
});
