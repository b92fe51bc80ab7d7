// Every decision is made under the log's lock, so budgets, nonces and approvals are exact however
// many ask at once, on however many servers.
import { Refusal } from "@/lib/core/base/errors";
import { DAY, formatTime } from "@/lib/core/base/time";
import { NOTHING_USED, withAction, withGateMoney } from "@/lib/core/policy/budgets";
import type { Controls } from "@/lib/core/policy/controls";
import { judge, type Judgement, observedOutcome } from "@/lib/core/policy/judge";
import { readsStory } from "@/lib/core/policy/story";
import { RULES, TEST_NAMESPACE } from "@/lib/core/protocol/base-pack";
import type { DecideReply } from "@/lib/core/protocol/engine-wire";
import { ENGINE, type EntryData } from "@/lib/core/protocol/entries";
import type { Verdict } from "@/lib/core/protocol/gate-records";
import type { MoneySums, Usage } from "@/lib/core/protocol/policy";
import { NO_STAKES } from "@/lib/core/wording/impact-words";
import { now } from "@/lib/portal/db/clock";
import { insertDecisions, keyOf } from "@/lib/portal/decisions/decision-rows";
import { holdColumns, madeColumns } from "@/lib/portal/decisions/project-decision";
import { linkToDenial, type Recalled, recallDenials } from "@/lib/portal/denials/recall-denials";
import {
  keepEnvelopes,
  type SealedEnvelope,
  sealEnvelope,
  sealText,
  weightOf,
} from "@/lib/portal/envelopes/keep-envelopes";
import { prepareCallerCheck } from "@/lib/portal/gates/authenticate-caller";
import { readGivenReply, readUseReply } from "@/lib/portal/grants/read-grants";
import { changeHold } from "@/lib/portal/holds/change-hold";
import { loggedReading } from "@/lib/portal/holds/hold-facts";
import { findHold } from "@/lib/portal/holds/verify-hold";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import { type Decision, type Hold, Prisma } from "@/prisma/generated/client";
import { mayBeForgotten, requireKeyUnused } from "./call-keys";
import { askForOfferedDetails, askToPriceAgain, holdAction } from "./hold-action";
import { MAY_HAVE_RUN } from "./key-words";
import { controlsForDeciding } from "./publish-policy";
import { readGateMoney } from "./read-gate-money";
import { newWireId, type Request, underPolicy } from "./read-request";
import { readStories, type Stories } from "./read-stories";
import { readUsage } from "./read-usage";
import { namesErasedHold, objectionToSpending, type Resubmission } from "./resubmission";
import { type Answered, answerRepeat } from "./retries";
import { useGrant } from "./use-grant";

interface Made {
  data: EntryData<"decision.made">;
  /** The hold that it opened. */
  opened: Hold | null;
  /** The envelope to store. Null if its hold has it, or it would bring back an erased command. */
  kept: SealedEnvelope | null;
}

/** A decision takes several times as long as appending an entry. */
const DECISION_WEIGHT = 4;

