import { matchRules } from "@/lib/core/approval-rules/match-rules";
import { newId } from "@/lib/core/base/ids";
import { formatTime, SECOND } from "@/lib/core/base/time";
import type { Controls } from "@/lib/core/policy/controls";
import type { Judgement } from "@/lib/core/policy/judge";
import { ENGINE, type EnvelopeSeal } from "@/lib/core/protocol/entries";
import { numberAt, textAt } from "@/lib/core/protocol/envelope";
import { readRules } from "@/lib/portal/holds/approval-rules";
import { remarksOn, ruleFactsOf } from "@/lib/portal/holds/hold-facts";
import { openedHold } from "@/lib/portal/holds/project-hold";
import { expectHeartbeats, promisesHeartbeats } from "@/lib/portal/holds/waiters";
import type { Commit } from "@/lib/portal/log/commit";
import type { Hold } from "@/prisma/generated/client";
import { newWireId, type Request } from "./read-request";

/** Time for a client that has just seen the approval to spend it. */
const GRACE_SECONDS = 60;

/** The caller keeps the envelope beside the hold's opening. */
export async function holdAction(
  commit: Commit,
  request: Request,
  seal: EnvelopeSeal,
  { rule, reason, matched }: Judgement,
  { version, policy }: Controls["current"],
): Promise<Hold> {
  const { gate, agent } = request.caller;
  const { judged, correction } = request.action;
  const envelope = request.envelope.value;
  const held = { envelope, reading: correction?.reading ?? null };
  const rules = await readRules(commit);
  const wait = numberAt(envelope, "context", "max_wait_seconds");
  const seconds =
    wait === null || wait < 0
      ? policy.hold_seconds
      : Math.min(policy.hold_seconds, Math.ceil(wait) + GRACE_SECONDS);
  const reported = {
    verb: textAt(envelope, "action", "verb") ?? "",
    environment: textAt(envelope, "target", "environment") ?? "",
    ...{
      system: judged.system,
      count: judged.count,
      agent_id: judged.agent_id,
      rule,
      reason,
      created_ts: formatTime(commit.time),
    },
  };
  const facts = {
    ...ruleFactsOf(reported, held, gate),
    rules: matched.filter(({ effect }) => effect === "hold").map((match) => match.rule),
  };
  const data = {
    hold: newId("hold"),
    gate: gate.id,
    hold_id: newWireId(),
    decision_id: request.decisionId,
    envelope_hash: request.envelopeHash,
    envelope: seal,
    session: request.session,
    engine: { policy: version, agent: agent?.id ?? null },
    task: null,
    expires_at: formatTime(commit.time + BigInt(seconds) * SECOND),
    requester: agent?.member ?? null,
    ...remarksOn(held),
    matched_on: facts,
    approval_rules: matchRules(rules, gate.id, facts),
    reported,
  };
  const hold = openedHold(commit.orgId, data, commit.append("hold.opened", ENGINE, data));
  await commit.db.hold.create({ data: hold, select: { id: true } });
  if (promisesHeartbeats(request.envelope.value)) await expectHeartbeats(commit, [hold.id]);
  commit.wake(`feed:${gate.id}`);
  return hold;
}
