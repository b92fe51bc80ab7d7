// Allowed decisions with 50 signed-in pages open, and with none, in turns on one server.
import { Caller } from "../tests/support/callers";
import { drive, openConnection, percentile, round } from "./support/load";
import { openPage } from "./support/page";
import { SCREENS } from "./support/screens";
import { ADMIN, signIn, startServer } from "./support/server";
import { addGate, decideRequest, requireOk } from "./support/work";

const CONNECTIONS = 32;
const PENDING_HOLDS = 10;
/** Under the budget of 200 objects, so that every decision is allowed. */
const DECISIONS_A_SESSION = 100;
/** Node is still compiling for about this long. The turn is left out. */
const WARM_UP_SECONDS = 5;

export async function measurePages({ postgres, rounds, seconds }) {
  const server = await startServer({
    HOLDPOINT_GATE_RATE_LIMIT: "1000000",
    DATABASE_URL: await postgres.createDatabase("pages"),
  });
  const admin = await signIn(server);
  const people = {
    admin,
    reviewer: await join(server, admin, "reviewer"),
    developer: await join(server, admin, "developer"),
  };
  const gate = await addGate(admin, server.url);
  const token = gate.secrets.gate_token;
  const holdId = await openHolds(server, admin, token);
  let made = 0;
  let requests = {};

  async function rateOf(duration) {
    let decisions = 0;
    const took = await drive(server.url, {
      connections: CONNECTIONS,
      seconds: duration,
      next: (position) =>
        decideRequest(token, `s${position}-${Math.floor(made++ / DECISIONS_A_SESSION)}`),
      onReply(reply) {
        requireOk(reply);
        if (!reply.text.includes('"decision":"allow"')) {
          throw new Error(`A decision was not allowed: ${reply.text}`);
        }
        decisions += 1;
      },
    });
    return decisions / took;
  }

  /** Loading the pages is no part of the turn. */
  async function rateWithPages(duration) {
    let isLoaded = false;
    const onRequest = (route) => {
      if (isLoaded) requests[route] = (requests[route] ?? 0) + 1;
    };
    const loaded = await Promise.all(
      SCREENS.flatMap(({ role, reads, tabs }) =>
        Array.from({ length: tabs }, () =>
          openPage({ person: people[role], reads, holdId, onRequest }),
        ),
      ),
    );
    const open = loaded.map((start) => start());
    isLoaded = true;
    const rate = await rateOf(duration);
    await Promise.all(open.map((close) => close()));
    return rate;
  }

  await rateWithPages(WARM_UP_SECONDS);
  requests = {};
  const turns = [];
  for (let turn = 0; turn < rounds; turn += 1) {
    turns.push({ none: await rateOf(seconds), pages: await rateWithPages(seconds) });
  }
  await server.stop();
  const ratios = turns.map(({ none, pages }) => round(pages / none, 2));
  const median = (side) =>
    round(
      percentile(
        turns.map((turn) => turn[side]),
        0.5,
      ),
      0,
    );
  return {
    ratio: percentile(ratios, 0.5),
    ratios,
    per_second: median("pages"),
    without_pages_per_second: median("none"),
    page_requests: requests,
  };
}

async function join(server, admin, role) {
  const member = { email: `${role}@example.test`, password: ADMIN.password };
  const { token } = (await admin.post("/api/v1/invitations", { email: member.email, role })).body;
  const body = { token, password: member.password };
  requireOk(await new Caller(server.publicUrl).post("/api/v1/invitations/accept", body));
  return signIn(server, member);
}

/** Returns the id of the hold that an inbox opens by itself. */
async function openHolds(server, admin, token) {
  const connection = await openConnection(server.url);
  for (let count = 0; count < PENDING_HOLDS; count += 1) {
    requireOk(await connection.send(decideRequest(token, `held-${count}`, { isRisky: true })));
  }
  connection.close();
  return (await admin.get("/api/v1/inbox?status=pending")).body.items[0].id;
}
