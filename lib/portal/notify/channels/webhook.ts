// Standard Webhooks 1.0: a body of `type`, `timestamp` and `data`, signed together with its id and
// the time of the attempt.
import { Webhook } from "standardwebhooks";
import { z } from "zod";
import { randomBytes, toBase64 } from "@/lib/core/base/bytes";
import { httpUrl } from "@/lib/core/protocol/fields";
import { now } from "@/lib/portal/db/clock";
import type { Platform } from "@/lib/portal/db/platform";
import type { Channel } from "@/prisma/generated/client";
import { type Attempt, defineChannel, required } from "../adapter";
import type { Message } from "../message";
import { isAccepted, post, refusedBy } from "../post";
import { Undelivered } from "../undelivered";

interface WebhookAccess {
  url: string;
  secret: string;
}

export const webhook = defineChannel({
  type: "webhook",
  audience: "program",
  words: {
    name: "Webhook",
    one: "a webhook",
    icon: "webhook",
    purpose: "Sends signed JSON about holds and their outcomes.",
    address: "{destination}",
    tested: "The endpoint accepted a test.",
    disabled: {
      cause: "it answered 410 Gone",
      remedy:
        "To turn it on again, an admin fixes the endpoint and sends a test, or edits its URL.",
    },
    issued_secret: {
      title: "Signing secret",
      note:
        "Give it to a Standard Webhooks library at the endpoint, " +
        "which then checks that each request came from this portal.",
    },
  },
  fields: { url: httpUrl.describe("Where to send each event. It is never shown again.") },
  changeFields: { new_secret: z.boolean().optional().describe("Replaces the signing secret.") },
  form: {
    rows: [
      {
        fields: [
          {
            name: "url",
            label: "URL",
            control: "url",
            secret: true,
            placeholder: "https://",
            hint: "Requests are signed as Standard Webhooks. You get the secret next.",
          },
        ],
      },
    ],
    change_options: [
      {
        name: "new_secret",
        label: "Replace the signing secret",
        hint: "The old one stops being used at once.",
      },
    ],
  },
  accessFrom: (body, before: WebhookAccess | null) => ({
    url: required("url", body.url ?? before?.url),
    secret: before && !body.new_secret ? before.secret : `whsec_${toBase64(randomBytes(32))}`,
  }),
  destinationOf: ({ url }) => new URL(url).host,
  issuedSecretOf: ({ secret }) => secret,
  send,
});

async function send({
  platform,
  channel,
  access: { url, secret },
  message,
  signal,
}: Attempt<WebhookAccess>): Promise<void> {
  const { type, data } = eventOf(message);
  const body = JSON.stringify({ type, timestamp: message.time, data });
  const date = new Date();
  const headers = {
    "Content-Type": "application/json",
    "webhook-id": message.id,
    "webhook-timestamp": Math.floor(date.getTime() / 1000),
    "webhook-signature": new Webhook(secret).sign(message.id, date, body),
  };
  const answer = await post(platform, url, headers, body, signal);
  if (isAccepted(answer)) return;
  if (answer.status !== 410 || !(await disable(platform, channel))) {
    throw refusedBy("The endpoint", answer, false);
  }
  throw new Undelivered(
    "The endpoint answered 410 Gone, so this channel is disabled until an admin saves or tests it.",
    { isFinal: true },
  );
}

/**
 * False if the channel was saved during the attempt, since the answer may be from its former
 * address.
 */
async function disable({ db }: Platform, { id, encryptedAccess }: Channel): Promise<boolean> {
  const { count } = await db.channel.updateMany({
    where: { id, encryptedAccess },
    data: { disabledAt: now() },
  });
  return count > 0;
}

function eventOf(message: Message): { type: string; data: object } {
  if (message.kind === "test") return { type: "channel.test", data: {} };
  if (message.kind === "checkpoint") {
    return { type: "log.checkpoint", data: { checkpoint: message.checkpoint } };
  }
  return { type: `hold.${message.kind}`, data: { holds: message.holds } };
}
