import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { UseQueryResult } from "@tanstack/react-query";
import { Button } from "@/components/ui/button";
import { Prose } from "@/components/ui/marked-text";
import { Section } from "@/components/ui/page";
import { Rows } from "@/components/ui/rows";
import { Loaded } from "@/components/ui/states";
import type { ChannelItem } from "@/lib/core/protocol/channels-api";
import type { List } from "@/lib/core/protocol/lists";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import { useMay, usePortal } from "../../_data/portal-context";
import { ConfirmButton } from "../confirm-button";
import { AddChannel, ChannelForm } from "./channel-dialogs";
import { ChannelRow } from "./channel-row";
import { TestOutcome } from "./test-outcome";

const NAMED_BY_RULES =
  "Messages that are waiting are dropped. A rule that names no other channel falls back on those that take every hold.";
const ON_REMOVAL = {
  smtp: "Nobody gets mail about holds, and invitations become links to pass on yourself.",
  push: "Every member’s devices are forgotten, and none can be added until an admin adds Web Push again.",
  slack: NAMED_BY_RULES,
  webhook: NAMED_BY_RULES,
};

export function Channels({ channels }: { channels: UseQueryResult<List<ChannelItem>> }): ReactNode {
  const mayManage = useMay("manage_channels");
  const [isAdding, setAdding] = useState(false);
  const add = mayManage && (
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
      <Loaded what="the channels" read={channels}>
        {({ items }) => (
          <Rows
            whenEmpty={`No channels yet, so a hold is seen only by someone who has the inbox open. ${mayManage ? "Add" : "An admin can add"} mail, Slack or a webhook.`}
          >
            {items.map((channel) => (
              <Channel key={channel.id} channel={channel} />
            ))}
          </Rows>
        )}
      </Loaded>
      {isAdding && (
        <AddChannel
          existing={channels.data?.items.map(({ type }) => type) ?? []}
          onClose={() => setAdding(false)}
        />
      )}
    </Section>
  );
}

function Channel({ channel }: { channel: ChannelItem }): ReactNode {
  const { id, type, name, last_delivery: last } = channel;
  const { member } = usePortal();
  const mayManage = useMay("manage_channels");
  const [isEditing, setEditing] = useState(false);
  const [lastBeforeTest, setLastBeforeTest] = useState<string>();
  const test = useWrite(() => post("/api/v1/channels/{id}/test", { id }));
  // A later message says more about the channel than the test did.
  const isTestLatest =
    test.isPending || (!test.isIdle && (last?.kind === "test" || last?.id === lastBeforeTest));
  const sent = {
    smtp: `A test was sent to ${member.email}.`,
    push: "A test was sent to your devices.",
    slack: "A test was posted.",
    webhook: "The endpoint accepted a test.",
  }[type];
  function sendTest(): void {
    setLastBeforeTest(last?.id);
    if (!test.isPending) test.mutate();
  }
  return (
    <ChannelRow
      channel={channel}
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
            {ON_REMOVAL[type]}
          </ConfirmButton>
          {isEditing && (
            <ChannelForm type={type} channel={channel} onClose={() => setEditing(false)} />
          )}
        </>
      )}
    </ChannelRow>
  );
}
