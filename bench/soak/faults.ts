// Each fault returns how often it struck. Two that name different parts may overlap.
import { setTimeout as pause } from "node:timers/promises";
import { WAKE_CHANNEL } from "@/lib/portal/db/relay-wakeups";
import { query } from "../support/postgres";
import { patiently } from "./waiting";

/**
 * A prepared statement's text is sent only once, so the one that appends entries is known by a
 * parameter, which follows its length.
 */
const APPENDS = `\0${String.fromCharCode(WAKE_CHANNEL.length)}${WAKE_CHANNEL}`;
const CUTS = 6;
/** Longer than the servers take to notice a change of conditions. */
const NOTICE_MS = 100;

export const FAULTS = [
  {
    name: "a server killed",
    part: "servers",
    strike: ({ installation, random }) => kill(installation, [random.pick(installation.servers)]),
  },
  {
    name: "both servers killed",
    part: "servers",
    strike: ({ installation }) => kill(installation, installation.servers),
  },
  {
    name: "Postgres restarted",
    part: "postgres",
    strike: (client) => restartPostgres(client, "fast"),
  },
  {
    name: "Postgres crashed",
    part: "postgres",
    strike: (client) => restartPostgres(client, "immediate"),
  },
  {
    name: "database connections reset",
    part: "wire",
    strike: ({ installation }) => installation.wire.cutAll(),
  },
  {
    name: "a transaction cut half way",
    part: "wire",
    strike: ({ installation, random }) =>
      cut(
        [installation.wire],
        CUTS,
        (chunk) =>
          /INSERT|UPDATE/.test(chunk) && random.chance(0.5) && random.pick(["before", "after"]),
      ),
  },
  {
    name: "a COMMIT lost",
    part: "wire",
    strike: ({ installation }) => cut([installation.wire], CUTS, atCommit("before")),
  },
  {
    name: "a COMMIT's answer lost",
    part: "wire",
    strike: ({ installation }) => cut([installation.wire], CUTS, atCommit("after")),
  },
  {
    name: "the log's lock orphaned",
    part: "wire",
    strike: ({ installation }) => cut([installation.wire], 1, atCommit("linger")),
  },
  {
    name: "clients' connections reset",
    part: "fronts",
    strike: ({ installation }) =>
      installation.servers.reduce((count, { front }) => count + front.cutAll(), 0),
  },
  {
    name: "an answer to a client lost",
    part: "fronts",
    strike: ({ installation }) =>
      cut(
        installation.servers.map(({ front }) => front),
        5 * CUTS,
        (chunk) => chunk.includes("POST /") && "after",
      ),
  },
  {
    name: "the database's clock set back",
    part: "clocks",
    strike: (client) => setBack(client, { database: client.random.pick([5, 120, 3600]) }),
  },
  {
    name: "the servers' clock set back",
    part: "clocks",
    strike: (client) => setBack(client, { servers: client.random.between(5, 290) }),
  },
  {
    name: "the servers' clock set back an hour",
    part: "clocks",
    strike: (client) => setBack(client, { servers: 3600 }),
  },
  {
    name: "every clock set back",
    part: "clocks",
    strike: (client) => setBackAll(client, client.random.pick([5, 120, 3600])),
  },
  {
    name: "a write refused by Postgres's disk",
    part: "disks",
    strike: (client) => fillDatabaseDisk(client, [{ writes: 0.2 }, { writes: 1 }]),
  },
  {
    name: "a COMMIT refused by Postgres's disk",
    part: "disks",
    strike: (client) => fillDatabaseDisk(client, [{ commits: 0.5 }]),
  },
  { name: "a write refused by a server's disk", part: "disks", strike: fillServerDisks },
];

/** It strikes while entries are on their way to Postgres, if any are. */
async function kill({ wire }, servers) {
  await Promise.race([wire.sees(APPENDS), pause(1000)]);
  await Promise.all(servers.map((server) => server.killAndRestart()));
  return 1;
}

async function restartPostgres({ installation: { postgres }, random }, mode) {
  await postgres.stop(mode);
  await pause(random.between(0, 800));
  await postgres.start();
  return 1;
}

async function cut(proxies, times, where) {
  let left = times;
  const onRequest = (chunk, link) => {
    const how = left > 0 && where(chunk, link);
    if (how) left -= 1;
    return how;
  };
  for (const proxy of proxies) proxy.onRequest = onRequest;
  await patiently("Finding connections to cut", () => left === 0, 20).finally(() => {
    for (const proxy of proxies) proxy.onRequest = null;
  });
  return times;
}

/** Only a transaction that appended entries counts. */
function atCommit(how) {
  const appending = new WeakSet();
  return (chunk, link) => {
    if (chunk.includes(APPENDS)) appending.add(link);
    return (
      /(COMMIT|ROLLBACK)\0/.test(chunk) &&
      appending.delete(link) &&
      chunk.includes("COMMIT\0") &&
      how
    );
  };
}

/**
 * It lasts until the installation shows the wrong time, so that a simulation that has stopped
 * working cannot pass.
 */
async function setBack(client, clocks) {
  const { installation, random } = client;
  await installation.conditions.setClocks(clocks);
  try {
    await pause(random.between(1000, 2000));
    if (clocks.servers) {
      await patiently("Seeing a server's clock behind", () =>
        isServerBehind(client, clocks.servers),
      );
    }
    if (clocks.database) {
      await patiently("Seeing the log's time stand still", () => isLogBehind(installation));
    }
  } finally {
    await installation.conditions.setClocks({});
  }
  return 1;
}

async function setBackAll(client, seconds) {
  const span = { from: Date.now(), to: Infinity };
  client.ledger.blindSpans.push(span);
  return setBack(client, { servers: seconds, database: seconds }).finally(() => {
    span.to = Date.now() + NOTICE_MS;
  });
}

/**
 * A refused signature names the server's time. This one request is wrong on purpose, so it is not
 * judged.
 */
async function isServerBehind({ installation: { gates } }, seconds) {
  const { body } = await gates[0].push("/api/v1/evidence", [], { timestamp: 1 });
  return Date.now() / 1000 - Number(/\((\d+)\)/.exec(body.detail)?.[1]) > seconds - 1;
}

/**
 * While the database's clock is behind the log, each entry is a microsecond after the last, from
 * one commit to the next too.
 */
async function isLogBehind({ databaseUrl }) {
  const lastTime = async () =>
    (
      await query(
        databaseUrl,
        "SELECT line::json->>'time' AS time FROM log_entry ORDER BY index DESC LIMIT 1",
      )
    )[0].time;
  const before = await lastTime();
  await pause(100);
  const time = await lastTime();
  return time !== before && Date.parse(time) - Date.parse(before) < 5;
}

async function fillDatabaseDisk({ installation: { conditions, wire }, random }, stages) {
  let refused = 0;
  wire.onReply = (chunk) => {
    refused += Number(chunk.includes("C53100\0"));
  };
  try {
    for (const stage of stages) {
      const before = refused;
      await conditions.setDisks(stage);
      await pause(random.between(400, 1000));
      await patiently("Seeing Postgres refuse a write", () => refused > before);
    }
  } finally {
    await conditions.setDisks({});
    wire.onReply = null;
  }
  return refused;
}

async function fillServerDisks({ installation: { conditions, servers }, random }) {
  const refused = () => servers.reduce((count, server) => count + server.refusedWrites, 0);
  const before = refused();
  await conditions.setDisks({ servers: true });
  await pause(random.between(400, 1000));
  await patiently("Seeing a server fail to write", () => refused() > before).finally(() =>
    conditions.setDisks({}),
  );
  return refused() - before;
}
