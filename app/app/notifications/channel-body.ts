import type { ChannelTypeItem, FormField } from "@/lib/core/protocol/channel-types-api";
import type { ChannelBody } from "@/lib/core/protocol/channels-api";

/** What the API takes, from what the form holds. A hidden field or an empty box has no value. */
export function channelBodyOf(
  { type, audience, form }: ChannelTypeItem,
  values: Record<string, string>,
): ChannelBody {
  const body: ChannelBody = {
    type,
    name: values.name?.trim() || undefined,
    catch_all: audience === "members" || audience === "log" ? undefined : "catch_all" in values,
    include_command: "include_command" in values,
    daily_checkpoint: audience === "log" ? undefined : "daily_checkpoint" in values,
  };
  for (const field of form.rows.flatMap((row) => row.fields)) {
    body[field.name] = valueOf(field, values[field.name]);
  }
  for (const { name } of form.change_options ?? []) {
    if (name in values) body[name] = true;
  }
  return body;
}

/** Undefined keeps what is stored, and null removes it. */
function valueOf({ control, secret, nullable }: FormField, typed: string | undefined): unknown {
  const nothing = nullable ? null : undefined;
  if (typed === undefined) return nothing;
  const text = control === "password" ? typed : typed.trim();
  if (text === "") return secret ? undefined : nothing;
  return control === "number" ? Number(text) : text;
}
