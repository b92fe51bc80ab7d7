// A grant with few uses, which many calls race for while a reviewer may be revoking it.
import { BROAD, envelope } from "../../tests/support/envelopes";
import { randomId } from "../support/load";
import { decide } from "./gate-work";
import { findAcknowledged, review } from "./hold-work";
import { reportResult } from "./result-work";

export const GRANT_USES = 3;

export async function raceForGrant(client) {
  const { random, ledger, installation } = client;
  const gate = random.pick(installation.gates);
  const session = randomId();
  const call = (fields) => envelope({ ...BROAD, session, params: { item: randomId() }, ...fields });
  const record = { session, replies: [], isGiven: false, revokedAt: Infinity };
  const ask = async (fields) => {
    const reply = await decide(client, gate, call({ meta: { nonce: randomId() }, ...fields }));
    record.replies.push({ ...reply, isOutside: fields !== undefined });
    return reply.body;
  };
  const asAdmin = (send) => client.untilAnswered(installation.admin, send);

  const first = await ask();
  const hold = first.hold_id && (await findAcknowledged(client, gate, first));
  if (!hold) return;
  ledger.grants.push(record);
  await review(client, hold, 1, { grant: { minutes: 15, uses: GRANT_USES } });
  const listed = await asAdmin((bound) =>
    bound.get(`/api/v1/grants?status=all&session=${session}`),
  );
  const [grant] = listed.body.items;
  if (!grant) return;
  const revoke = async () => {
    const reply = await asAdmin((bound) => bound.post(`/api/v1/grants/${grant.id}/revoke`));
    record.revokedAt = reply.answeredAt;
  };
  // They take turns, since a short soak has too few grants for chance to bring both kinds.
  const isRevoked = ledger.grants.filter(({ isGiven }) => isGiven).length % 2 === 1;
  record.isGiven = true;
  await ask({ count: 2 });
  const racing = Array.from({ length: isRevoked ? 2 : GRANT_USES + 1 }, () => ask());
  await Promise.all([...racing, isRevoked && revoke()]);
  await ask();
  const use = record.replies.find(({ body }) => body.decision === "allow");
  if (use) await reportResult(client, gate, { decision_id: use.body.decision_id });
}
