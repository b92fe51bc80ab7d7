// Web Push (RFC 8030), encrypted for the device (RFC 8291) and signed by the portal (RFC 8292).
// public/service-worker.js shows it.
import { createECDH } from "node:crypto";
import { generateRequestDetails, getVapidHeaders, type PushSubscription } from "web-push";
import { shortenMiddle } from "@/lib/core/wording/segments";
import { deriveSecret } from "@/lib/portal/config/keys";
import type { Platform, Reader } from "@/lib/portal/db/platform";
import { decryptSecret } from "@/lib/portal/db/stored-secrets";
import type { Device } from "@/prisma/generated/client";
import { type Attempt, defineChannel, type Recipient } from "../adapter";
import {
  CHECKPOINT_WORDS,
  deadlineWords,
  described,
  headline,
  type Message,
  originWords,
  standingWords,
  TEST_WORDS,
} from "../message";
import { isAccepted, isRejected, post, refusedBy } from "../post";
import { Undelivered } from "../undelivered";

interface DeviceRecipient extends Recipient {
  device: Device;
}

export const push = defineChannel({
  type: "push",
  audience: "members",
  words: {
    name: "Web Push",
    one: "a Web Push channel",
    icon: "phone",
    purpose: "Rings members’ devices.",
    checkpoint: "It goes to admins’ devices, where it must be opened and saved.",
    tested: "A test was sent to your devices.",
    removal:
      "Every member’s devices are forgotten, " +
      "and none can be added until an admin adds Web Push again.",
  },
  fields: {},
  form: { rows: [] },
  // Each device has a subscription of its own, so the channel needs nothing.
  accessFrom: () => ({}),
  destinationOf: () => "members' devices",
  recipients,
  mostAtOnce: 64,
  send,
  async onRemove({ db, orgId }) {
    await db.device.deleteMany({ where: { orgId } });
  },
});

const DAY_SECONDS = 86_400;
/** A push service need take only 3,993 bytes of text, and a character can be four. */
const LONGEST_BODY = 600;
const TOKEN_REUSE_MS = 6 * 3_600_000;

const tokens = { period: 0, byService: new Map<string, string>() };

/** The keys are derived, so that there is nothing to set up and every server has the same pair. */
export function vapidKeys({ keys, orgId }: Platform): { publicKey: string; privateKey: string } {
  const secret = Buffer.from(deriveSecret(keys, "web push", orgId));
  const pair = createECDH("prime256v1");
  pair.setPrivateKey(secret);
  return { publicKey: pair.getPublicKey("base64url"), privateKey: secret.toString("base64url") };
}

async function recipients({ db, orgId }: Reader, id?: string): Promise<DeviceRecipient[]> {
  const devices = await db.device.findMany({ where: { orgId, id } });
  const members = await db.member.findMany({
    where: { orgId, id: { in: devices.map(({ memberId }) => memberId) }, removedAt: null },
  });
  return members.flatMap((member) =>
    devices
      .filter(({ memberId }) => memberId === member.id)
      .map((device) => ({
        id: device.id,
        name: `${member.email} (${device.name})`,
        member,
        device,
      })),
  );
}

async function send({
  platform,
  recipient: { device },
  message,
  signal,
}: Attempt<object, DeviceRecipient>): Promise<void> {
  const subscription = JSON.parse(
    decryptSecret(platform, device.id, device.encryptedSubscription),
  ) as PushSubscription;
  const { headers, body } = generateRequestDetails(
    subscription,
    JSON.stringify({ ...notificationOf(message), tag: message.id }),
    {
      headers: { Authorization: authorizationFor(platform, new URL(subscription.endpoint).origin) },
      TTL: secondsOfUse(message),
      urgency: message.kind === "checkpoint" || message.kind === "closed" ? "normal" : "high",
    },
  );
  const answer = await post(platform, subscription.endpoint, headers, body, signal);
  if (isAccepted(answer)) return;
  if (answer.status !== 404 && answer.status !== 410) {
    throw refusedBy("The push service", answer, isRejected(answer));
  }
  const { id, encryptedSubscription } = device;
  const { count } = await platform.db.device.deleteMany({ where: { id, encryptedSubscription } });
  // The device was renewed during the attempt, so the next goes to its new address.
  if (count === 0) throw refusedBy("The push service", answer, false);
  throw new Undelivered("The subscription has ended, so the device was removed.", {
    isFinal: true,
  });
}

/** Apple asks for a new token at most once an hour. Each is good for twelve. */
function authorizationFor(platform: Platform, service: string): string {
  const period = Math.floor(Date.now() / TOKEN_REUSE_MS);
  if (tokens.period !== period) {
    tokens.period = period;
    tokens.byService.clear();
  }
  const { publicKey, privateKey } = vapidKeys(platform);
  const key = `${publicKey} ${service}`;
  // Apple refuses a contact at localhost, and the standard allows none over plain http.
  const subject = /^https:\/\/(?!localhost(:|$))/.test(platform.url)
    ? platform.url
    : "mailto:holdpoint@example.com";
  const token =
    tokens.byService.get(key) ??
    getVapidHeaders(service, subject, publicKey, privateKey, "aes128gcm").Authorization;
  tokens.byService.set(key, token);
  return token;
}

function notificationOf(message: Message): { title: string; body: string; path: string } {
  if (message.kind === "test") {
    return { title: TEST_WORDS.title, body: TEST_WORDS.text, path: "/app/holds" };
  }
  if (message.kind === "alert") {
    return { title: message.title, body: message.text, path: message.link.path };
  }
  if (message.kind === "checkpoint") {
    return {
      title: CHECKPOINT_WORDS.title,
      body: "Open it to save a copy.",
      path: `/app/notifications#${new URLSearchParams({ checkpoint: message.checkpoint })}`,
    };
  }
  const holds = described(message);
  const [first] = holds;
  if (message.kind === "closed") {
    const body = holds
      .slice(0, 3)
      .map((hold) => `${holds.length > 1 ? `${hold.action.sentence}: ` : ""}${standingWords(hold)}`)
      .join("\n");
    const path = `/app/holds?hold=${first?.id}`;
    return { title: headline(message), body: shortenMiddle(body, LONGEST_BODY), path };
  }
  const lines =
    first && holds.length === 1
      ? [first.action.stakes, first.action.command, originWords(first.action)]
      : holds.slice(0, 3).map(({ action }) => action.sentence);
  const body = shortenMiddle(
    [first && deadlineWords(first), ...lines].filter(Boolean).join("\n"),
    LONGEST_BODY,
  );
  return { title: headline(message), body, path: `/app/holds?hold=${first?.id}` };
}

/** A phone that comes back online should not ring for holds that have expired. */
function secondsOfUse(message: Message): number {
  const last =
    "holds" in message && message.kind !== "closed" ? message.holds.at(-1)?.expires_at : null;
  return last
    ? Math.max(0, Math.min(DAY_SECONDS, Math.floor((Date.parse(last) - Date.now()) / 1000)))
    : DAY_SECONDS;
}
