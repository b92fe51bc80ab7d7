import { z } from "zod";
import type { BasedOn } from "./based-on";
import { audience } from "./channel-types-api";
import { opaqueId, textUpTo, typedText } from "./fields";
import { limits } from "./limits";
import { pageQuery } from "./lists";
import { newInvitation } from "./people-api";
import { streamProgress } from "./stream-api";

const deliveryStatuses = ["waiting", "sent", "failed", "skipped"] as const;

const text = z.string();
const name = typedText(limits.nameCharacters).trim();

/** What a body may set for a channel of any type. The portal's adapters add their own fields. */
export const channelOptions = z.object({
  name: name.optional(),
  catch_all: z
    .boolean()
    .optional()
    .describe("Whether it is told of holds that no approval rule sends elsewhere. At first it is."),
  include_command: z
    .boolean()
    .optional()
    .describe("Whether messages show the start of the command, masked. At first they do not."),
  daily_checkpoint: z
    .boolean()
    .optional()
    .describe("Whether it gets the log's signed checkpoint each day."),
});

export const savedChannel = z.object({
  id: text,
  secret: text
    .nullable()
    .describe(
      "A secret that the portal has just made, such as a webhook's. It is shown only here.",
    ),
});

export const deliveryItem = z.object({
  id: text,
  channel: z.object({ id: text, name: text }).describe("The channel that it goes through."),
  recipient: text.nullable().describe("Whom it is for, on a channel that tells each person."),
  kind: z
    .enum(["opened", "reminded", "closed", "checkpoint", "invitation", "test", "alert"])
    .describe("What the message is about. The first three are about holds."),
  hold_count: z.int().describe("How many holds it covers."),
  first_hold: text.nullable().describe("The id of the first of them."),
  status: z.enum(deliveryStatuses).describe("`waiting` covers both sending and retrying."),
  attempts: z.int().describe("How often it has been tried."),
  error: text.nullable().describe("Why it was not sent."),
  created_at: text,
  tried_at: text.nullable().describe("When it was last tried."),
  next_attempt_at: text.nullable().describe("When it will be tried next."),
});
export const deliveryQuery = z.object({
  channel: opaqueId.optional().describe("Only those of the channel with this id."),
  status: z.enum(deliveryStatuses).optional().describe("Only those with this status."),
  ...pageQuery,
});

const channelConnection = z.object({
  connected: z.boolean().describe("Whether any of the portal's servers is connected."),
  to: text.nullable().describe("The name of the other end, such as a workspace, once it is known."),
  error: text.nullable().describe("Why the last try at connecting failed."),
});

/** The portal adds each type's own settings, under that type's name. */
export const commonChannelItem = z.object({
  id: text,
  type: text,
  audience,
  name: text,
  destination: text.describe("Where it sends, such as a host. It never includes a secret."),
  catch_all: z
    .boolean()
    .describe("Whether it is told of holds that no approval rule sends elsewhere."),
  include_command: z.boolean().describe("Whether messages show the start of the command, masked."),
  daily_checkpoint: z.boolean().describe("Whether it gets the log's signed checkpoint each day."),
  connection: channelConnection.nullable().describe("Null unless its type keeps one open."),
  stream: streamProgress.nullable().describe("Null unless it streams the log."),
  last_delivery: deliveryItem.nullable().describe("Its latest notification that was tried."),
  disabled_at: text
    .nullable()
    .describe(
      "When a webhook answered 410 Gone. It is sent nothing until an admin saves or tests it.",
    ),
  created_at: text,
});

export const testResult = z.object({
  delivered: z.boolean().describe("Whether the other end took the message."),
  error: text.nullable().describe("Why it did not."),
});

const base64Url = (bytes: number): z.ZodString =>
  text.regex(new RegExp(`^[\\w-]{${Math.ceil((bytes * 4) / 3)}}={0,2}$`), {
    error: `must be ${bytes} bytes in base64url`,
  });

/** A browser's `PushSubscription.toJSON()`, with a name. */
const subscription = z.object({
  endpoint: textUpTo(4096)
    .refine((endpoint) => /^https?:$/.test(URL.parse(endpoint)?.protocol ?? ""), {
      error: "must be a URL",
    })
    .describe("The subscription's address at its push service."),
  keys: z
    .object({
      p256dh: base64Url(65).describe("Its public key, in base64url."),
      auth: base64Url(16).describe("Its authentication secret, in base64url."),
    })
    .describe("The subscription's keys."),
});
export const newDeviceBody = subscription.extend({ name: name.default("A browser") });
export const deviceRenewalBody = z.object({
  old: subscription.describe("The subscription that the browser has given up."),
  new: subscription.describe("The one that takes its place."),
});
export const deviceItem = z.object({
  id: text,
  name: text,
  fingerprint: text.describe("The SHA-256 of its `endpoint`, in hex."),
  created_at: text,
});
export const pushKey = z.object({
  public_key: text.describe("The `applicationServerKey` to subscribe with."),
});

export const mailedInvitation = newInvitation.extend({
  mailed: z.boolean().describe("Whether the link was mailed."),
  mail_error: text
    .nullable()
    .describe("Why it could not be mailed. With no mail server this is null too."),
});

export interface ChannelBody extends z.infer<typeof channelOptions> {
  type: string;
  based_on?: BasedOn;
  [ownField: string]: unknown;
}
export type ChannelConnection = z.infer<typeof channelConnection>;
export type SavedChannel = z.infer<typeof savedChannel>;
export type ChannelItem = z.infer<typeof commonChannelItem> & { [type: string]: unknown };
export type DeliveryItem = z.infer<typeof deliveryItem>;
export type DeliveryQuery = z.infer<typeof deliveryQuery>;
export type TestResult = z.infer<typeof testResult>;
export type DeviceRenewalBody = z.infer<typeof deviceRenewalBody>;
export type NewDeviceBody = z.infer<typeof newDeviceBody>;
export type DeviceItem = z.infer<typeof deviceItem>;
export type PushKey = z.infer<typeof pushKey>;
export type MailedInvitation = z.infer<typeof mailedInvitation>;
