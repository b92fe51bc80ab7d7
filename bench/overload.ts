// One gate floods the server with the largest batches, while a quiet one goes on deciding.
import { setTimeout as pause } from "node:timers/promises";
import { peakMemory } from "./exports";
import { drive, percentile, randomId, round } from "./support/load";
import { signIn, startServer } from "./support/server";
import { addGate, decideRequest, evidenceRequest, requireIntact, requireOk } from "./support/work";

const SECONDS = 15;
const NOISY_CONNECTIONS = 200;

export async function measureOverload(postgres) {
  const server = await startServer({ DATABASE_URL: await postgres.createDatabase("overload") });
  const admin = await signIn(server);
  const noisy = await addGate(admin, server.url, "Noisy");
  const quiet = await addGate(admin, server.url, "Quiet");
  const byStatus = {};
  const quietTimes = [];
  // A refused batch is sent again as it was, which also keeps the generator from being the
  // bottleneck.
  const unsent = Array.from({ length: NOISY_CONNECTIONS }, () => evidenceRequest(noisy, 1000));
  const onNoisyReply = async ({ status }, request, ms) => {
    byStatus[status] ??= [];
    byStatus[status].push(ms);
    if (status === 200) unsent[unsent.indexOf(request)] = evidenceRequest(noisy, 1000);
    else await pause(1000);
  };
  await Promise.all([
    drive(server.url, {
      connections: NOISY_CONNECTIONS,
      seconds: SECONDS,
      next: (position) => unsent[position],
      onReply: onNoisyReply,
    }),
    drive(server.url, {
      connections: 1,
      seconds: SECONDS,
      next: () => decideRequest(quiet.secrets.gate_token, randomId()),
      onReply: (reply, _request, ms) => {
        requireOk(reply);
        quietTimes.push(ms);
        return pause(50);
      },
    }),
  ]);
  const spread = (times) => ({
    count: times.length,
    p50_ms: round(percentile(times, 0.5)),
    p95_ms: round(percentile(times, 0.95)),
    slowest_ms: round(percentile(times, 1)),
  });
  const results = {
    noisy: Object.fromEntries(
      Object.entries(byStatus).map(([status, times]) => [status, spread(times)]),
    ),
    quiet: spread(quietTimes),
    server_mb: peakMemory(server),
  };
  await requireIntact(admin);
  await server.stop();
  return results;
}
