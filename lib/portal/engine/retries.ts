// A client that lost a reply sends the very same request again, and is given the first answer.
import { toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { MINUTE } from "@/lib/core/base/time";
import { hmacSha256 } from "@/lib/core/crypto/primitives";
import type { Controls } from "@/lib/core/policy/controls";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { ReceivedEnvelope } from "@/lib/core/protocol/check-batch";
import { ENGINE } from "@/lib/core/protocol/entries";
import { textAt } from "@/lib/core/protocol/envelope";
import { deriveSecret } from "@/lib/portal/config/keys";
import type { Platform } from "@/lib/portal/db/platform";
import type { Caller } from "@/lib/portal/gates/authenticate-caller";
import { hasGrantEnded } from "@/lib/portal/grants/read-grants";
import { changeHolds } from "@/lib/portal/holds/change-hold";
import { endHold } from "@/lib/portal/holds/end-holds";
import type { Commit } from "@/lib/portal/log/commit";
import type { Decision, Hold } from "@/prisma/generated/client";
import type { CallKey } from "./call-keys";

export interface Answered {
  decision: Decision;
  /** The hold that it opened. */
  opened: Hold | null;
}

/** Our clients retry for 3 seconds. Much later, an answer says little about the present. */
const RETRY_WINDOW = MINUTE;

/**
 * The decision's id for a request that may be retried, or null for any other. No spend may be.
 * Only the same bytes from the same credential have the same id, so one action never gets another's
 * answer. It is keyed, since the log would otherwise let a masked secret be guessed.
 */
export function retryableId(
  portal: Platform,
  caller: Caller,
  sent: ReceivedEnvelope,
  callKey: CallKey | null,
): string | null {
  const { value, text } = sent;
  const isRetryable = textAt(value, "meta", "nonce") && textAt(value, "meta", "retry_key");
  if (!isRetryable) return null;
  const key = deriveSecret(portal.keys, "decision ids", portal.orgId);
  const sender = callKey?.keyHash ?? `${caller.gate.id} ${caller.agent?.id ?? ""}`;
  return toHex(hmacSha256(key, `${sender} ${text}`)).slice(0, 32);
}

/**
 * Answers a request whose nonce is known. Null means that agents have been paused since the first
 * answer, or its grant ended, so that the request must be judged again. `unsaved` are this commit's
 * own decisions.
 */
export async function answerRepeat(
  commit: Commit,
  controls: Controls,
  { caller, decisionId, session }: { caller: Caller; decisionId: string; session: string },
  unsaved: Decision[],
): Promise<Answered | null> {
  const gateId = caller.gate.id;
  const decision =
    unsaved.find((row) => row.gateId === gateId && row.decisionId === decisionId) ??
    (await commit.db.decision.findUnique({ where: { gateId_decisionId: { gateId, decisionId } } }));
  if (!decision || decision.receivedAt < commit.time - RETRY_WINDOW) {
    throw new Refusal(
      "invalid_request",
      "meta.nonce was already sent by this gate in the last day. Each request needs a new one.",
    );
  }

  if (decision.rule === RULES.granted && (await hasGrantEnded(commit, decision.entryIndex))) {
    return null;
  }
  const holdId = decision.verdict === "require_approval" ? decision.holdId : null;
  const opened =
    holdId === null ? null : await commit.db.hold.findFirst({ where: { gateId, holdId } });
  if (!controls.wasPausedAfter(Number(decision.entryIndex), gateId, session)) {
    return { decision, opened };
  }
  // The client never learns this hold's id, so it could not withdraw it.
  if (opened) {
    await changeHolds(commit, [opened], () => {
      endHold(commit, opened, ENGINE, { cause: "superseded", reason: null });
    });
  }
  return null;
}
