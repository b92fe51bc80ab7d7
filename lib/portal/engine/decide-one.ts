// One request's verdict: the policy's, then an approval or a remembered denial, then observe mode,
// then a grant. What still needs a person is held.
import type { Controls } from "@/lib/core/policy/controls";
import { judge, type Judgement, observedOutcome } from "@/lib/core/policy/judge";
import { RULES } from "@/lib/core/protocol/base-pack";
import { ENGINE, type EntryData } from "@/lib/core/protocol/entries";
import type { MoneySums, Usage } from "@/lib/core/protocol/policy";
import { NO_STAKES } from "@/lib/core/wording/impact-words";
import { now } from "@/lib/portal/db/clock";
import { type Recalled, recallDenials } from "@/lib/portal/denials/recall-denials";
import { type SealedEnvelope, sealEnvelope, sealText } from "@/lib/portal/envelopes/keep-envelopes";
import { changeHold } from "@/lib/portal/holds/change-hold";
import { loggedReading } from "@/lib/portal/holds/hold-facts";
import { findHold } from "@/lib/portal/holds/verify-hold";
import type { Commit } from "@/lib/portal/log/commit";
import type { Hold } from "@/prisma/generated/client";
import { mayBeForgotten } from "./call-keys";
import { askForOfferedDetails, askToPriceAgain, holdAction } from "./hold-action";
import { MAY_HAVE_RUN } from "./key-words";
import type { Request } from "./read-request";
import type { Stories } from "./read-stories";
import { isHoldErased, objectionToSpending, type Resubmission } from "./resubmission";
import { useGrant } from "./use-grant";

interface Made {
  data: EntryData<"decision.made">;
  /** The hold that it opened. */
  opened: Hold | null;
  /** The envelope to store. Null if its hold has it, or it would bring back an erased command. */
  kept: SealedEnvelope | null;
}

export async function decideOne(
  commit: Commit,
  request: Request,
  controls: Controls,
  used: Usage,
  gateMoney: MoneySums,
  stories: Stories,
): Promise<Made> {
  askToPriceAgain(request);
  const { caller, action, session, resubmission, described, question } = request;
  const { version, policy } = controls.current;
  const pause = controls.whyPaused(caller.gate.id, session);
  const judged = judge(policy, action, {
    pause,
    used,
    gateMoney,
    custom: request.customMatches(stories.storyOf(question)),
  });
  const judgement: Recalled = resubmission
    ? await resubmit(commit, request, resubmission, judged)
    : await recallDenials(commit, request, judged);
  // Where a person has been asked, their answer stands in observe mode too.
  const wasAsked = resubmission?.hold || judgement.denial;
  const lenient =
    controls.isObserving(caller.gate.id) && !wasAsked
      ? observedOutcome(judgement, action, pause)
      : null;
  const granted =
    (lenient ?? judgement).verdict === "require_approval" && !judgement.denial
      ? await useGrant(commit, request, judgement, controls, used)
      : null;
  const { verdict, rule, reason: why } = granted ?? lenient ?? judgement;
  const isHeld = verdict === "require_approval";
  if (isHeld) askForOfferedDetails(request);
  const mayHaveRun = isHeld && (await mayBeForgotten(commit, request.key, policy));
  const reason = mayHaveRun ? `${why} ${MAY_HAVE_RUN}` : why;
  // A use is kept whole, since the verifier works out its scope again.
  const sealed =
    verdict === "allow" && !granted
      ? sealText(request.textIfAllowed, { ...described, ...NO_STAKES }, null)
      : sealEnvelope(request.envelope, caller.gate.id, described);
  const opened = isHeld
    ? await holdAction(commit, request, sealed, { ...judgement, reason }, controls.current)
    : null;
  const repeated = rule === RULES.deniedBefore ? judgement.denial : null;
  const named = repeated ? await findHold(commit, repeated.hold) : resubmission?.hold;
  const isErased = verdict === "deny" && named && (await isHoldErased(commit, named));
  const kept = opened || isErased ? null : sealed;
  const spent = rule === RULES.resubmission ? resubmission?.hold : null;
  const firsts = verdict === "allow" ? stories.firstsOf(question) : null;
  const data = {
    gate: caller.gate.id,
    agent: caller.agent?.id ?? null,
    requester: caller.agent?.member ?? null,
    session,
    nonce_hash: request.nonceHash,
    decision_id: request.decisionId,
    envelope_hash: request.envelopeHash,
    envelope: kept?.seal ?? null,
    action: action.judged,
    ...loggedReading(action.correction?.reading ?? null),
    ...(action.tool && { tool: action.tool.logged }),
    ...(firsts && { firsts }),
    policy: version,
    verdict,
    rule,
    reason,
    matched: judgement.matched.map((match) => match.rule),
    observed: lenient && { verdict: judgement.verdict, rule: judgement.rule },
    used: action.cost && used,
    ...(movesMoney(request) && { gate_money: gateMoney }),
    // The allowance that an approval renewed would not be fresh if the approved action used it up.
    charged: verdict === "allow" && !spent?.renewsBudget ? action.cost : null,
    hold_id: (opened ?? named)?.holdId ?? null,
    parent_decision_id: spent?.decisionId ?? null,
    ...(granted && { grant: granted.use, matched_on: granted.facts }),
  };
  return { data, opened, kept };
}

/** By either reading, if the command and its description differ. */
export function movesMoney({ action }: Request): boolean {
  return [action, action.correction?.described].some((reading) => !!reading?.cost?.amount);
}

/**
 * No approval lifts a denial, such as one by a rule that was published since. A refusal leaves the
 * approval unspent.
 */
async function resubmit(
  commit: Commit,
  { decisionId }: Request,
  checked: Resubmission,
  judged: Judgement,
): Promise<Judgement> {
  const outcome = (effect: "allow" | "deny", rule: string, reason: string): Judgement => ({
    verdict: effect,
    rule,
    reason,
    matched: [{ rule, effect, reason }],
  });
  if (judged.rule === RULES.frozen) return judged;
  const hold = checked.hold && !checked.objection ? await findHold(commit, checked.hold.id) : null;
  // The deadline must be ahead by both clocks.
  const objection = hold
    ? (objectionToSpending(hold, commit.time) ?? objectionToSpending(hold, now()))
    : checked.objection;
  if (!hold || objection) return outcome("deny", RULES.validation, `reeflex_hold_${objection}`);
  if (judged.verdict === "deny") return judged;
  await changeHold(commit, hold, "hold.spent", ENGINE, { decision_id: decisionId, reported: null });
  return outcome("allow", RULES.resubmission, `${hold.decidedBy} approved this action.`);
}
