import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import type { LogProblem as Problem } from "@/lib/core/protocol/log-api";
import { useMay } from "../../_data/portal-context";
import { RestoreButton } from "./restore-button";

/** What to do while the log refuses to append. The banner above has said why. */
export function LogProblem({ problem }: { problem: Problem }): ReactNode {
  const mayAcknowledge = useMay("manage_log");
  if (problem.code === "clock_skew") {
    return (
      <Notice tone="urgent">
        Correct the clock of the database’s machine, or of this server. The portal then resumes by
        itself.
      </Notice>
    );
  }
  if (problem.code === "unavailable") {
    return (
      <Notice tone="urgent">
        Free some space on the database’s disk, or look for another cause in the server’s log. The
        portal then resumes by itself.
      </Notice>
    );
  }
  if (!problem.can_acknowledge) {
    return (
      <Notice tone="urgent">
        The portal will not sign on top of a log that does not verify. If the key was just rotated
        on another server, copy the new key file to this one. Otherwise run the check below to find
        the damage, keep a copy of the database, and restore it from a backup.
      </Notice>
    );
  }
  return (
    <Notice tone="urgent">
      <p className="mb-2">
        If the database was restored from a backup on purpose, an admin can acknowledge that. If
        nobody restored it, treat this as tampering, and do not.
      </p>
      {mayAcknowledge && <RestoreButton isDetected />}
    </Notice>
  );
}
