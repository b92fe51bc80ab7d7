import { setImmediate } from "node:timers/promises";
import { Refusal } from "@/lib/core/base/errors";
import { formatTime, knownTime } from "@/lib/core/base/time";
import { NOTHING_USED } from "@/lib/core/policy/budgets";
import { conductOf } from "@/lib/core/policy/conduct";
import { matchCustomRules } from "@/lib/core/policy/custom-rules";
import { judge } from "@/lib/core/policy/judge";
import { type Action, readAction } from "@/lib/core/policy/read-action";
import { NO_STORY } from "@/lib/core/policy/story";
import type { JsonBody } from "@/lib/core/protocol/check-batch";
import { checkInput, checkStorable } from "@/lib/core/protocol/check-input";
import { checkEnvelope } from "@/lib/core/protocol/engine-wire";
import { type Actor, type EntryData, gateActor } from "@/lib/core/protocol/entries";
import { envelopeHash } from "@/lib/core/protocol/envelope";
import { sessionOf } from "@/lib/core/protocol/envelope-schema";
import { compactJson, type ExactObject, parseExact } from "@/lib/core/protocol/exact-json";
import { limits } from "@/lib/core/protocol/limits";
import type { Policy } from "@/lib/core/protocol/policy";
import { shortenEnvelope } from "@/lib/core/protocol/shorten-envelope";
import { UNGOVERNED } from "@/lib/core/protocol/ungoverned";
import {
  type UngovernedBody,
  ungovernedBody,
  type UngovernedReply,
} from "@/lib/core/protocol/ungoverned-api";
import { finderFor, maskEnvelope } from "@/lib/core/secrets/envelope-secrets";
import { NO_STAKES } from "@/lib/core/wording/impact-words";
import { findDecisions, insertDecisions, keyOf } from "@/lib/portal/decisions/decision-rows";
import {
  describeEnvelope,
  keepEnvelopes,
  type SealedEnvelope,
  sealText,
  weightOf,
} from "@/lib/portal/envelopes/keep-envelopes";
import { type Caller, prepareCallerCheck } from "@/lib/portal/gates/authenticate-caller";
import { readControls } from "@/lib/portal/gates/read-controls";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import type { Decision } from "@/prisma/generated/client";
import { rowKeyOf, ungovernedRow } from "./project-ungoverned";

interface Prepared {
  data: EntryData<"action.ungoverned">;
  sealed: SealedEnvelope;
}

/** The body, its list and a record stand above each envelope. */
const WRAPPING_DEPTH = 3;

/** Logs each record that is new, or none. */
export async function takeInUngoverned(
  portal: Portal,
  caller: Caller,
  body: JsonBody,
): Promise<UngovernedReply> {
  checkStorable(body.value, [], limits.envelopeDepth + WRAPPING_DEPTH);
  const { records } = checkInput(ungovernedBody, body.value);
  const exact = parseExact(body.text) as { records: { envelope: ExactObject }[] };
  const received = exact.records.map(({ envelope }) => {
    const text = compactJson(envelope);
    return { envelope: checkEnvelope({ value: JSON.parse(text), text }) };
  });
  const { policy } = (await readControls(portal)).current;
  const prepared: Prepared[] = [];
  for (const [at, { envelope }] of received.entries()) {
    prepared.push(prepare(portal, caller, policy, records[at] as Sent, envelope.value));
    // Pricing a backlog must not keep the agents that are back at work waiting.
    await setImmediate();
  }
  return portal.log.commit(
    (commit) => append(commit, caller, prepared),
    weightOf(received),
    caller.gate.id,
  );
}

type Sent = UngovernedBody["records"][number];

function prepare(
  { url }: Portal,
  { gate, agent }: Caller,
  policy: Policy,
  { record_id, ran_at, fail_mode, inherited }: Sent,
  envelope: ExactObject,
): Prepared {
  const action = readAction(envelope, gate, { policy, url });
  const custom = matchCustomRules(policy.rules, action, {
    gate,
    requester: agent?.member.email ?? null,
    conduct: conductOf(action),
    story: NO_STORY,
  });
  const situation = { pause: null, used: NOTHING_USED, custom };
  const { verdict, rule } = judge(policy, withoutCost(action), situation);
  const text = compactJson(maskEnvelope(shortenEnvelope(envelope), finderFor(envelope)));
  const sealed = sealText(text, { ...describeEnvelope(action.envelope), ...NO_STAKES }, null);
  const data = {
    gate: gate.id,
    agent: agent?.id ?? null,
    requester: agent?.member ?? null,
    record_id,
    session: sessionOf(envelope) as string,
    envelope_hash: envelopeHash(envelope),
    envelope: sealed.seal,
    would: { verdict, rule },
    reported: {
      ...action.judged,
      ran_at: formatTime(knownTime(ran_at)),
      fail_mode,
      ...(inherited && { inherited }),
    },
  };
  return { data, sealed };
}

/** No budget applies to what has no cost, by either reading of it. */
function withoutCost(action: Action): Action {
  const { correction } = action;
  const described = correction && { ...correction, described: withoutCost(correction.described) };
  return { ...action, cost: null, correction: described };
}

async function append(
  commit: Commit,
  caller: Caller,
  prepared: Prepared[],
): Promise<UngovernedReply> {
  (await prepareCallerCheck(commit, [caller]))(caller);
  const { gate, agent } = caller;
  const actor: Actor = agent ? { type: "agent", id: agent.id } : gateActor(gate);
  const known = await findDecisions(
    commit,
    prepared.map(({ data }) => rowKeyOf(data)),
  );
  const rows: Decision[] = [];
  const envelopes: { entryIndex: bigint; envelope: SealedEnvelope }[] = [];
  for (const { data, sealed } of prepared) {
    const key = keyOf(gate.id, rowKeyOf(data).decision_id);
    const earlier = known.get(key);
    if (
      earlier &&
      (earlier.verdict !== UNGOVERNED || earlier.envelopeHash !== data.envelope_hash)
    ) {
      throw new Refusal("invalid_request", `The record_id ${data.record_id} is another action's.`);
    }
    if (earlier) continue;
    const at = commit.append("action.ungoverned", actor, data);
    const row = ungovernedRow(commit.orgId, data, at);
    known.set(key, row);
    rows.push(row);
    envelopes.push({ entryIndex: at.index, envelope: sealed });
  }
  await insertDecisions(commit, rows);
  await keepEnvelopes(commit, envelopes);
  return { logged: rows.length, repeated: prepared.length - rows.length };
}
