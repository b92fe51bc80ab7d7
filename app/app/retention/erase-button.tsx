import type { ReactNode } from "react";
import { useMay } from "../../_data/portal-context";
import { ConfirmButton } from "../confirm-button";

/** `entry` is the one that sealed the command. */
export function EraseButton({ entry, isTask = false }: { entry: number; isTask?: boolean }): ReactNode {
  if (!useMay("erase")) return null;
  return (
    <div>
      <ConfirmButton label={isTask ? "Erase the task" : "Erase the command"} confirm="Erase it for good" question="Why" path="/erasures" body={{ entry }}>
        <p>{isTask ? "This task’s words and its plan" : "This action’s command and arguments"} are deleted, and so is every stored export that holds them. A pending hold is withdrawn, and an unused approval made void.</p>
        <p>The log keeps who decided and why, and your reason here, so do not quote what you are erasing. Backups, downloaded bundles and messages that were sent are not reached.</p>
      </ConfirmButton>
    </div>
  );
}
