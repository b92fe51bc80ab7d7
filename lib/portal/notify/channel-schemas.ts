// The parts of the API that depend on which types of channel there are.
import { z } from "zod";
import { basedOnField } from "@/lib/core/protocol/based-on";
import type { ChannelTypeItem } from "@/lib/core/protocol/channel-types-api";
import {
  type ChannelBody,
  type ChannelItem,
  channelOptions,
  commonChannelItem,
} from "@/lib/core/protocol/channels-api";
import type { ChannelAdapter } from "./adapter";
import { adapters, knownTypes } from "./registry";

export const newChannelBody = bodyByType((adapter) => adapter.fields);

/** Whatever is left out stays as it is. */
export const channelChangeBody = bodyByType(({ fields, changeFields }) => ({
  ...z.object(fields).partial().shape,
  ...changeFields,
  ...basedOnField,
}));

const shownSettings = adapters.flatMap(({ type, shown }) =>
  shown
    ? [[type, shown.schema.nullable().describe(`Null unless the type is ${type}.`)] as const]
    : [],
);

export const channelItem: z.ZodType<ChannelItem> = commonChannelItem.extend({
  type: z.enum(knownTypes).describe("The type of channel."),
  ...Object.fromEntries(shownSettings),
}) as z.ZodType<ChannelItem>;

export function listChannelTypes(): ChannelTypeItem[] {
  return adapters.map(({ type, audience, words, form }) => ({ type, audience, words, form }));
}

function bodyByType(
  ownFields: (adapter: ChannelAdapter) => z.ZodRawShape,
): z.ZodType<ChannelBody, ChannelBody> {
  const variants = adapters.map((adapter) => {
    return z.strictObject({
      type: z.literal(adapter.type),
      ...ownFields(adapter),
      ...optionsOf(adapter).shape,
    });
  });
  type Variant = (typeof variants)[number];
  return z.discriminatedUnion("type", variants as [Variant, ...Variant[]], {
    error: `must be one of ${knownTypes.join(", ")}`,
  });
}

function optionsOf({ audience }: ChannelAdapter): z.ZodObject {
  // A stream gets every entry, and a checkpoint whenever it has caught up.
  if (audience === "log") return channelOptions.omit({ catch_all: true, daily_checkpoint: true });
  // An approval rule names teams for what goes to members, so there is no catch-all among those.
  return audience === "members" ? channelOptions.omit({ catch_all: true }) : channelOptions;
}
