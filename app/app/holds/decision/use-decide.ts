import { useState } from "react";
import { type UseMutationResult, useQueryClient } from "@tanstack/react-query";
import type { DecidedHold, DecisionBody } from "@/lib/core/protocol/deciding-api";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import { isUnanswered, post } from "../../../_data/api";
import { readOptions, useWrite } from "../../../_data/hooks";

type Decision = Pick<DecisionBody, "decision" | "reason" | "stop_session" | "grant">;

interface Decide {
  decide: UseMutationResult<DecidedHold, Error, Decision>;
  /** A decision was sent, and may or may not have been recorded. */
  isUnconfirmed: boolean;
  /** Why the server turned the decision down. */
  refusal: Error | null;
}

/**
 * `readAt` is when the hold was last read. Cancelling does not settle the doubt about a lost reply;
 * only a later read does.
 */
export function useDecide(
  hold: HoldDetail,
  readAt: number,
  sign: (decision: Decision) => Promise<DecisionBody["passkey"]>,
): Decide {
  const client = useQueryClient();
  const [unansweredAt, setUnansweredAt] = useState(0);
  const decide = useWrite(async (decision: Decision) => {
    const { id, digest } = hold;
    try {
      const { reason, grant } = decision;
      const passkey = await sign({ decision: decision.decision, reason, grant });
      const decided = await post("/api/v1/inbox/{id}/decision", {
        id,
        body: { ...decision, digest, passkey },
      });
      const { queryKey } = readOptions("/api/v1/inbox/{id}", { id });
      client.setQueryData(queryKey, { ...hold, ...decided, sentence: hold.sentence });
      return decided;
    } catch (error) {
      if (isUnanswered(error)) setUnansweredAt(Date.now());
      throw error;
    }
  });
  return {
    decide,
    isUnconfirmed: unansweredAt > readAt || isUnanswered(decide.error),
    refusal: isUnanswered(decide.error) ? null : decide.error,
  };
}
