// Every decision is made under the log's lock, so budgets, nonces and approvals are exact however
// many ask at once, on however many servers.
import { Refusal } from "@/lib/core/base/errors";
import { DAY } from "@/lib/core/base/time";
import { NOTHING_USED, withAction, withGateMoney } from "@/lib/core/policy/budgets";
import { readsStory } from "@/lib/core/policy/story";
import { TEST_NAMESPACE } from "@/lib/core/protocol/base-pack";
import type { DecideReply } from "@/lib/core/protocol/engine-wire";
import { ENGINE } from "@/lib/core/protocol/entries";
import { insertDecisions, keyOf } from "@/lib/portal/decisions/decision-rows";
import { holdColumns, madeColumns } from "@/lib/portal/decisions/project-decision";
import {
  keepEnvelopes,
  type SealedEnvelope,
  weightOf,
} from "@/lib/portal/envelopes/keep-envelopes";
import { prepareCallerCheck } from "@/lib/portal/gates/authenticate-caller";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import { type Decision, type Hold, Prisma } from "@/prisma/generated/client";
import { requireKeyUnused } from "./call-keys";
import { decideOne, movesMoney } from "./decide-one";
import { replyTo } from "./decide-reply";
import { controlsForDeciding } from "./publish-policy";
import { readGateMoney } from "./read-gate-money";
import { newWireId, type Request, underPolicy } from "./read-request";
import { readStories } from "./read-stories";
import { readUsage } from "./read-usage";
import { type Answered, answerRepeat } from "./retries";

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
  const reply = await replyTo(portal, request, made);
  return made.opened ? { ...reply, ...aboutOpened(made.opened) } : reply;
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
