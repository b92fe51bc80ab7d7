// A machine's report of an action. Copies race, each is sent until it is answered, and some are
// contradicted at the same moment.
const SUCCEEDED = { status: "succeeded", exit_code: 0 };
const FAILED = { status: "failed", exit_code: 1 };

/** `ids` has the action's `hold_id` or `decision_id`. */
export async function reportResult(client, gate, ids) {
  const { random, ledger } = client;
  const record = { gate: gate.id, ids, replies: [] };
  ledger.results.push(record);
  const send = async (ending) => {
    const report = { ...ids, ...ending };
    const { body } = await client.untilAnswered(gate, (bound) => bound.post("/v1/results", report));
    record.replies.push({ status: ending.status, body });
  };
  await Promise.all([send(SUCCEEDED), send(SUCCEEDED), random.chance(0.3) && send(FAILED)]);
  await send(SUCCEEDED);
}
