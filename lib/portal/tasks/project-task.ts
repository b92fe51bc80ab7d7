// The task table as a function of the log. Writing, reading and checking all use it.
import { knownTime } from "@/lib/core/base/time";
import type { Entry } from "@/lib/core/protocol/entries";
import type { Task } from "@/prisma/generated/client";

export function screenedColumns(
  orgId: string,
  { index, time, data }: Pick<Entry<"task.screened">, "index" | "time" | "data">,
): Omit<Task, "plannedIndex"> {
  return {
    id: data.task,
    orgId,
    entryIndex: BigInt(index),
    textIndex: BigInt(data.review ? index - 1 : index),
    status: data.status,
    gateId: data.gate,
    credentialId: data.agent,
    requesterId: data.requester?.id ?? null,
    askedAt: data.planning ? knownTime(time) : null,
  };
}
