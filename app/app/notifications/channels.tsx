import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { UseQueryResult } from "@tanstack/react-query";
import { Button } from "@/components/ui/button";
import { Prose } from "@/components/ui/marked-text";
import { Section } from "@/components/ui/page";
import { Rows } from "@/components/ui/rows";
import { Loaded } from "@/components/ui/states";
import type { ChannelTypeItem } from "@/lib/core/protocol/channel-types-api";
import type { ChannelItem } from "@/lib/core/protocol/channels-api";
import type { List } from "@/lib/core/protocol/lists";
import { post } from "../../_data/api";
import { useRead, useWrite } from "../../_data/hooks";
import { useMay, usePortal } from "../../_data/portal-context";
import { ConfirmButton } from "../confirm-button";
import { AddChannel, ChannelForm } from "./channel-dialogs";
import { ChannelRow } from "./channel-row";
import { filled } from "./channel-type";
import { TestOutcome } from "./test-outcome";

const USUAL_REMOVAL =
  "Messages that are waiting are dropped. " +
  "A rule that names no other channel falls back on those that take every hold.";

export function Channels({ channels }: { channels: UseQueryResult<List<ChannelItem>> }): ReactNode {
  const mayManage = useMay("manage_channels");
  const types = useRead("/api/v1/channel-types");
  const [isAdding, setAdding] = useState(false);
  const add = mayManage && types.data && (
    <Button look="primary" onClick={() => setAdding(true)}>
      <Plus aria-hidden /> Add a channel
    </Button>
  );
  return (
    <Section
      title="Channels"
      lead="A hold goes to the teams and channels of its approval rules, or else to every admin and reviewer."
      action={add}
    >
      <Loaded what="the channels" read={types}>
        {({ items: known }) => (
          <>
            <Loaded what="the channels" read={channels}>
              {({ items }) => <ChannelList channels={items} types={known} />}
            </Loaded>
            {isAdding && (
              <AddChannel
                types={known}
                existing={channels.data?.items ?? []}
                onClose={() => setAdding(false)}
              />
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function ChannelList({
  channels,
  types,
}: {
  channels: ChannelItem[];
  types: ChannelTypeItem[];
}): ReactNode {
  const mayManage = useMay("manage_channels");
  const whenEmpty =
    "No channels yet, so a hold is seen only by someone who has the inbox open. " +
    `${mayManage ? "Add" : "An admin can add"} mail, Slack or a webhook.`;
  return (
    <Rows whenEmpty={whenEmpty}>
      {channels.map((channel) => {
        const type = types.find((known) => known.type === channel.type);
        return type && <Channel key={channel.id} channel={channel} type={type} />;
      })}
    </Rows>
  );
}

function Channel({ channel, type }: { channel: ChannelItem; type: ChannelTypeItem }): ReactNode {
  const { id, name, last_delivery: last } = channel;
  const { member } = usePortal();
  const mayManage = useMay("manage_channels");
  const [isEditing, setEditing] = useState(false);
  const [lastBeforeTest, setLastBeforeTest] = useState<string>();
  const test = useWrite(() => post("/api/v1/channels/{id}/test", { id }));
  // A later message says more about the channel than the test did.
  const isTestLatest =
    test.isPending || (!test.isIdle && (last?.kind === "test" || last?.id === lastBeforeTest));
  const sent = filled(type.words.tested, { email: member.email });
  function sendTest(): void {
    setLastBeforeTest(last?.id);
    if (!test.isPending) test.mutate();
  }
  return (
    <ChannelRow
      channel={channel}
      words={type.words}
      result={isTestLatest ? <TestOutcome test={test} sent={sent} /> : null}
    >
      {mayManage && (
        <>
          <Button onClick={sendTest} aria-busy={test.isPending}>
            Send a test
          </Button>
          <Button onClick={() => setEditing(true)}>Edit</Button>
          <ConfirmButton
            label="Remove"
            title={
              <>
                Remove <Prose>{name}</Prose>?
              </>
            }
            confirm="Remove channel"
            onConfirm={() => post("/api/v1/channels/{id}/remove", { id })}
          >
            {type.words.removal ?? USUAL_REMOVAL}
          </ConfirmButton>
          {isEditing && (
            <ChannelForm type={type} channel={channel} onClose={() => setEditing(false)} />
          )}
        </>
      )}
    </ChannelRow>
  );
}
