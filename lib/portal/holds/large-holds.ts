// The work on a hold whose time grows with its envelope.
import type { GateScope } from "@/lib/core/approval-rules/match-rules";
import { scopeSentence } from "@/lib/core/grants/grant-words";
import { whyNotGrantable } from "@/lib/core/grants/grantable";
import { readAction } from "@/lib/core/policy/read-action";
import { readCommand } from "@/lib/core/policy/read-command";
import type { ReceivedEnvelope } from "@/lib/core/protocol/check-batch";
import { describeEnvelope, sealEnvelope } from "@/lib/portal/envelopes/keep-envelopes";
import { whenLarge } from "@/lib/portal/workers/when-large";
import { describeHold } from "./describe-hold";

export const sealPushedAside = whenLarge(
  "gates",
  "seal a pushed hold",
  (envelope: ReceivedEnvelope, gate: GateScope & { id: string }) => {
    const reading = readCommand(envelope.value, gate);
    const described = describeEnvelope(reading?.envelope ?? envelope.value);
    return { sealed: sealEnvelope(envelope, gate.id, described), reading };
  },
);

export const describeHoldAside = whenLarge("people", "describe a hold", describeHold);
export const readActionAside = whenLarge("people", "read an action", readAction);
export const whyNotGrantableAside = whenLarge("people", "object to a grant", whyNotGrantable);
export const scopeSentenceAside = whenLarge("people", "word a scope", scopeSentence);
