// The installation's Slack app and its stream of the log.
import { expect, vi } from "vitest";
import { holdRecord, succeeded, withCommand } from "../callers";
import { buttonsOf, connected, link, SLACK_APP, wordsOf } from "../slack";

export const SLACK_USER = "U0ADMIN";
/** Soon enough for a test, and seldom enough to leave the embedded database free. */
export const notifyTimes = { followMs: 100, gatherMs: 10 };

/** `expect.poll` works only in a test, and the installation is made before those. */
const waitUntil = (find) => vi.waitUntil(find, { timeout: 60_000 });

/** Adds the app, links the admin, and has them deny a hold there. Returns the channel. */
export async function decideInSlack(t, slack) {
  const channel = await succeeded(t.admin.post("/api/v1/channels", SLACK_APP));
  await connected(t, channel);
  await succeeded(link(slack, t.admin, "U0MISTAKE"));
  await succeeded(t.admin.post("/api/v1/me/chat/unlink"));
  await succeeded(link(slack, t.admin, SLACK_USER));
  const hold = await t.openHold(await t.addGate(), holdRecord(withCommand("rm -r /srv/payroll")));
  const deny = buttonsOf(await messageAbout(slack, hold)).at(-1);
  const { view } = await slack.submit(SLACK_USER, await slack.press(SLACK_USER, deny), "No");
  expect(wordsOf(view)).toContain("Denied.");
  return channel;
}

export function messageAbout(slack, hold) {
  return waitUntil(() => slack.messages.find((message) => wordsOf(message).includes(hold.id)));
}

/** The body that adds a stream to `receiver`, or sends a stored one there. */
export const streamTo = ({ url }) => ({
  type: "otlp",
  url,
  headers: "Authorization: Bearer a-test-only-token",
});

export async function channelItem({ admin }, id) {
  return (await succeeded(admin.get("/api/v1/channels"))).items.find((item) => item.id === id);
}

export function caughtUp(t, id) {
  return waitUntil(async () => (await channelItem(t, id)).stream.lag_entries === 0);
}
