// The product and the floor take turns under the same load, so that the machine's mood cancels out.
import { drive, percentile, round } from "./support/load";
import { runNode, signIn, startServer } from "./support/server";
import { addGate, decideRequest, evidenceRequest, requireIntact, requireOk } from "./support/work";

/** Under the budget of 200 objects, so that every decision sums a session's past and is allowed. */
const DECISIONS_A_SESSION = 100;

/** Node is still compiling for about this long. The turn is left out. */
const WARM_UP_SECONDS = 5;

export async function measureWrites({ postgres, name, isEmbedded, rounds, seconds }) {
  const floor = runNode(["bench/floor.mjs"], {
    DATABASE_URL: await postgres.createDatabase(`${name}_floor`),
  });
  const [, floorUrl] = await floor.says(/(http\S+) /);
  const server = await startServer({
    HOLDPOINT_GATE_RATE_LIMIT: "1000000",
    ...(!isEmbedded && { DATABASE_URL: await postgres.createDatabase(name) }),
  });
  const admin = await signIn(server);
  const gate = await addGate(admin, server.url);
  const acknowledged = [];
  const made = Array(32).fill(0);
  const works = {
    evidence_1: { connections: 32, next: () => evidenceRequest(gate, 1) },
    evidence_100: { connections: 8, next: () => evidenceRequest(gate, 100) },
    decide: {
      connections: 32,
      floor: "evidence_1",
      next: (position) =>
        decideRequest(
          gate.secrets.gate_token,
          `s${position}-${Math.floor(made[position]++ / DECISIONS_A_SESSION)}`,
        ),
    },
  };

  async function rateOf(url, work, duration) {
    const latencies = [];
    let records = 0;
    const onReply = (reply, { ids }, ms) => {
      requireOk(reply);
      if (!ids && !reply.text.includes('"decision":"allow"')) {
        throw new Error(`A decision was not allowed: ${reply.text}`);
      }
      const stored = ids ?? [JSON.parse(reply.text).decision_id];
      if (url === server.url) acknowledged.push(...stored);
      records += stored.length;
      latencies.push(ms);
    };
    const took = await drive(url, { ...work, seconds: duration, onReply });
    return { rate: records / took, p95: percentile(latencies, 0.95) };
  }

  const results = {};
  for (const [key, work] of Object.entries(works)) {
    const turns = [];
    for (const duration of [WARM_UP_SECONDS, ...Array(rounds).fill(seconds)]) {
      turns.push({
        floor: await rateOf(floorUrl, works[work.floor ?? key], duration),
        product: await rateOf(server.url, work, duration),
      });
    }
    const median = (read) => percentile(turns.slice(1).map(read), 0.5);
    const ratios = turns.slice(1).map((turn) => round(turn.product.rate / turn.floor.rate, 2));
    results[key] = {
      ratio: percentile(ratios, 0.5),
      ratios,
      per_second: round(
        median((turn) => turn.product.rate),
        0,
      ),
      floor_per_second: round(
        median((turn) => turn.floor.rate),
        0,
      ),
      p95_ms: round(median((turn) => turn.product.p95)),
    };
  }
  await floor.stop();
  const entries = await requireIntact(admin);
  await requireStored(admin, acknowledged, entries);
  await server.stop();
  return { ...results, checked: { acknowledged: acknowledged.length, entries } };
}

/** From the log's own lines, as the API gives them. */
async function requireStored(admin, acknowledged, entries) {
  const missing = new Set(acknowledged);
  for (let before = entries; before > 0; before -= 1000) {
    for (const { line } of (await admin.get(`/api/v1/log/entries?limit=1000&cursor=${before}`)).body
      .items) {
      const id = /"decision_id":"(\w+)"/.exec(line)?.[1];
      if (id && !missing.delete(id)) {
        throw new Error(`The log has the decision ${id} twice, or without its being acknowledged.`);
      }
    }
  }
  if (missing.size > 0) throw new Error(`${missing.size} acknowledged records are not in the log.`);
}
