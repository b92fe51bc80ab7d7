import type { ReactNode } from "react";
import { counted } from "@/lib/core/base/numbers";
import { post } from "../../_data/api";
import { useRead } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import { ConfirmButton } from "../confirm-button";

/** `entry` is the one that sealed the command. */
export function EraseButton({
  entry,
  isTask = false,
}: {
  entry: number;
  isTask?: boolean;
}): ReactNode {
  if (!useMay("erase")) return null;
  return (
    <div>
      <ConfirmButton
        label={isTask ? "Erase the task" : "Erase the command"}
        confirm="Erase it for good"
        question="Why"
        onConfirm={(reason) => post("/api/v1/erasures", { body: { entry, reason } })}
      >
        <CopyCount entry={entry} subject={isTask ? "task" : "command"} />
        <p>
          Every copy of {isTask ? "its words and its plan" : "the command and its arguments"} is
          deleted, and so is every stored export that holds one. An unused approval is made void.
        </p>
        <p>
          The log keeps who decided and why, and your reason here, so do not quote what you are
          erasing. Backups, downloaded bundles and messages that were sent are not reached.
        </p>
      </ConfirmButton>
    </div>
  );
}

function CopyCount({ entry, subject }: { entry: number; subject: string }): ReactNode {
  const { data, error } = useRead("/api/v1/erasures/preview", { query: { entry } });
  if (!data) {
    return (
      <p role="status" className="text-muted">
        {error?.message ?? "Counting the copies…"}
      </p>
    );
  }
  const { copies, of_other_actions: others, pending_holds: pending } = data;
  return (
    <p role="status">
      <strong className="font-semibold">This erases {counted(copies, "copy", "copies")}.</strong>
      {others > 0 &&
        ` That includes ${counted(others, "repeat")} of the same ${subject}, whoever sent it.`}
      {pending > 0 && ` It withdraws ${counted(pending, "pending hold")}.`}
    </p>
  );
}
