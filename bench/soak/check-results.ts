// Holds the results that machines sent against the log. The offline verifier works out each one's
// authority again, in check-log.ts.
import { groupBy } from "./check-records";

const WORK = {
  approved: "results of approved actions",
  granted: "results of granted actions",
  denied: "results of denied or unapproved actions",
  unapproved: "results of denied or unapproved actions",
};

export function checkResults(entries, ledger) {
  const keyOf = (gate, ids) => `${gate} ${ids.hold_id ?? ids.decision_id}`;
  const logged = groupBy(entries, ["action.reported"], (data) => keyOf(data.gate, data));
  for (const { gate, ids, replies } of ledger.results) {
    const fail = (what) => ledger.fail("results", `The action of ${keyOf(gate, ids)} ${what}.`);
    const results = logged.of(keyOf(gate, ids));
    const sent = new Set(replies.map(({ status }) => status));
    if (results.length !== sent.size) fail(`has ${results.length} results for ${sent.size} sent`);
    for (const { status, body } of replies) {
      const entry = results.find(({ index }) => index === body.log_index);
      if (entry?.data.reported.status === status) continue;
      fail(`was acknowledged as ${status} in entry ${body.log_index}, which says otherwise`);
    }
    const fresh = replies.flatMap(({ body }) => (body.recorded ? body.log_index : []));
    if (new Set(fresh).size < fresh.length) fail("had one result acknowledged as new twice");
    for (const { data } of results) ledger.count("work", WORK[data.authority]);
    ledger.count("work", "repeats of a result that had been stored", replies.length - fresh.length);
    ledger.count("work", "contradicting results", Number(results.length > 1));
  }
}
