import { isInAny } from "@/lib/core/approval-rules/quorum";
import { holdingRuleIds, ruleIdWarnings, unknownRuleIds } from "@/lib/core/approval-rules/rule-ids";
import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import { counted } from "@/lib/core/base/numbers";
import type { ApprovalRule } from "@/lib/core/protocol/approval-rule";
import { userActor } from "@/lib/core/protocol/entries";
import { limits } from "@/lib/core/protocol/limits";
import { normaliseToken } from "@/lib/core/protocol/normalise";
import { type Person, roleMay } from "@/lib/core/protocol/permissions";
import type { RuleBody, RuleItem } from "@/lib/core/protocol/rules-api";
import { STREAM_TYPE } from "@/lib/core/protocol/stream-api";
import type { Reader } from "@/lib/portal/db/platform";
import { readGateNames } from "@/lib/portal/gates/gate-names";
import { readControlsToShow } from "@/lib/portal/gates/read-controls";
import { endGrantsAgainstRules } from "@/lib/portal/grants/end-overruled";
import type { Commit } from "@/lib/portal/log/commit";
import {
  defineSetting,
  readSetting,
  readSettingDespiteDamage,
} from "@/lib/portal/log/read-settings";
import { requireTeams } from "@/lib/portal/people/read-teams";

const RECENT_HOLDS = 10_000;

const RULES = defineSetting(["approval_rule.saved", "approval_rule.removed"], (entries) => {
  const rules = new Map<string, ApprovalRule>();
  for (const entry of entries) {
    if (entry.type === "approval_rule.saved") rules.set(entry.data.rule.id, entry.data.rule);
    else rules.delete(entry.data.id);
  }
  return [...rules.values()];
});

/** Each channel's type, by its id. */
const CHANNEL_TYPES = defineSetting(["channel.saved", "channel.removed"], (entries) => {
  const types = new Map<string, string>();
  for (const { type, data } of entries) {
    if (type === "channel.saved") types.set(data.channel, data.type);
    else types.delete(data.channel);
  }
  return types;
});

/** The approval rules in force, in the order in which they were made. */
export function readRules(reader: Reader): Promise<ApprovalRule[]> {
  return readSetting(reader, RULES);
}

export function readRulesToShow(reader: Reader): Promise<ApprovalRule[]> {
  return readSettingDespiteDamage(reader, RULES);
}

/**
 * Replaces the rule `id`, or with null adds one. Holds that are open keep the rules that they
 * opened under.
 */
export async function saveRule(
  commit: Commit,
  by: Person,
  id: string | null,
  body: RuleBody,
): Promise<ApprovalRule> {
  if (id !== null) await findRule(commit, id);
  else if ((await readRules(commit)).length >= limits.approvalRules) {
    throw new Refusal(
      "invalid_request",
      `There can be at most ${limits.approvalRules} approval rules.`,
    );
  }
  await requireTeams(
    commit,
    [body, ...body.reminders].flatMap(({ teams }) => teams),
  );
  await requireChannels(
    commit,
    [body, ...body.reminders].flatMap(({ channels }) => channels),
  );
  const gates = await readGateNames(commit);
  const unknown = body.match.gate.find((gate) => !gates.has(gate));
  if (unknown !== undefined) {
    throw new Refusal(
      "invalid_request",
      `match.gate takes gates' ids, and there is no gate ${JSON.stringify(unknown)}.`,
    );
  }
  const rule = { id: id ?? newId("rule"), ...body };
  commit.append("approval_rule.saved", userActor(by), { rule });
  await endGrantsAgainstRules(commit, await readRules(commit));
  return rule;
}

export async function removeRule(commit: Commit, by: Person, id: string): Promise<void> {
  commit.append("approval_rule.removed", userActor(by), {
    id,
    name: (await findRule(commit, id)).name,
  });
  await endGrantsAgainstRules(commit, await readRules(commit));
}

/**
 * A rule may ask for more than the organisation has yet, so each comes with what stands in its way.
 */
export async function ruleItemsOf(reader: Reader, rules: ApprovalRule[]): Promise<RuleItem[]> {
  const { db, orgId } = reader;
  const ruleIds = await readRuleIds(reader, rules);
  const members = await db.member.findMany({
    where: { orgId, removedAt: null },
    include: { passkeys: { where: { removedAt: null }, select: { id: true } } },
  });
  return rules.map((rule) => {
    const entitled = members.filter(
      ({ role, teams }) => roleMay(role, "approve") && isInAny(teams, rule.teams),
    );
    const able = entitled.filter(
      ({ passkeys }) => !rule.require_passkey || passkeys.length > 0,
    ).length;
    const needed = counted(rule.approvals, "approval");
    const who = able === 0 ? "nobody" : `only ${counted(able, "member")}`;
    const how = able < entitled.length ? " with a passkey" : "";
    const lack = `It needs ${needed}, but ${who} can give one${how}`;
    const warnings = ruleIdWarnings(rule.match.rule, ruleIds);
    if (able < rule.approvals) {
      warnings.unshift(`${lack}. Until that changes, its holds cannot be approved.`);
    }
    return { forbid_grants: false, ...rule, warning: warnings.join(" ") || null };
  });
}

/** The policy's ids and, if `rules` name others, those of the latest holds from gates' own engines. */
async function readRuleIds(reader: Reader, rules: ApprovalRule[]): Promise<string[]> {
  const own = holdingRuleIds((await readControlsToShow(reader)).current.policy);
  const named = rules.flatMap(({ match }) => match.rule);
  if (unknownRuleIds(named, own).length === 0) return own;
  const reported = await reader.db.$queryRaw<{ rule: string }[]>`
    SELECT DISTINCT rule FROM (
      SELECT rule, policy FROM hold WHERE org_id = ${reader.orgId}
      ORDER BY opened_index DESC LIMIT ${RECENT_HOLDS}
    ) latest WHERE policy IS NULL`;
  return [...own, ...reported.map(({ rule }) => normaliseToken(rule))];
}

async function requireChannels(reader: Reader, ids: string[]): Promise<void> {
  const channels = await readSetting(reader, CHANNEL_TYPES);
  const unknown = ids.find((id) => !channels.has(id));
  if (unknown !== undefined) {
    throw new Refusal("invalid_request", `There is no channel ${JSON.stringify(unknown)}.`);
  }
  if (ids.some((id) => channels.get(id) === STREAM_TYPE)) {
    throw new Refusal(
      "invalid_request",
      "A rule cannot name a stream of the log, which gets every entry and tells nobody.",
    );
  }
}

export async function findRule(reader: Reader, id: string): Promise<ApprovalRule> {
  const rule = (await readRules(reader)).find((one) => one.id === id);
  if (!rule) throw new Refusal("not_found", "There is no such approval rule.");
  return rule;
}
