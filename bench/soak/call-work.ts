// A call with a key, which several processes ask about at once and send again after any fault.
import { randomId } from "../support/load";
import { findInInbox, review } from "./hold-work";

export async function callWithKey(client) {
  const { random, ledger, installation } = client;
  const gate = random.pick(installation.gates);
  const call = { tool: "purge", input: { id: randomId() }, session: randomId(), key: randomId() };
  const keyed = { gate: gate.id, session: `agent:${call.session}`, replies: [] };
  ledger.keyed.push(keyed);
  const post = (fields, expected) =>
    client.untilAnswered(gate, (bound) => bound.post("/v1/calls", { ...call, ...fields }), {
      expected,
    });
  const ask = async (spend) => {
    const reply = await post({ spend }, [200]);
    const { decision, hold_id } = reply.body;
    keyed.replies.push({ ...reply, spend });
    ledger.decisions.push({
      ...reply,
      gate: gate.id,
      session: keyed.session,
      spends: decision === "require_approval" ? undefined : hold_id,
    });
    return reply.body;
  };
  const race = () => Promise.all([true, true, false, true].map(ask));

  const [first] = await race();
  const hold = await findInInbox(client, first.hold_id);
  if (!hold) return;
  await post({ input: { id: randomId() } }, [409]);
  await Promise.all([review(client, hold, 0.8), ask(random.chance(0.3))]);
  await ask(false);
  await race();
}
