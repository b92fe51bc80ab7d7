import type { ReactNode } from "react";
import { StatusBadge } from "@/components/holds/status-badge";
import { DetailSection } from "@/components/ui/detail-section";
import { Prose } from "@/components/ui/marked-text";
import { Ago } from "@/components/ui/time";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";

export function Precedents({
  hold,
  onSelect,
}: {
  hold: HoldDetail;
  onSelect(id: string): void;
}): ReactNode {
  return (
    <DetailSection title={`Earlier decisions on this ${hold.task_id ? "task" : "action"}`}>
      {hold.precedents.length === 0 ? (
        <p className="text-muted">{whyNone(hold)}</p>
      ) : (
        <ul className="grid grid-cols-1 gap-2">
          {hold.precedents.map((earlier) => (
            <li key={earlier.id} className="flex items-start gap-2">
              <StatusBadge status={earlier.status} />
              <p className="min-w-0">
                <Prose>{earlier.reason ?? ""}</Prose>{" "}
                <button
                  type="button"
                  onClick={() => onSelect(earlier.id)}
                  className="link text-left text-muted"
                >
                  {earlier.decided_by}, <Ago at={earlier.closed_at ?? earlier.opened_at} />
                </button>
              </p>
            </li>
          ))}
        </ul>
      )}
    </DetailSection>
  );
}

function whyNone({ task_id, action }: HoldDetail): string {
  if (task_id) return "Nobody has decided a task with the same words before.";
  if (action) return "Nobody has decided the same action in the same place before.";
  return "Without the command, no earlier action can be called the same.";
}
