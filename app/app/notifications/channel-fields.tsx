import type { ReactNode } from "react";
import { CopyBlock } from "@/components/ui/copy-block";
import { CheckField, TextField } from "@/components/ui/field";
import type { ChannelTypeItem } from "@/lib/core/protocol/channel-types-api";
import type { ChannelItem } from "@/lib/core/protocol/channels-api";
import { limits } from "@/lib/core/protocol/limits";
import { OwnFields } from "./own-fields";

const USUAL_CHECKPOINT = "A copy outside the portal shows if the log is ever rewritten.";

/** A type's own fields, and those of every channel. With `channel` they show its settings. */
export function ChannelFields({
  type: { audience, words, form },
  channel,
}: {
  type: ChannelTypeItem;
  channel?: ChannelItem;
}): ReactNode {
  const isStream = audience === "log";
  return (
    <>
      {form.setup && (
        <details open={!channel}>
          <summary className="min-h-6 font-medium">{form.setup.label}</summary>
          <p className="mb-1.5 text-[13px] text-muted">{form.setup.words}</p>
          <CopyBlock label={form.setup.label} isFine>
            {form.setup.text}
          </CopyBlock>
        </details>
      )}
      <OwnFields rows={form.rows} channel={channel} />
      <TextField
        label={channel ? "Name" : "Name (optional)"}
        name="name"
        defaultValue={channel?.name}
        required={Boolean(channel)}
        placeholder={words.name_example}
        maxLength={limits.nameCharacters}
        autoComplete="off"
      />
      <div className="grid gap-2.5">
        {audience !== "members" && !isStream && (
          <CheckField
            label="Send holds whose rules name no channel"
            hint="Otherwise it gets only the holds of rules that name it."
            name="catch_all"
            defaultChecked={channel?.catch_all ?? true}
          />
        )}
        <CheckField
          label={isStream ? "Include commands, reasons and comments" : "Include the command"}
          hint="Likely secrets are masked. What has been sent cannot be erased."
          name="include_command"
          defaultChecked={channel?.include_command}
        />
        {!isStream && (
          <CheckField
            label="Send a signed checkpoint daily"
            hint={words.checkpoint ?? USUAL_CHECKPOINT}
            name="daily_checkpoint"
            defaultChecked={channel?.daily_checkpoint}
          />
        )}
        {channel &&
          form.change_options?.map((option) => <CheckField key={option.name} {...option} />)}
      </div>
    </>
  );
}
