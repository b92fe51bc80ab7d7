import { z } from "zod";
import { basedOnField } from "./based-on";
import { email, httpUrl, label, opaqueId, textUpTo, typedText } from "./fields";
import { limits } from "./limits";
import { pageQuery } from "./lists";
import { newInvitation } from "./people-api";

const channelTypes = ["smtp", "slack", "webhook", "push"] as const;
const mailSecurities = ["starttls", "tls", "none"] as const;
const deliveryStatuses = ["waiting", "sent", "failed", "skipped"] as const;

const text = z.string();
const name = typedText(limits.nameCharacters).trim();
const unknownType = { error: `must be one of ${channelTypes.join(", ")}` };

const options = {
  name: name.optional(),
  include_command: z.boolean().optional(),
  daily_checkpoint: z.boolean().optional(),
};
const slack = z.strictObject({
  type: z.literal("slack"),
  url: httpUrl,
  catch_all: z.boolean().optional(),
  ...options,
});
const webhook = slack.extend({ type: z.literal("webhook") });
const smtp = z.strictObject({
  type: z.literal("smtp"),
  host: text
    .trim()
    .refine((host) => z.hostname().safeParse(host).success || z.ipv6().safeParse(host).success, {
      error: "must be a host name or an IP address, with no scheme or port",
    }),
  port: z.int().min(1).max(65_535).optional(),
  security: z.enum(mailSecurities).optional(),
  from: email,
  /** Null takes the login away. */
  username: label.min(1).nullable().optional(),
  password: label.min(1).optional(),
  /** Trusted in place of the public authorities, for a server with a private certificate. */
  certificate: textUpTo(16_384)
    .includes("-----BEGIN CERTIFICATE-----", { error: "must be in PEM form" })
    .refine((pem) => !pem.includes("PRIVATE KEY"), { error: "must not include a private key" })
    .nullable()
    .optional(),
  ...options,
});
const push = z.strictObject({ type: z.literal("push"), ...options });

export const newChannelBody = z.discriminatedUnion(
  "type",
  [webhook, slack, smtp, push],
  unknownType,
);

/** Whatever is left out stays as it is. */
export const channelChangeBody = z.discriminatedUnion(
  "type",
  [
    webhook.partial({ url: true }).extend({ new_secret: z.boolean().optional(), ...basedOnField }),
    slack.partial({ url: true }).extend(basedOnField),
    smtp.partial({ host: true, from: true }).extend(basedOnField),
    push.extend(basedOnField),
  ],
  unknownType,
);

/** `secret` is a webhook's, when it is new. It is shown only this once. */
export const savedChannel = z.object({ id: text, secret: text.nullable() });

export const deliveryItem = z.object({
  id: text,
  channel: z.object({ id: text, name: text }),
  recipient: text.nullable(),
  kind: z.enum(["opened", "reminded", "closed", "checkpoint", "invitation", "test"]),
  hold_count: z.int(),
  first_hold: text.nullable(),
  status: z.enum(deliveryStatuses),
  attempts: z.int(),
  error: text.nullable(),
  created_at: text,
  tried_at: text.nullable(),
  next_attempt_at: text.nullable(),
});
export const deliveryQuery = z.object({
  channel: opaqueId.optional(),
  status: z.enum(deliveryStatuses).optional(),
  ...pageQuery,
});

export const channelItem = z.object({
  id: text,
  type: z.enum(channelTypes),
  name: text,
  destination: text,
  catch_all: z.boolean(),
  include_command: z.boolean(),
  daily_checkpoint: z.boolean(),
  /** It has no user name, since some services use a token as one. */
  smtp: z
    .object({
      host: text,
      port: z.int(),
      security: z.enum(mailSecurities),
      from: text,
      has_login: z.boolean(),
      certificate: text.nullable(),
    })
    .nullable(),
  last_delivery: deliveryItem.nullable(),
  disabled_at: text
    .nullable()
    .describe(
      "When a webhook answered 410 Gone. It is sent nothing until an admin saves or tests it.",
    ),
  created_at: text,
});

export const testResult = z.object({ delivered: z.boolean(), error: text.nullable() });

const base64Url = (bytes: number): z.ZodString =>
  text.regex(new RegExp(`^[\\w-]{${Math.ceil((bytes * 4) / 3)}}={0,2}$`), {
    error: `must be ${bytes} bytes in base64url`,
  });

/** A browser's `PushSubscription.toJSON()`, with a name. */
export const newDeviceBody = z.object({
  endpoint: textUpTo(4096).refine(
    (endpoint) => /^https?:$/.test(URL.parse(endpoint)?.protocol ?? ""),
    { error: "must be a URL" },
  ),
  keys: z.object({ p256dh: base64Url(65), auth: base64Url(16) }),
  name: name.default("A browser"),
});
export const deviceItem = z.object({ id: text, name: text, fingerprint: text, created_at: text });
export const pushKey = z.object({ public_key: text });

/** With no mail server, nothing is mailed and there is no error. */
export const mailedInvitation = newInvitation.extend({
  mailed: z.boolean(),
  mail_error: text.nullable(),
});

export type ChannelType = (typeof channelTypes)[number];
export type MailSecurity = (typeof mailSecurities)[number];
export type ChannelBody = z.infer<typeof channelChangeBody>;
export type SavedChannel = z.infer<typeof savedChannel>;
export type ChannelItem = z.infer<typeof channelItem>;
export type DeliveryItem = z.infer<typeof deliveryItem>;
export type DeliveryQuery = z.infer<typeof deliveryQuery>;
export type TestResult = z.infer<typeof testResult>;
export type NewDeviceBody = z.infer<typeof newDeviceBody>;
export type DeviceItem = z.infer<typeof deviceItem>;
export type PushKey = z.infer<typeof pushKey>;
export type MailedInvitation = z.infer<typeof mailedInvitation>;
