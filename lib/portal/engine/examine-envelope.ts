import type { GateScope } from "@/lib/core/approval-rules/match-rules";
import { type Conduct, conductOf } from "@/lib/core/policy/conduct";
import { type Action, readAction } from "@/lib/core/policy/read-action";
import type { PortalFacts } from "@/lib/core/policy/workstation-claims";
import { envelopeHash } from "@/lib/core/protocol/envelope";
import { compactJson, type ExactObject } from "@/lib/core/protocol/exact-json";
import { shortenEnvelope } from "@/lib/core/protocol/shorten-envelope";
import { finderFor, maskEnvelope } from "@/lib/core/secrets/envelope-secrets";
import { type Described, describeEnvelope } from "@/lib/portal/envelopes/keep-envelopes";
import { whenLarge } from "@/lib/portal/workers/when-large";

export interface Examined {
  action: Action;
  conduct: Conduct;
  described: Described;
  envelopeHash: string;
  /** What is sealed and stored if the action is allowed: a short form, without its secrets. */
  textIfAllowed: string;
}

/** The part of reading a request whose time grows with its envelope: pricing, wording, masking. */
export function examineEnvelope(
  envelope: ExactObject,
  gate: GateScope,
  facts: PortalFacts,
): Examined {
  const action = readAction(envelope, gate, facts);
  return {
    action,
    conduct: conductOf(action),
    described: describeEnvelope(action.envelope),
    envelopeHash: envelopeHash(envelope),
    textIfAllowed: compactJson(maskEnvelope(shortenEnvelope(envelope), finderFor(envelope))),
  };
}

export const examineAside = whenLarge("gates", "examine an envelope", examineEnvelope);
