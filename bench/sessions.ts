// A decision in a session that has had a busy hour, in turns with one in a new session.
import { drive, percentile, randomId, round } from "./support/load";
import { signIn, startServer } from "./support/server";
import { addGate, decideRequest, requireIntact, requireOk } from "./support/work";

const EARLIER_ACTIONS = 10_000;
const DECISIONS_A_TURN = 50;
const LONGEST_TURN_SECONDS = 120;

export async function measureSessions(postgres, isQuick) {
  const server = await startServer({
    HOLDPOINT_GATE_RATE_LIMIT: "1000000",
    DATABASE_URL: await postgres.createDatabase("sessions"),
  });
  const admin = await signIn(server);
  const gate = await addGate(admin, server.url);
  // The default budget would hold the session long before it was this busy.
  const policy = JSON.parse((await admin.get("/api/v1/policy/file")).body);
  policy.budgets.objects = 10 * EARLIER_ACTIONS;
  requireOk(await admin.post("/api/v1/policy", { policy }));

  async function medianMs(session, decisions, connections = 1) {
    const latencies = [];
    let left = decisions;
    await drive(server.url, {
      connections,
      seconds: LONGEST_TURN_SECONDS,
      next: () => left-- > 0 && decideRequest(gate.secrets.gate_token, session),
      onReply: (reply, _request, ms) => {
        if (reply.text.includes('"decision":"allow"')) latencies.push(ms);
      },
    });
    if (latencies.length < decisions) {
      throw new Error(`Only ${latencies.length} of ${decisions} decisions were allowed.`);
    }
    return percentile(latencies, 0.5);
  }

  await medianMs("busy", EARLIER_ACTIONS, 32);
  const turns = [];
  while (turns.length < (isQuick ? 5 : 15)) {
    turns.push({
      busy: await medianMs("busy", DECISIONS_A_TURN),
      fresh: await medianMs(randomId(), DECISIONS_A_TURN),
    });
  }
  await requireIntact(admin);
  await server.stop();
  const median = (read) => round(percentile(turns.map(read), 0.5), 2);
  return {
    ratio: median(({ busy, fresh }) => busy / fresh),
    busy_ms: median(({ busy }) => busy),
    new_ms: median(({ fresh }) => fresh),
  };
}
