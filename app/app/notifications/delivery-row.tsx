import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { TextLink } from "@/components/ui/links";
import { Prose } from "@/components/ui/marked-text";
import { Time } from "@/components/ui/time";
import { counted } from "@/lib/core/base/numbers";
import type { DeliveryItem } from "@/lib/core/protocol/channels-api";

export function DeliveryRow({ delivery }: { delivery: DeliveryItem }): ReactNode {
  const { channel, recipient, status, attempts, error, first_hold, next_attempt_at } = delivery;
  return (
    <li className="grid grid-cols-[minmax(0,1fr)_auto] items-baseline gap-x-4 gap-y-0.5 px-4 py-2.5 text-[13px] md:grid-cols-[9rem_minmax(0,1fr)_auto]">
      <span className="text-muted">
        <Time at={delivery.created_at} />
      </span>
      <div className="order-last col-span-2 md:order-none md:col-span-1">
        <span className="text-sm font-medium">
          {first_hold ? (
            <TextLink href={`/app/holds?hold=${first_hold}`}>{subjectOf(delivery)}</TextLink>
          ) : (
            subjectOf(delivery)
          )}
        </span>{" "}
        <span className="text-muted">
          · <Prose>{recipient ? `${channel.name} to ${recipient}` : channel.name}</Prose>
          {attempts > 1 && ` · ${attempts} attempts`}
        </span>
        {error && (
          <p className={`mt-0.5 ${status === "skipped" ? "text-muted" : ""}`}>
            {error}{" "}
            {next_attempt_at && (
              <span className="inline-block text-muted">
                Next attempt <Time at={next_attempt_at} />
              </span>
            )}
          </p>
        )}
      </div>
      <Status delivery={delivery} />
    </li>
  );
}

/** Only trouble gets a badge, so that it stands out from a long list. */
function Status({ delivery: { status, error } }: { delivery: DeliveryItem }): ReactNode {
  if (status === "failed") return <Badge tone="risk">Failed</Badge>;
  if (status === "waiting" && error) return <Badge tone="urgent">Retrying</Badge>;
  return (
    <span className="px-1.5 text-xs text-muted">
      {{ waiting: "Sending", sent: "Sent", skipped: "Skipped" }[status]}
    </span>
  );
}

function subjectOf({ kind, hold_count: count }: DeliveryItem): string {
  const some = (one: string, many: string): string => (count === 1 ? one : counted(count, many));
  return {
    opened: some("New hold", "new hold"),
    reminded: some("Reminder", "reminder"),
    closed: some("Outcome", "outcome"),
    checkpoint: "Daily checkpoint",
    invitation: "Invitation",
    test: "Test",
    alert: "Alert",
  }[kind];
}
