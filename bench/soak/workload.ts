// Starts each kind of work at its own bounded rate.
import { setTimeout as pause } from "node:timers/promises";
import { callWithKey } from "./call-work";
import { overdrawBudget, poll, pushEvidence, witness, writeAllAtOnce } from "./gate-work";
import { raceForGrant } from "./grant-work";
import { openAtEngine, pushAndReview } from "./hold-work";
import { Stuck } from "./waiting";

/** `most` bounds how many are under way, so that an outage does not pile up clients. */
const KINDS = [
  { everyMs: 120, most: 8, run: (client) => pushEvidence(client) },
  { everyMs: 2500, most: 1, run: writeAllAtOnce },
  { everyMs: 2000, most: 1, run: overdrawBudget },
  { everyMs: 300, most: 6, run: pushAndReview },
  { everyMs: 700, most: 3, run: async (client) => (await openAtEngine(client))() },
  { everyMs: 500, most: 1, run: witness },
  { everyMs: 1000, most: 2, run: callWithKey },
  { everyMs: 1000, most: 3, run: raceForGrant },
];

/** Returns the function that lets the work finish. `endsAt` is on the clock of `performance`. */
export async function startWork(client, endsAt) {
  const { installation, ledger } = client;
  let isStopping = false;
  let isQuiet = false;
  const watched = (work) =>
    work.catch((error) =>
      error instanceof Stuck ? ledger.fail("recovery", error.message) : Promise.reject(error),
    );
  async function repeat({ everyMs, most, run }, position) {
    const pace = client.random.fork(`pace ${position}`);
    const underWay = new Set();
    for (let turn = 0; !isStopping; await pause(pace.between(0, 2 * everyMs))) {
      if (underWay.size >= most) continue;
      const work = watched(run(client.fork(`work ${position} ${turn++}`))).then(() =>
        underWay.delete(work),
      );
      underWay.add(work);
    }
    await Promise.all(underWay);
  }
  // These are opened while the clocks are still a minute behind, so their deadlines fall in the
  // first seconds.
  const early = await Promise.all(
    Array.from({ length: 20 }, (_, number) =>
      openAtEngine(client.fork(`early ${number}`), 6 + number),
    ),
  );
  await installation.conditions.setClocks({});
  const closeCalls = {
    everyMs: 1500,
    most: 60,
    run: async (one) => performance.now() + 60_000 < endsAt && (await openAtEngine(one, 0))(),
  };
  const workers = [
    ...early.map((rest, number) => watched(pause(number * 1000).then(rest))),
    ...[...KINDS, closeCalls].map(repeat),
  ];
  const pollers = installation.gates.flatMap((gate, number) =>
    [0, 2].map((wait) =>
      watched(poll(client.fork(`poller ${number} ${wait}`), gate, wait, () => isQuiet)),
    ),
  );
  return async (settle) => {
    isStopping = true;
    await Promise.all(workers);
    await settle();
    isQuiet = true;
    await Promise.all(pollers);
  };
}
