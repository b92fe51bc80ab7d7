import { Ban, Check, Eye } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { TaskItem } from "@/lib/core/protocol/tasks-api";
import { TASK_STATUS_WORDS } from "@/lib/core/wording/task-words";

const ICONS = { PLAN_READY: Check, NEEDS_REVIEW: Eye, BLOCKED: Ban };

/** A review that has ended is no longer urgent. */
export function TaskBadge({ task: { status, review } }: { task: TaskItem }): ReactNode {
  const Icon = ICONS[status];
  const reviewTone = review?.status === "pending" ? "urgent" : "neutral";
  return (
    <Badge tone={status === "BLOCKED" ? "risk" : reviewTone}>
      <Icon aria-hidden />
      <span className="whitespace-nowrap">{TASK_STATUS_WORDS[status]}</span>
    </Badge>
  );
}
