import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Dialog, FormDialog } from "@/components/ui/dialog";
import { Prose } from "@/components/ui/marked-text";
import { ShownOnce } from "@/components/ui/shown-once";
import type { ChannelItem, ChannelType } from "@/lib/core/protocol/channels-api";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import type { BodyOf } from "../../_data/route-types";
import { useAsOpened } from "../../_data/use-as-opened";
import { channelBodyOf, ChannelFields } from "./channel-fields";
import { CHANNEL_WORDS } from "./channel-words";

const TITLES = {
  smtp: "Add a mail server",
  slack: "Add a Slack channel",
  webhook: "Add a webhook",
  push: "Add Web Push",
};

export function AddChannel({
  existing,
  onClose,
}: {
  existing: ChannelType[];
  onClose(): void;
}): ReactNode {
  const [chosen, choose] = useState<ChannelType | null>(null);
  if (chosen) return <ChannelForm type={chosen} onClose={onClose} />;
  return (
    <Dialog title="Add a channel" onClose={onClose}>
      <div className="grid gap-1.5">
        {(["smtp", "slack", "webhook", "push"] as const).map((type) => {
          const { name, icon: Icon, note } = CHANNEL_WORDS[type];
          const isTaken = (type === "smtp" || type === "push") && existing.includes(type);
          return (
            <button
              key={type}
              type="button"
              disabled={isTaken}
              onClick={() => choose(type)}
              className="flex items-center gap-3 rounded-md border px-3 py-2.5 text-left enabled:hover:bg-sunken disabled:opacity-60"
            >
              <Icon aria-hidden className="size-5 shrink-0 text-muted" />
              <span className="flex-1">
                <span className="block font-medium">{name}</span>
                <span className="text-[13px] text-muted">
                  {isTaken ? "There is one already." : note}
                </span>
              </span>
              {!isTaken && <ChevronRight aria-hidden className="size-4 shrink-0 text-muted" />}
            </button>
          );
        })}
      </div>
    </Dialog>
  );
}

export function ChannelForm({
  type,
  channel: current,
  onClose,
}: {
  type: ChannelType;
  channel?: ChannelItem;
  onClose(): void;
}): ReactNode {
  const channel = useAsOpened(current);
  const save = useWrite((values: Record<string, string>) => {
    const body = channelBodyOf(type, values) as BodyOf<"/api/v1/channels">;
    if (!channel) return post("/api/v1/channels", { body });
    return post("/api/v1/channels/{id}", { id: channel.id, body: { ...body, based_on: channel } });
  });
  if (save.data?.secret) {
    return (
      <ShownOnce title="Signing secret" secret={save.data.secret} onClose={onClose}>
        Give it to a Standard Webhooks library at the endpoint, which then checks that each request
        came from this portal.
      </ShownOnce>
    );
  }
  return (
    <FormDialog
      title={
        channel ? (
          <>
            Edit <Prose>{channel.name}</Prose>
          </>
        ) : (
          TITLES[type]
        )
      }
      submit={channel ? "Save" : "Add channel"}
      state={save}
      onSubmit={(values) => save.mutate(values, { onSuccess: ({ secret }) => secret ?? onClose() })}
      onClose={onClose}
    >
      <ChannelFields type={type} channel={channel} />
    </FormDialog>
  );
}
