// From a person's sending an approval until the agent that waits for it has its answer, while 1,000
// agents of one gate wait.
import { connectAgent } from "../tests/support/envelopes";
import { bearer, drive, openConnection, percentile, randomId, round } from "./support/load";
import { signIn, startServer } from "./support/server";
import { addGate, decideRequest, requireOk } from "./support/work";

const WAITING = 1000;
const APPROVALS = 300;
const WAIT_SECONDS = 25;

export async function measureWaiting(postgres) {
  const key = () => randomId() + randomId();
  const shared = {
    DATABASE_URL: await postgres.createDatabase("waiting"),
    HOLDPOINT_LOG_KEY: key(),
    HOLDPOINT_ENCRYPTION_KEY: key(),
  };
  const first = await startServer(shared);
  const second = await startServer(shared);
  const results = {
    one_server: await approveAmongWaiting(first, first),
    two_servers: await approveAmongWaiting(first, second),
  };
  await Promise.all([first.stop(), second.stop()]);
  const embedded = await startServer({});
  results.embedded = await approveAmongWaiting(embedded, embedded);
  await embedded.stop();
  return results;
}

async function approveAmongWaiting(people, agents) {
  const admin = await signIn(people);
  const gate = await addGate(admin, agents.url);
  const token = (await connectAgent(gate, admin)).headers.Authorization.slice("Bearer ".length);
  const waiters = [];
  let left = WAITING + APPROVALS;
  let isOver = false;
  const holdIds = [];
  const onReply = (reply) => {
    requireOk(reply);
    holdIds.push(JSON.parse(reply.text).hold_id);
  };
  await drive(agents.url, {
    connections: 8,
    seconds: 300,
    next: () => left-- > 0 && decideRequest(token, randomId(), { isRisky: true }),
    onReply,
  });

  // First waits of every length, so that the polls are spread in time as real ones are.
  async function wait(holdId, position) {
    const connection = await openConnection(agents.url);
    requireOk(await connection.send({ path: `/v1/holds/${holdId}`, headers: bearer(token) }));
    const poll = async () => {
      for (let seconds = 5 + ((position * 7) % WAIT_SECONDS); ; seconds = WAIT_SECONDS) {
        const reply = await connection.send({
          path: `/v1/holds/${holdId}?wait=${seconds}`,
          headers: bearer(token),
        });
        if (isOver) return;
        requireOk(reply);
        if (JSON.parse(reply.text).status === "approved") return performance.now();
      }
    };
    waiters.push({ holdId, connection, answered: poll() });
  }
  for (const [position, holdId] of holdIds.entries()) await wait(holdId, position);

  const times = [];
  for (const { holdId, answered } of waiters.slice(0, APPROVALS)) {
    const [hold] = (await admin.get(`/api/v1/inbox?status=pending&q=${holdId}`)).body.items;
    const began = performance.now();
    requireOk(
      await admin.post(`/api/v1/inbox/${hold.id}/decision`, {
        decision: "approve",
        reason: "Simulated",
        digest: hold.digest,
      }),
    );
    times.push((await answered) - began);
  }
  isOver = true;
  for (const { connection } of waiters) connection.close();
  await admin.post(`/api/v1/gates/${gate.id}/revoke`);
  return { p50_ms: round(percentile(times, 0.5)), p95_ms: round(percentile(times, 0.95)) };
}
