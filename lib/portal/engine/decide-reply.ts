// What the caller is told of a decision, once that has been committed.
import { formatTime } from "@/lib/core/base/time";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { DecideReply } from "@/lib/core/protocol/engine-wire";
import { valueAt } from "@/lib/core/protocol/envelope";
import type { Verdict } from "@/lib/core/protocol/gate-records";
import { linkToDenial } from "@/lib/portal/denials/recall-denials";
import { outageTerms } from "@/lib/portal/gates/fail-modes";
import { readGivenReply, readUseReply } from "@/lib/portal/grants/read-grants";
import type { Portal } from "@/lib/portal/log/log";
import type { Hold } from "@/prisma/generated/client";
import type { Request } from "./read-request";
import type { Answered } from "./retries";

export async function replyTo(
  portal: Portal,
  { caller, described, envelope, resubmission, session }: Request,
  answered: Answered,
): Promise<DecideReply> {
  const reply = replyOf(portal, answered, described.headline);
  if (valueAt(envelope.value, "meta", "outage_terms") === true) {
    reply.outage = outageTerms(portal, caller, session);
  }
  if (reply.rule === RULES.granted) {
    const grant = await readUseReply(portal, answered.decision.entryIndex);
    return { ...reply, ...(grant && { grant }) };
  }
  const spent = reply.rule === RULES.resubmission && resubmission?.hold;
  const given = spent && (await readGivenReply(portal, spent));
  return { ...reply, ...(given && { grant_given: given }) };
}

export function holdFields({ url }: Portal, hold: Hold): Partial<DecideReply> {
  return {
    hold_id: hold.holdId,
    expires_ts: formatTime(hold.expiresAt),
    hold_url: `${url}/app/holds?hold=${hold.id}`,
  };
}

/** The verdict is taken from what is stored, so that a retry gets the same one. */
function replyOf(
  portal: Portal,
  { decision, opened }: Answered,
  headline: string | null,
): DecideReply {
  const { parentDecisionId, observedVerdict, observedRule } = decision;
  return {
    decision: decision.verdict as Verdict,
    reason: decision.reason ?? "",
    rule: decision.rule,
    ...(headline !== null && decision.verdict !== "allow" && { headline }),
    obligations: [],
    modulation: null,
    decision_id: decision.decisionId,
    ...(opened ? holdFields(portal, opened) : linkToDenial(portal, decision)),
    ...(parentDecisionId !== null && { parent_decision_id: parentDecisionId }),
    ...(observedRule !== null && {
      observed: { decision: observedVerdict as Verdict, rule: observedRule },
    }),
  };
}
