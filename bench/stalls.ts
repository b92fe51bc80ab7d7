// How long a small decision waits while the server works on large holds.
import { readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { envelopeHash } from "../lib/core/protocol/envelope";
import { holdRecord, inSeconds } from "../tests/support/callers";
import { peakMemory } from "./exports";
import { drive, percentile, randomId, round } from "./support/load";
import { signIn, startServer } from "./support/server";
import { addGate, decideRequest, requireIntact, requireOk } from "./support/work";

const PAUSE_MS = 20;

function linesOf(bytes, lineAt) {
  let text = "";
  for (let line = 0; text.length < bytes; line += 1) text += `${lineAt(line)}\n`;
  return text;
}

function source(bytes, rate) {
  return linesOf(bytes, (line) => `export const price${line} = withTax(items[${line}], ${rate});`);
}

/** Arguments that are slow to price, to search for secrets, and to show. */
const KINDS = [
  (bytes) => ({
    command: linesOf(
      bytes,
      (line) => `rm -rf /srv/exports/${line} && API_TOKEN=${randomId()} sync`,
    ),
  }),
  (bytes) => ({ command: `rm -rf /srv/shop; cat > prices.js <<'END'\n${source(bytes, 20)}END` }),
  (bytes) => ({
    file_path: "/srv/shop/prices.js",
    old_string: source(bytes / 2, 20),
    new_string: source(bytes / 2, 21),
  }),
];

function largeEnvelope(position, bytes) {
  const { body } = decideRequest("", randomId(), { isRisky: true });
  return { ...JSON.parse(body), params: KINDS[position % KINDS.length](bytes) };
}

async function ok(asking) {
  const reply = await asking;
  requireOk(reply);
  return reply.body;
}

async function exportAll(admin) {
  const period = { from: inSeconds(-3600), to: inSeconds(60) };
  const { id } = await ok(admin.post("/api/v1/attestations", period));
  for (;;) {
    await pause(100);
    const { status, error } = await ok(admin.get(`/api/v1/attestations/${id}`));
    if (status === "ready") return id;
    if (status === "failed") throw new Error(error);
  }
}

/** With no `postgres`, it runs on the embedded database. */
export async function measureStalls(postgres, isQuick) {
  const server = await startServer(
    postgres ? { DATABASE_URL: await postgres.createDatabase("stalls") } : {},
  );
  const admin = await signIn(server);
  const small = await addGate(admin, server.url, "Small calls");
  const large = await addGate(admin, server.url, "Large calls");

  /** Runs each piece of work in turn, while another gate keeps asking. */
  async function during(works) {
    const latencies = [];
    let isWorking = true;
    const asking = drive(server.url, {
      connections: 1,
      seconds: 600,
      next: () => isWorking && decideRequest(small.secrets.gate_token, randomId()),
      onReply(reply, _request, ms) {
        requireOk(reply);
        latencies.push(ms);
        return pause(PAUSE_MS);
      },
    });
    for (const work of works) await work();
    isWorking = false;
    const seconds = round(await asking);
    return { slowest_ms: round(percentile(latencies, 1), 0), seconds };
  }

  // Bodies are made beforehand, since this process also times the small decisions.
  const deciding = (count, bytes) =>
    Array.from({ length: count }, (_, position) => {
      const body = JSON.stringify(largeEnvelope(position, bytes));
      return () => ok(large.request("POST", "/v1/decide", { body }));
    });
  const pushing = KINDS.map((_, position) => {
    const envelope = largeEnvelope(position, 1_000_000);
    const record = holdRecord({ envelope, envelope_hash: envelopeHash(envelope) });
    return () => ok(large.holds(record));
  });

  // The first decisions compile their code and their queries.
  await during([...deciding(KINDS.length, 100), () => pause(1000)]);
  const results = { quiet: await during([() => pause(2000)]) };
  results.sent_to_decide = await during(deciding(KINDS.length, 1_000_000));
  results.pushed = await during(pushing);
  const { items } = await ok(admin.get(`/api/v1/inbox?limit=${2 * KINDS.length}`));
  results.viewed = await during(
    items.map((hold) => () => ok(admin.get(`/api/v1/inbox/${hold.id}`))),
  );
  if (!isQuick) for (const send of deciding(40 - items.length, 900_000)) await send();
  let exported;
  results.exported = await during([
    async () => {
      exported = await exportAll(admin);
    },
  ]);
  results.report_viewed = await during([
    () => ok(admin.get(`/api/v1/attestations/${exported}/report`)),
  ]);
  results.checked = await during([() => requireIntact(admin)]);
  results.server_mb = peakMemory(server);
  if (!postgres) {
    const { pid } = server.child;
    const database = Number(readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8"));
    results.database_mb = peakMemory({ child: { pid: database } });
  }
  await server.stop();
  return results;
}
