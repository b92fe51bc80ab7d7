// A hold's life: a gate opens it, reviewers race to decide it, and agents race to spend it.
import { holdRecord, inSeconds, withCommand } from "../../tests/support/callers";
import { risky } from "../../tests/support/envelopes";
import { randomId } from "../support/load";
import { decide } from "./gate-work";
import { reportResult } from "./result-work";
import { pauseUntil } from "./waiting";

export async function pushAndReview(client) {
  const { random, ledger, installation } = client;
  const gate = random.pick(installation.gates);
  const isClose = random.chance(0.4);
  const record = holdRecord({
    ...withCommand(`rm -rf /srv/${randomId()}`),
    hold_id: randomId(),
    agent_id: "agent:test",
    expires_ts: inSeconds(isClose ? random.between(1, 2) : 3600),
  });
  await Promise.all(
    Array.from({ length: random.pick([1, 1, 2]) }, () =>
      client.untilAnswered(gate, (bound) => bound.holds(record)),
    ),
  );
  const hold = await findAcknowledged(client, gate, record);
  if (!hold) return;
  if (isClose) await pauseUntil(Date.parse(record.expires_ts) + random.between(-200, 50));
  const withdraw = async () => {
    await client.untilAnswered(gate, (bound) => bound.withdraw({ hold_id: record.hold_id }));
    ledger.withdrawals.push(record.hold_id);
  };
  const report = () => reportResult(client, gate, { hold_id: record.hold_id });
  // A result that races with the votes is approved or not by where it lands in the log.
  await Promise.all([
    review(client, hold, 0.6),
    random.chance(0.2) && withdraw(),
    random.chance(0.2) && report(),
  ]);
}

/**
 * Returns the rest of the hold's life. With `wait`, the deadline is a minute more than that, and
 * the approval is spent about then.
 */
export async function openAtEngine(client, wait) {
  const gate = client.random.pick(client.installation.gates);
  const sent = risky({
    session: randomId(),
    meta: { nonce: randomId() },
    context: wait === undefined ? {} : { max_wait_seconds: wait },
  });
  const { body } = await decide(client, gate, sent);
  return async () => {
    const hold = body.hold_id && (await findAcknowledged(client, gate, body));
    if (!hold) return;
    const spend = () =>
      decide(client, gate, { ...sent, approval: { present: true, hold_id: body.hold_id } });
    // The first spend does not wait for the reviewers.
    await Promise.all([
      review(client, hold, 0.9),
      wait === undefined && client.random.chance(0.3) && spend(),
    ]);
    if (wait !== undefined) {
      await pauseUntil(Date.parse(body.expires_ts) + client.random.between(-250, 250));
    }
    await Promise.all([spend(), spend(), spend()]);
    await reportResult(client, gate, { hold_id: body.hold_id });
  };
}

export function findAcknowledged(client, gate, { hold_id, decision_id, expires_ts }) {
  client.ledger.holds.push({ gate: gate.id, hold_id, decision_id, expires_ts });
  return findInInbox(client, hold_id);
}

export async function findInInbox(client, hold_id) {
  const { ledger, installation } = client;
  ledger.count("work", "holds acknowledged");
  const { items } = (
    await client.untilAnswered(installation.admin, (bound) =>
      bound.get(`/api/v1/inbox?q=${hold_id}`),
    )
  ).body;
  if (items.length !== 1) {
    ledger.fail(
      "stored",
      `The inbox lists the acknowledged hold ${hold_id} ${items.length} times.`,
    );
  }
  return items[0];
}

/** Each try has a reason of its own, by which its entry is known. */
export async function review(client, { id, hold_id, digest }, approvingShare, more = {}) {
  const { random, ledger, installation } = client;
  const vote = async (reviewer) => {
    const decision = random.chance(approvingShare) ? "approve" : "deny";
    let ballot;
    const send = (bound) => {
      const reason = `Simulated ${randomId()}`;
      ballot = { hold_id, email: reviewer.email, decision, reason, reply: null };
      ledger.votes.push(ballot);
      return bound.post(`/api/v1/inbox/${id}/decision`, { decision, digest, reason, ...more });
    };
    const reply = await client.untilAnswered(reviewer, send, { expected: [200, 409] });
    ballot.reply = {
      ...reply,
      body: reply.status === 200 ? { status: reply.body.status } : reply.body,
    };
    if (reply.status === 409 && reply.body.code !== "hold_closed") {
      ledger.fail(
        "answers",
        `A vote on ${hold_id} was refused with ${reply.body.code}: ${reply.body.detail}`,
      );
    }
  };
  await Promise.all(
    random
      .shuffled(installation.reviewers)
      .slice(random.pick([0, 1]))
      .map(vote),
  );
}
