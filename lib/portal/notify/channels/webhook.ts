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
  /** Replaced secrets, newest first. Each still signs until its time, in milliseconds. */
  former?: { secret: string; until: number }[];
}

const OVERLAP_MS = 24 * 3_600_000;
/** More than one, since a secret whose reply was lost is replaced before the endpoint has it. */
const MOST_FORMER = 5;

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
  changeFields: {
    new_secret: z
      .boolean()
      .optional()
      .describe("Replaces the signing secret. The old one also signs for 24 hours more."),
  },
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
        hint: "Requests are signed with the old one too for 24 hours, while you change over.",
      },
    ],
  },
  accessFrom: (body, before: WebhookAccess | null) => ({
    url: required("url", body.url ?? before?.url),
    ...secretsAfter(before, body.new_secret),
  }),
  destinationOf: ({ url }) => new URL(url).host,
  issuedSecretOf: ({ secret }) => secret,
  send,
});

function secretsAfter(
  before: WebhookAccess | null,
  isReplaced = false,
): Omit<WebhookAccess, "url"> {
  const secret = `whsec_${toBase64(randomBytes(32))}`;
  if (!before) return { secret };
  const former = stillSigning(before);
  if (!isReplaced) return { secret: before.secret, former };
  const replaced = { secret: before.secret, until: Date.now() + OVERLAP_MS };
  return { secret, former: [replaced, ...former].slice(0, MOST_FORMER) };
}

function stillSigning({ former = [] }: WebhookAccess): NonNullable<WebhookAccess["former"]> {
  return former.filter(({ until }) => until > Date.now());
}

async function send({
  platform,
  channel,
  access,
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
    "webhook-signature": [access, ...stillSigning(access)]
      .map(({ secret }) => new Webhook(secret).sign(message.id, date, body))
      .join(" "),
  };
  const answer = await post(platform, access.url, headers, body, signal);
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
  if (message.kind === "alert") return { type: message.event, data: message.data };
  if (message.kind === "checkpoint") {
    return { type: "log.checkpoint", data: { checkpoint: message.checkpoint } };
  }
  return { type: `hold.${message.kind}`, data: { holds: message.holds } };
}