/** `aboutOpened` adds to the reply, if the request is held. */
export async function decide(
  portal: Portal,
  request: Request,
  aboutOpened: (hold: Hold) => Partial<DecideReply> = () => ({}),
): Promise<DecideReply> {
  const { caller, envelope } = request;
  const made = await portal.log.commitTogether(decideAll, request, {
    weight: DECISION_WEIGHT + weightOf([{ envelope }]),
    lane: caller.gate.id,
  });
  const reply = replyOf(portal, made, request.described.headline);
  if (reply.rule === RULES.granted) {
    const grant = await readUseReply(portal, made.decision.entryIndex);
    return { ...reply, ...(grant && { grant }) };
  }
  const spent = reply.rule === RULES.resubmission && request.resubmission?.hold;
  const given = spent && (await readGivenReply(portal, spent));
  if (given) return { ...reply, grant_given: given };
  return made.opened ? { ...reply, ...aboutOpened(made.opened) } : reply;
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

async function decideAll(commit: Commit, arrived: Request[]): Promise<(Answered | Refusal)[]> {
  const requireCurrent = await prepareCallerCheck(
    commit,
    arrived.map(({ caller }) => caller),
  );
  const controls = await controlsForDeciding(commit);
  const { policy } = controls.current;
  const requests = arrived.map((request) => underPolicy(request, policy));
  const counted = requests.flatMap(({ caller, session, action }) =>
    action.cost ? [{ gate: caller.gate.id, session }] : [],
  );
  const { budgets } = policy;
  const paying = requests.filter(movesMoney).map(({ caller }) => caller.gate.id);
  const questions = requests.map(({ question }) => question);
  const [nonces, usages, moved, stories] = await Promise.all([
    readNonces(commit, requests),
    readUsage(commit, counted, commit.time),
    readGateMoney(commit, paying, budgets, commit.time),
    readStories(commit, questions, readsStory(policy.rules)),
  ]);
  const rows: Decision[] = [];
  const envelopes: { entryIndex: bigint; envelope: SealedEnvelope }[] = [];
  const results: (Answered | Refusal)[] = [];
  const admitted: Request[] = [];
  for (const request of requests) {
    const { caller, key, nonceHash, session, resubmission } = request;
    const nonce = nonceHash && keyOf(caller.gate.id, nonceHash);
    const used = usages.get(keyOf(caller.gate.id, session)) ?? NOTHING_USED;
    const isRepeat = nonce && nonces.has(nonce) && !resubmission;
    const earlier = await commit.attempt(async () => {
      requireCurrent(caller);
      if (key && !resubmission) await requireKeyUnused(commit, key);
      admitted.push(request);
      return isRepeat ? answerRepeat(commit, controls, request, rows) : null;
    });
    if (earlier) {
      results.push(earlier);
      continue;
    }
    const judged = isRepeat ? { ...request, decisionId: newWireId() } : request;
    const gateMoney = moved.get(caller.gate.id) ?? {};
    const made = await commit.attempt(() =>
      decideOne(commit, judged, controls, used, gateMoney, stories),
    );
    if (made instanceof Refusal) {
      results.push(made);
      continue;
    }
    if (nonce) nonces.add(nonce);
    const { data, opened, kept } = made;
    const at = commit.append("decision.made", ENGINE, data);
    stories.follow(commit.orgId, data, at.index);
    if (data.charged) {
      usages.set(keyOf(caller.gate.id, session), withAction(used, data.action, data.charged));
      moved.set(caller.gate.id, withGateMoney(budgets, gateMoney, data.charged));
    }
    const decision = Object.assign(madeColumns(commit.orgId, data, at), holdColumns(data), {
      conflicts: [],
    });
    rows.push(decision);
    results.push({ decision, opened });
    if (kept) envelopes.push({ entryIndex: at.index, envelope: kept });
  }
  await insertDecisions(commit, rows);
  await stories.save(commit);
  await keepEnvelopes(commit, envelopes);
  await noteFirstCalls(commit, admitted);
  return results;
}

async function decideOne(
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
  // A person was asked about a hold that exists, so their answer stands in observe mode too.
  const lenient =
    controls.isObserving(caller.gate.id) && !resubmission?.hold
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
  const isErased = verdict === "deny" && (await namesErasedHold(commit, resubmission));
  const kept = opened || isErased ? null : sealed;
  const spent = rule === RULES.resubmission ? resubmission?.hold : null;
  const repeated = rule === RULES.deniedBefore ? judgement.denial : null;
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
    hold_id: (opened ?? resubmission?.hold)?.holdId ?? repeated?.hold_id ?? null,
    parent_decision_id: spent?.decisionId ?? null,
    ...(granted && { grant: granted.use, matched_on: granted.facts }),
  };
  return { data, opened, kept };
}

/** By either reading, if the command and its description differ. */
function movesMoney({ action }: Request): boolean {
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

async function noteFirstCalls(commit: Commit, requests: Request[]): Promise<void> {
  const noted = await commit.cached("first calls", async () => new Set<string>());
  const agents = requests.flatMap(({ caller: { agent }, action }) =>
    agent && !agent.hasCalled && !noted.has(agent.id) && action.judged.system !== TEST_NAMESPACE
      ? agent.id
      : [],
  );
  if (agents.length > 0) {
    await commit.db.agentCredential.updateMany({
      where: { id: { in: agents }, firstCallAt: null },
      data: { firstCallAt: commit.time },
    });
  }
  for (const id of agents) noted.add(id);
}

async function readNonces({ direct, time }: Commit, requests: Request[]): Promise<Set<string>> {
  const sent = requests.filter(({ nonceHash }) => nonceHash !== null);
  if (sent.length === 0) return new Set();
  const known = await direct.query<{ gate: string; nonce: string }>(Prisma.sql`
    SELECT gate, nonce FROM unnest(
      ${sent.map(({ caller }) => caller.gate.id)}::text[],
      ${sent.map(({ nonceHash }) => nonceHash)}::text[],
      ${sent.map(({ decisionId }) => decisionId)}::text[]
    ) AS sent (gate, nonce, id)
    CROSS JOIN LATERAL (
      SELECT FROM decision WHERE gate_id = gate AND nonce_hash = nonce
        AND (received_at > ${time - DAY} OR decision_id = id) LIMIT 1
    ) earlier`);
  return new Set(known.map(({ gate, nonce }) => keyOf(gate, nonce)));
}
