import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { Refusal } from "@/lib/core/base/errors";
import { ExactNumber } from "@/lib/core/protocol/exact-json";
import { adapterOf } from "@/lib/portal/db/prisma-patch";
import { examineAside, examineEnvelope } from "@/lib/portal/engine/examine-envelope";
import { checkOnThread } from "@/lib/portal/log-check/check-on-thread";
import { packError, unpackError } from "@/lib/portal/workers/messages";
import { IDLE_MS } from "@/lib/portal/workers/threads";
import { ask, held } from "./support/engine";
import { risky } from "./support/envelopes";
import { askForExport, buildNext, exportItem, readBundle } from "./support/exports";
import { checkEvents } from "./support/log";
import { decide, startPortal } from "./support/portal";

const SECRET = "hunter2-is-no-password";
const command = `PGPASSWORD=${SECRET} psql; rm -rf /srv/uploads # ${"long ".repeat(8000)}`;
const large = () => risky({ params: { command } });
const GATE = { environment: null, workstation: false };

let t;
let gate;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
  gate = await t.addGate();
});
afterAll(() => t.close());
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const spyOnMessages = () => vi.spyOn(Worker.prototype, "postMessage");
const jobsOf = (spy) => spy.mock.calls.flatMap(([{ name }]) => name ?? []);

/** Ends a thread in place of sending it the first message that passes the test. */
function killAt(isLast) {
  const { postMessage } = Worker.prototype;
  const spy = spyOnMessages().mockImplementation(function (message) {
    if (!isLast(message)) return postMessage.call(this, message);
    spy.mockRestore();
    void this.terminate();
  });
}

test("a thread gives what this one would, and keeps long numbers and refusals", async () => {
  const envelope = risky({ params: { command, amount: new ExactNumber("12345678901234567890") } });
  const messages = spyOnMessages();
  const examined = await examineAside(envelope, GATE, {});
  expect(jobsOf(messages)).toEqual(["examine an envelope"]);
  expect(examined).toEqual(examineEnvelope(envelope, GATE, {}));
  expect(examined.action.envelope.params.amount).toBeInstanceOf(ExactNumber);

  const refusal = unpackError(structuredClone(packError(new Refusal("paused", "No.", 3))));
  expect(refusal).toBeInstanceOf(Refusal);
  expect(refusal).toMatchObject({ code: "paused", message: "No.", retryAfterSeconds: 3 });
});

test("only a large hold uses a thread, and it does not wait behind long jobs", async () => {
  const messages = spyOnMessages();
  const small = await held(t, gate);
  await t.admin.get(`/api/v1/inbox/${small.id}`);
  expect(jobsOf(messages)).toEqual([]);

  const stalled = [checkOnThread(t.portal), checkOnThread(t.portal)];
  for (const check of stalled) await check.next();
  const hold = await held(t, gate, large());
  const { body } = await t.admin.get(`/api/v1/inbox/${hold.id}`);
  for (const check of stalled) await check.return();
  expect(jobsOf(messages)).toEqual(
    expect.arrayContaining(["examine an envelope", "describe a hold"]),
  );
  expect(JSON.stringify(body)).toContain("/srv/uploads");
  expect(JSON.stringify(body)).not.toContain(SECRET);
  await decide(t.admin, hold, "approve");
  expect((await ask(gate, hold.again)).decision).toBe("allow");
});

test("a thread that dies fails its one job closed, and gives back its transaction", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  killAt(({ name }) => name === "examine an envelope");
  expect(await gate.post("/v1/decide", large())).toMatchObject({
    status: 500,
    body: { decision: "deny", detail: expect.stringMatching(/worker thread.*ended early/) },
  });

  const asked = await askForExport(t);
  const db = t.portal.db;
  const begin = vi.spyOn(adapterOf(db), "startTransaction");
  killAt(() => begin.mock.settledResults.some(({ type }) => type === "fulfilled"));
  await buildNext(t);
  expect((await exportItem(t, asked)).status).toBe("building");
  const open = await db.$queryRaw`SELECT pid FROM pg_stat_activity
    WHERE datname = current_database() AND state = 'idle in transaction' AND pid <> pg_backend_pid()`;
  expect(open).toEqual([]);
  await db.attestation.updateMany({ data: { leaseUntil: 0n } });
  await buildNext(t);
  await readBundle(t, asked);
  expect((await checkEvents(t.admin)).at(-1).status).toBe("intact");
  expect(logged).toHaveBeenCalledTimes(2);
  expect(JSON.stringify(logged.mock.calls)).not.toContain(SECRET);
});

test("an idle thread ends", async () => {
  const messages = spyOnMessages();
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  await examineAside(large(), GATE, {});
  const [worker] = messages.mock.contexts;
  vi.advanceTimersByTime(IDLE_MS);
  await once(worker, "exit");
  expect(worker.threadId).toBe(-1);
});
