// What a session's earlier denials do to the verdict on its next action.
import type { Judgement, Match } from "@/lib/core/policy/judge";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { DecideReply } from "@/lib/core/protocol/engine-wire";
import { valueAt } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import { lastKnownSetting, readSetting } from "@/lib/portal/log/read-settings";
import type { Decision } from "@/prisma/generated/client";
import { Marker } from "./denial-marks";
import { type Denial, DENIALS } from "./standing-denials";

/** The part of the engine's request that matters here. */
interface Asked {
  caller: { gate: { id: string }; agent: { member: { id: string } } | null };
  session: string;
  key: object | null;
  envelope: { value: ExactObject };
  action: { tool?: { envelope: ExactObject } };
}

export interface Recalled extends Judgement {
  /** Set if the action is one that a person denied, or another route to that. */
  denial?: Denial;
}

/** Reeflex's clients send neither a key nor this flag, and expect each try to be held afresh. */
export function remembersDenials(envelope: ExactObject, hasKey: boolean): boolean {
  return hasKey || valueAt(envelope, "meta", "remember_denials") === true;
}

/** A denial outranks every allowance, and gives way only to a rule that denies. */
export async function recallDenials(
  commit: Commit,
  { caller, session, key, envelope: { value: sent }, action }: Asked,
  judged: Judgement,
): Promise<Recalled> {
  if (!remembersDenials(sent, key !== null)) return judged;
  const asker = { gate: caller.gate.id, session, requester: caller.agent?.member.id ?? null };
  const standing = (await readSetting(commit, DENIALS)).standing(asker, commit.time);
  if (standing.length === 0) return judged;

  const marker = new Marker(commit, asker);
  const mark = marker.actionMark(sent);
  const same = standing.find(({ marks }) => marks.action === mark);
  if (same) {
    const reason = `${same.denied_by} already denied this action, and said: “${same.reason}”`;
    return overruled(judged, same, { rule: RULES.deniedBefore, effect: "deny", reason });
  }
  const isRouteTo = marker.routeTest(action.tool?.envelope ?? sent);
  const other = standing.find(({ marks }) => isRouteTo(marks));
  if (!other) return judged;
  const reason = `Another route to what ${other.denied_by} denied, who said: “${other.reason}”`;
  return overruled(judged, other, { rule: RULES.anotherRoute, effect: "hold", reason });
}

/** The rules that would have held it stay, so that their approval rules still apply. */
function overruled(judged: Judgement, denial: Denial, match: Match): Recalled {
  // A rule's denial stays too, but observe mode must know that a person said no.
  if (judged.verdict === "deny") return { ...judged, denial };
  return {
    verdict: match.effect === "deny" ? "deny" : "require_approval",
    rule: match.rule,
    reason: match.reason,
    matched: [match, ...judged.matched.filter(({ effect }) => effect === "hold")],
    denial,
  };
}

/** A refusal links to the hold that was denied. It has no `hold_id`, since nothing is to wait for. */
export function linkToDenial(portal: Portal, decision: Decision): Partial<DecideReply> {
  const { rule, gateId: gate, session, requesterId: requester, holdId } = decision;
  if (rule !== RULES.deniedBefore || session === null) return {};
  const denial = lastKnownSetting(portal, DENIALS).find({ gate, session, requester }, holdId);
  return denial ? { hold_url: `${portal.url}/app/holds?hold=${denial.hold}` } : {};
}
