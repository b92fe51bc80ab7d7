import { z } from "zod";
import type { BasedOn } from "./based-on";
import { audience } from "./channel-types-api";
import { opaqueId, textUpTo, typedText } from "./fields";
import { limits } from "./limits";
import { pageQuery } from "./lists";
import { newInvitation } from "./people-api";

const deliveryStatuses = ["waiting", "sent", "failed", "skipped"] as const;

const text = z.string();
const name = typedText(limits.nameCharacters).trim();

/** What a body may set for a channel of any type. The portal's adapters add their own fields. */
export const channelOptions = z.object({
  name: name.optional(),
  catch_all: z.boolean().optional(),
  include_command: z.boolean().optional(),
  daily_checkpoint: z.boolean().optional(),
});

/** `secret` is one that the portal has just made, such as a webhook's. It is shown only this once. */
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

/** The portal adds each type's own settings, under that type's name. */
export const commonChannelItem = z.object({
  id: text,
  type: text,
  audience,
  name: text,
  destination: text,
  catch_all: z.boolean(),
  include_command: z.boolean(),
  daily_checkpoint: z.boolean(),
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

export interface ChannelBody extends z.infer<typeof channelOptions> {
  type: string;
  based_on?: BasedOn;
  [ownField: string]: unknown;
}
export type SavedChannel = z.infer<typeof savedChannel>;
export type ChannelItem = z.infer<typeof commonChannelItem> & { [type: string]: unknown };
export type DeliveryItem = z.infer<typeof deliveryItem>;
export type DeliveryQuery = z.infer<typeof deliveryQuery>;
export type TestResult = z.infer<typeof testResult>;
export type NewDeviceBody = z.infer<typeof newDeviceBody>;
export type DeviceItem = z.infer<typeof deviceItem>;
export type PushKey = z.infer<typeof pushKey>;
export type MailedInvitation = z.infer<typeof mailedInvitation>;
