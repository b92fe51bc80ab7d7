import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Prose } from "@/components/ui/marked-text";
import { Row } from "@/components/ui/rows";
import { Ago } from "@/components/ui/time";
import type { ChannelItem } from "@/lib/core/protocol/channels-api";
import { CHANNEL_WORDS } from "./channel-words";

export function ChannelRow({
  channel,
  result,
  children,
}: {
  channel: ChannelItem;
  result: ReactNode;
  children: ReactNode;
}): ReactNode {
  const { type, name, destination, smtp, last_delivery: last } = channel;
  const { icon: Icon, name: kind } = CHANNEL_WORDS[type];
  const audience =
    smtp || type === "push"
      ? "To each person who may decide"
      : channel.catch_all
        ? "Holds whose rules name it, or name no channel"
        : "Only holds whose rules name it";
  const facts = [
    name !== kind && kind,
    type !== "push" &&
      name !== destination &&
      (smtp ? `${smtp.from} through ${destination}` : destination),
    audience,
  ];
  return (
    <Row
      title={
        <>
          <Icon aria-hidden className="size-4 shrink-0 text-muted" />
          <Prose>{name}</Prose>
          {(channel.disabled_at || last?.error) && (
            <Badge tone="risk">{channel.disabled_at ? "Disabled" : "Failing"}</Badge>
          )}
          {channel.include_command && <Badge>With commands</Badge>}
          {channel.daily_checkpoint && <Badge>Daily checkpoint</Badge>}
        </>
      }
      note={
        <>
          <p>{facts.filter(Boolean).join(" · ")}</p>
          {channel.disabled_at && (
            <p className="text-risk">
              It has been sent nothing
              {channel.daily_checkpoint && ", not even the daily checkpoint,"} since it answered 410
              Gone <Ago at={channel.disabled_at} />. To turn it on again, an admin fixes the
              endpoint and sends a test, or edits its URL.
            </p>
          )}
          <div role="status">
            {result ?? (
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
