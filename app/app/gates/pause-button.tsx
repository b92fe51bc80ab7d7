import type { ReactNode } from "react";
import type { PauseItem } from "@/lib/core/protocol/log-api";
import { post } from "../../_data/api";
import { useMay, usePortal } from "../../_data/portal-context";
import { ConfirmButton } from "../confirm-button";

/** With null, the pause of all gates. */
export function usePause(gate: string | null): PauseItem | undefined {
  return usePortal().pauses.find((pause) => (pause.gate?.id ?? null) === gate);
}

export function PauseButton({ gate }: { gate: string | null }): ReactNode {
  const pause = usePause(gate);
  const whose = gate === null ? "all agents" : "its agents";
  if (!useMay("pause")) return null;
  return pause ? (
    <ConfirmButton
      key="resume"
      label={`Resume ${whose}`}
      confirm="Resume"
      look="primary"
      question="Why it is safe to go on"
      onConfirm={(reason) => post("/api/v1/resume", { body: { gate, reason } })}
    >
      <p>
        The policy decides again from the next request, unless another pause covers it. Approvals
        that the pause made void stay void.
      </p>
    </ConfirmButton>
  ) : (
    <ConfirmButton
      key="pause"
      label={`Pause ${whose}`}
      confirm="Pause now"
      question="Why"
      onConfirm={(reason) => post("/api/v1/pause", { body: { gate, reason } })}
    >
      <p>
        From the next request, the built-in engine denies everything but reads. No hold can be
        approved, and unused approvals become void for good.
      </p>
      <p>
        An approval that a gate has already read cannot be recalled. A gate with an engine of its
        own goes on allowing what that allows.
      </p>
    </ConfirmButton>
  );
}
