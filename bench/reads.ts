// What pages and gates read, from a small and a large installation in turn.
import { inSeconds } from "../tests/support/callers";
import { NEEDLE } from "./support/history";
import { percentile, round } from "./support/load";
import { requireOk } from "./support/work";

const TURNS = 60;
const WARM_UP = 10;

/** Each is all the requests that its page makes, sent at once. */
async function readsOf({ admin, gate, size }) {
  const get =
    (...paths) =>
    () =>
      Promise.all(paths.map((path) => admin.get(`/api/v1/${path}`)));
  const [pending] = (await admin.get("/api/v1/inbox?status=pending")).body.items;
  const closed = (await admin.get("/api/v1/inbox?status=closed&limit=21")).body.items;
  for (const list of ["decisions?", "inbox?status=closed&"]) {
    if ((await admin.get(`/api/v1/${list}q=${NEEDLE}`)).body.items.length !== 1) {
      throw new Error(`${list} did not find the oldest row.`);
    }
  }
  let receipt = 0;
  return {
    inbox: get("status", "inbox?status=pending", `inbox/${pending.id}`, "me/reasons"),
    resolved_holds: get("inbox?status=closed"),
    decisions: get("decisions?rows=actions"),
    search_holds_oldest: get(`inbox?status=closed&q=${NEEDLE}`),
    search_decisions_oldest: get(`decisions?rows=actions&q=${NEEDLE}`),
    search_decisions_common: get("decisions?rows=actions&q=kubectl+delete"),
    search_decisions_absent: get("decisions?rows=actions&q=nowhere"),
    search_decisions_never_together: get("decisions?rows=actions&q=kubectl+npm"),
    feed: () =>
      Promise.all([gate.get(`/api/v1/holds/resolutions?since=${closed.at(-1).closed_at}`)]),
    receipt: () => {
      receipt += 7919;
      return get(`log/entries/${receipt % size}/receipt`)();
    },
    attest_page: get(
      "log",
      "log/entries",
      "attestations?limit=5",
      "attestation-schedule",
      `log/figures?from=${inSeconds(-86_400)}&to=${inSeconds(86_400)}`,
    ),
  };
}

export async function measureReads(small, large) {
  const sides = [await readsOf(small), await readsOf(large)];
  const results = {};
  for (const name of Object.keys(sides[0])) {
    const times = [[], []];
    for (let turn = -WARM_UP; turn < TURNS; turn += 1) {
      for (const [side, reads] of sides.entries()) {
        const began = performance.now();
        (await reads[name]()).forEach(requireOk);
        if (turn >= 0) times[side].push(performance.now() - began);
      }
    }
    const [before, after] = times.map((side) => percentile(side, 0.5));
    results[name] = {
      small_ms: round(before),
      large_ms: round(after),
      ratio: round(after / before, 2),
      large_p95_ms: round(percentile(times[1], 0.95)),
    };
  }
  return results;
}
