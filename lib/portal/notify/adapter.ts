// What a type of channel must say of itself. Each file in channels/ is one of these.
import type { z } from "zod";
import type { Audience, ChannelForm, ChannelWords } from "@/lib/core/protocol/channel-types-api";
import type { ChannelConnection } from "@/lib/core/protocol/channels-api";
import { invalidField } from "@/lib/core/protocol/check-input";
import type { Reader } from "@/lib/portal/db/platform";
import type { Portal } from "@/lib/portal/log/log";
import type { Channel, Member } from "@/prisma/generated/client";
import type { Message } from "./message";

/** One place that a channel's messages go to. */
export interface Recipient {
  id: string;
  name: string | null;
  member?: Member;
}

/** One try at sending one message to one recipient. */
export interface Attempt<Access, To extends Recipient = Recipient> {
  platform: Portal;
  channel: Channel;
  access: Access;
  recipient: To;
  message: Message;
  /** Aborts when the attempt's time is up, or the server stops. */
  signal: AbortSignal;
}

/** A checked body. Any field may be missing from one that changes a channel. */
export type Given<Fields extends z.ZodRawShape> = Partial<z.output<z.ZodObject<Fields>>>;

/**
 * `Access` is what it takes to reach the channel. It is stored as encrypted JSON, and all of it is
 * secret but what `shown` and `destinationOf` return.
 */
interface Adapter<
  Fields extends z.ZodRawShape,
  ChangeFields extends z.ZodRawShape,
  Access,
  To extends Recipient,
> {
  /** Its name in the API, the database and the log, so it can never change. */
  type: string;
  words: ChannelWords;
  /** Its own fields in the body that adds a channel. A change may leave out any of them. */
  fields: Fields;
  /** Fields that only a change has. */
  changeFields?: ChangeFields;
  form: ChannelForm<NoInfer<keyof Fields & string>, NoInfer<keyof ChangeFields & string>>;
  /** Takes from `before` what `body` leaves out, and refuses settings that cannot work together. */
  accessFrom(body: Given<Fields> & Given<ChangeFields>, before: Access | null): Access;
  /** A host or a few words. It goes into the log, so it never has a path or a password. */
  destinationOf(access: Access): string;
  /** The settings that are no secret. They are listed under the type's name, and fill the form. */
  shown?: { schema: z.ZodObject; of(access: Access): Record<string, unknown> };
  /** A secret that the portal made. The save that makes it is the only reply that has it. */
  issuedSecretOf?(access: Access): string;
  /** Throws `Undelivered` to say why it failed, and whether to try again. */
  send(attempt: Attempt<Access, To>): Promise<void>;
  /** For a type that keeps a connection open. */
  connectionOf?(reader: Reader, channel: Channel): Promise<ChannelConnection>;
  /** Runs within the commit that saves the channel, once its row is written. */
  onSave?(
    reader: Reader,
    id: string,
    body: Given<Fields> & Given<ChangeFields>,
    isNew: boolean,
  ): Promise<void>;
  /** Runs within the commit that removes the channel. */
  onRemove?(reader: Reader): Promise<void>;
}

interface ForMembers<To extends Recipient> {
  audience: "members";
  /** As they stand now, so without members who have left. With `id`, only that one. */
  recipients(reader: Reader, id?: string): Promise<To[]>;
  /** How many of them may be sent to side by side. */
  mostAtOnce: number;
}

interface ForOnePlace {
  audience: Exclude<Audience, "members">;
}

export type ChannelAdapter = Adapter<z.ZodRawShape, z.ZodRawShape, unknown, Recipient> &
  (ForMembers<Recipient> | ForOnePlace);

/** Checks an adapter's parts against each other, and then hides their types from the portal. */
export function defineChannel<
  Fields extends z.ZodRawShape,
  Access,
  ChangeFields extends z.ZodRawShape = Record<never, never>,
  To extends Recipient = Recipient,
>(
  adapter: Adapter<Fields, ChangeFields, Access, To> & (ForMembers<To> | ForOnePlace),
): ChannelAdapter {
  return adapter as ChannelAdapter;
}

export function required<Value>(field: string, value: Value | undefined): Value {
  if (value === undefined) throw invalidField([field], "is required");
  return value;
}
