import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Prose } from "@/components/ui/marked-text";
import { Row } from "@/components/ui/rows";
import { Ago } from "@/components/ui/time";
import type { ChannelWords } from "@/lib/core/protocol/channel-types-api";
import type { ChannelConnection, ChannelItem } from "@/lib/core/protocol/channels-api";
import { filled, ICONS, settingsOf } from "./channel-type";
import { StreamStatus } from "./stream-status";

export function ChannelRow({
  channel,
  words,
  result,
  children,
}: {
  channel: ChannelItem;
  words: ChannelWords;
  result: ReactNode;
  children: ReactNode;
}): ReactNode {
  const { name, destination, connection, stream } = channel;
  // A stream's only deliveries are tests, which say less than its own progress.
  const last = stream ? null : channel.last_delivery;
  const Icon = ICONS[words.icon];
  const address = filled(words.address ?? "", { ...settingsOf(channel), destination });
  const facts = [
    name !== words.name && words.name,
    connection?.to,
    name !== address && address,
    audienceOf(channel),
  ];
  return (
    <Row
      title={
        <>
          <Icon aria-hidden className="size-4 shrink-0 text-muted" />
          <Prose>{name}</Prose>
          {(channel.disabled_at || last?.error || stream?.error) && (
            <Badge tone="risk">{channel.disabled_at ? "Disabled" : "Failing"}</Badge>
          )}
          {connection && <ConnectionBadge connection={connection} />}
          {channel.include_command && <Badge>With commands</Badge>}
          {channel.daily_checkpoint && <Badge>Daily checkpoint</Badge>}
        </>
      }
      note={
        <>
          <p>{facts.filter(Boolean).join(" · ")}</p>
          {connection?.error && (
            <p className="text-risk">Its buttons do not work. {connection.error}</p>
          )}
          {channel.disabled_at && (
            <p className="text-risk">
              It has been sent nothing
              {channel.daily_checkpoint && ", not even the daily checkpoint,"} since{" "}
              {words.disabled?.cause ?? "it was disabled"} <Ago at={channel.disabled_at} />.{" "}
              {words.disabled?.remedy}
            </p>
          )}
          {stream && <StreamStatus stream={stream} />}
          <div role="status">
            {result}
            {!result && !stream && (
              <p className={last?.error ? "text-risk" : ""}>
                {last?.tried_at ? (
                  <>
                    {last.error ? "Last tried" : "Last sent"} <Ago at={last.tried_at} />
                    {last.error && `: ${last.error}`}
                  </>
                ) : (
                  "Nothing sent yet"
                )}
              </p>
            )}
          </div>
        </>
      }
    >
      {children}
    </Row>
  );
}

function ConnectionBadge({ connection }: { connection: ChannelConnection }): ReactNode {
  if (connection.connected) return <Badge>Connected</Badge>;
  return <Badge tone={connection.error ? "risk" : "urgent"}>Not connected</Badge>;
}

function audienceOf({ audience, catch_all }: ChannelItem): string {
  if (audience === "members") return "To each person who may decide";
  if (audience === "log") return "Every entry of the log";
  return catch_all
    ? "Holds whose rules name it, or name no channel"
    : "Only holds whose rules name it";
}
