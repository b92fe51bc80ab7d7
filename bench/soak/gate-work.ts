// What gates do, apart from waiting for a person.
import { setTimeout as pause } from "node:timers/promises";
import { evidenceRecord, withCommand } from "../../tests/support/callers";
import { envelope } from "../../tests/support/envelopes";
import { randomId } from "../support/load";

const WRITERS = 50;
/** The default policy's. */
export const DELETION_BUDGET = 20;

/**
 * Some gates send a batch until it is acknowledged, some to both servers at once, and some only
 * once.
 */
export async function pushEvidence(
  client,
  {
    size = client.random.pick([1, 1, 2, 5, 20, 120]),
    copies = client.random.pick([1, 1, 1, 2]),
    retries = client.random.chance(0.8),
    server,
  } = {},
) {
  const { random, ledger, installation } = client;
  const gate = random.pick(installation.gates);
  const record = (_, position) =>
    evidenceRecord({
      decision_id: randomId(),
      ...(position % 10 === 1
        ? withCommand(`ls /srv/${randomId()}`)
        : { envelope_hash: randomId() + randomId() }),
    });
  const records = Array.from({ length: size }, record);
  const batch = {
    gate: gate.id,
    records: records.map(({ decision_id, envelope_hash }) => ({ decision_id, envelope_hash })),
    replies: [],
  };
  ledger.batches.push(batch);
  const send = () =>
    client[retries ? "untilAnswered" : "once"](gate, (bound) => bound.evidence(...records), {
      server,
      mayAbandon: !server,
    });
  batch.replies = (await Promise.all(Array.from({ length: copies }, send))).flatMap(
    (reply) => reply?.body ?? [],
  );
  if (batch.replies.length === 0) return false;
  ledger.count("work", "evidence records acknowledged", size);
  if (copies === 1 && batch.replies[0].stored === 0) {
    ledger.count("work", "retries of a batch that had been stored");
  }
  return true;
}

export async function writeAllAtOnce(client) {
  const { servers } = client.installation;
  const writers = Array.from({ length: WRITERS }, (_, number) =>
    pushEvidence(client, { size: 1, copies: 1, retries: false, server: servers[number % 2] }),
  );
  if ((await Promise.all(writers)).every(Boolean)) {
    client.ledger.count("work", "bursts of fifty writers, all acknowledged");
  }
}

/** A retry keeps its nonce, so it is refused if the first try was logged after all. */
export async function decide(client, gate, sent) {
  const isFirst = !sent.approval.present;
  const reply = await client.untilAnswered(gate, (bound) => bound.post("/v1/decide", sent), {
    expected: isFirst ? [200, 400] : [200],
  });
  if (reply.status === 400 && !/nonce was already sent/.test(reply.body.detail)) {
    client.ledger.fail("answers", `/v1/decide was answered 400: ${reply.body.detail}`);
  }
  client.ledger.decisions.push({
    ...reply,
    gate: gate.id,
    session: sent.agent.session_id,
    spends: sent.approval.hold_id,
  });
  if (reply.status === 200) client.ledger.count("work", "engine decisions acknowledged");
  return reply;
}

/** One session asks, on both servers at once, for more deletions than its budget has. */
export async function overdrawBudget(client) {
  const gate = client.random.pick(client.installation.gates);
  const session = `budget-${randomId()}`;
  const ask = () =>
    decide(
      client,
      gate,
      envelope({
        verb: "delete",
        count: DELETION_BUDGET / 4,
        session,
        meta: { nonce: randomId() },
      }),
    );
  const replies = await Promise.all(Array.from({ length: 6 }, ask));
  if (replies.some(({ body }) => body.decision === "require_approval")) {
    client.ledger.count("work", "budgets used up in a race");
  }
}

/**
 * Follows a gate's feed as OpenHands does, by the greatest time that it has seen. It ends at the
 * first empty answer after `isDone`.
 */
export async function poll(client, gate, wait, isDone) {
  const rows = [];
  client.ledger.pollers.push({ gate: gate.id, rows });
  for (let since = ""; ; await pause(wait ? 50 : 400)) {
    const isLast = isDone();
    const query = new URLSearchParams({
      ...(since && { since }),
      ...(wait && !isLast && { wait }),
    });
    const { body } = await client.untilAnswered(gate, (bound) =>
      bound.get(`/api/v1/holds/resolutions?${query}`),
    );
    for (const { resolved_ts } of body) if (resolved_ts > since) since = resolved_ts;
    rows.push(...body);
    client.ledger.count("work", "outcomes seen by pollers", body.length);
    if (isLast && body.length === 0) return;
  }
}

export async function witness(client) {
  const reply = await client.once(client.installation.admin, (bound) =>
    bound.get("/api/v1/log/checkpoint"),
  );
  if (!reply) return;
  client.ledger.checkpoints.add(reply.body);
  client.ledger.count("work", "checkpoints witnessed");
}
