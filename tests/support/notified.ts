import { expect, onTestFinished } from "vitest";
import { said } from "./callers";
import { startMailbox } from "./mailbox";
import { ALLOW_PRIVATE, startReceiver } from "./receiver";

export const SHORT_TIMES = {
  followMs: 10,
  sendMs: 10,
  gatherMs: 10,
  outcomeQuietMs: 10,
  retryUnitMs: 50,
};

/** Options for a portal that may call a receiver, and does not dawdle before it sends. */
export const NOTIFYING = { settings: ALLOW_PRIVATE, notifyTimes: SHORT_TIMES };

/** A channel that lasts for one test. */
export async function addChannel(t, body) {
  const reply = await t.admin.post("/api/v1/channels", body);
  expect(said(reply)).toBe("201");
  const path = `/api/v1/channels/${reply.body.id}`;
  onTestFinished(() => t.admin.post(`${path}/remove`).catch(() => {}));
  return {
    ...reply.body,
    change: (fields) => t.admin.post(path, { type: body.type, ...fields }),
    remove: () => t.admin.post(`${path}/remove`),
    test: async () => (await t.admin.post(`${path}/test`)).body,
    history: async () =>
      (await t.admin.get(`/api/v1/deliveries?channel=${reply.body.id}`)).body.items,
  };
}

export async function addHook(t, fields = {}, answer) {
  const receiver = await startReceiver(answer);
  onTestFinished(receiver.close);
  return {
    ...receiver,
    ...(await addChannel(t, { type: "webhook", url: receiver.url, ...fields })),
  };
}

export async function addMail(t, fields = {}, options) {
  const mailbox = await startMailbox(options);
  onTestFinished(mailbox.close);
  return { ...mailbox, ...(await addChannel(t, { ...mailbox.channel, ...fields })) };
}

/**
 * Waits until every channel has followed the log's holds and nothing is left to send, so that
 * silence means something.
 */
export async function settled({ portal: { db } }) {
  const last = await db.logEntry.findFirst({
    where: {
      type: {
        in: ["hold.opened", "hold.reminded", "hold.decided", "hold.expired", "hold.withdrawn"],
      },
    },
    orderBy: { index: "desc" },
  });
  await expect
    .poll(() => db.channel.count({ where: { cursor: { lte: last?.index ?? 0 } } }))
    .toBe(0);
  await expect.poll(() => db.delivery.count({ where: { status: "waiting" } })).toBe(0);
}
