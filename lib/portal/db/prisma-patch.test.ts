// The real Prisma and the real pg.Pool, on connections that only record what they are sent.
import { EventEmitter } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { detectPooler } from "./pooler";
import { beginWith, newClient, newPool, transactOnWriter } from "./prisma-patch";

let sent, prepare, client;

function recordingPool(name) {
  class Client extends EventEmitter {
    _queryable = true;
    connect(done) {
      done();
    }
    end() {}
    async query(statement) {
      sent.push(`${name}: ${statement.text ?? statement}`);
      return { fields: [], rows: [], rowCount: 0 };
    }
  }
  return newPool({ Client, max: 1, onConnect: (connection) => prepare(connection) });
}

beforeEach(() => {
  sent = [];
  prepare = () => {};
  client = newClient(recordingPool("reader"), recordingPool("writer"));
});
afterEach(async () => {
  vi.useRealTimers();
  await client.$disconnect();
});

test("a write runs on the writer, and its work is given that very connection", async () => {
  await transactOnWriter(client, async (db, connection) => {
    await db.$executeRaw`through Prisma`;
    await connection.query("past Prisma");
  });
  expect(sent).toEqual([
    "writer: BEGIN",
    "writer: through Prisma",
    "writer: past Prisma",
    "writer: COMMIT",
  ]);
});

test("a write that fails is rolled back on the writer", async () => {
  const failing = transactOnWriter(client, () => Promise.reject(new Error("No.")));
  await expect(failing).rejects.toThrow("No.");
  expect(sent).toEqual(["writer: BEGIN", "writer: ROLLBACK"]);
});

test("Prisma's own time limit does not end a write", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  await transactOnWriter(client, () => vi.advanceTimersByTimeAsync(86_400_000));
  expect(sent).toEqual(["writer: BEGIN", "writer: COMMIT"]);
});

test("everything else runs on a reader, and a snapshot keeps its isolation level", async () => {
  await client.$executeRaw`alone`;
  await client.$transaction(async () => {});
  await client.$transaction(async () => {}, { isolationLevel: "RepeatableRead" });
  expect(sent).toEqual([
    "reader: alone",
    "reader: BEGIN",
    "reader: COMMIT",
    "reader: BEGIN",
    "reader: SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
    "reader: COMMIT",
  ]);
});

test("behind a pooler, a transaction and a lone statement both begin with the settings", async () => {
  prepare = async (connection) => {
    // No backend has this id, which is how a pooler shows itself.
    connection.processID = 1;
    await detectPooler(connection);
    beginWith(connection, "BEGIN; SET LOCAL");
  };
  await transactOnWriter(client, async () => {});
  await client.$executeRaw`alone`;
  expect(sent.filter((text) => !text.includes("pg_backend_pid"))).toEqual([
    "writer: BEGIN; SET LOCAL",
    "writer: COMMIT",
    "reader: BEGIN; SET LOCAL",
    "reader: alone",
    "reader: COMMIT",
  ]);
});
