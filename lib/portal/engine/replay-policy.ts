import { NOTHING_USED } from "@/lib/core/policy/budgets";
import { conductOf } from "@/lib/core/policy/conduct";
import { matchCustomRules } from "@/lib/core/policy/custom-rules";
import { judge, type Judgement } from "@/lib/core/policy/judge";
import { type Action, readAction } from "@/lib/core/policy/read-action";
import { readsStory } from "@/lib/core/policy/story";
import type { Situation } from "@/lib/core/policy/rule-variables";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { Entry } from "@/lib/core/protocol/entries";
import { type ExactObject, parseExact } from "@/lib/core/protocol/exact-json";
import type { CustomRule, Policy } from "@/lib/core/protocol/policy";
import type { Replay } from "@/lib/core/protocol/policy-api";
import { sentenceOf } from "@/lib/core/wording/word-action";
import type { Reader } from "@/lib/portal/db/platform";
import { withEnvelopes } from "@/lib/portal/envelopes/read-envelopes";
import { readControls } from "@/lib/portal/gates/read-controls";
import type { Portal } from "@/lib/portal/log/log";
import { readEntries } from "@/lib/portal/log/read-entries";
import { readStories } from "./read-stories";
import { OMITTED } from "@/lib/core/protocol/shorten-envelope";
import { storyQuestion } from "./story-marks";

const MOST_REPLAYED = 2000;
const TIME_LIMIT_MS = 10_000;
const LISTED_A_KIND = 30;
const NOT_KEPT = "(not kept)";
const STRICTNESS = { allow: 0, require_approval: 1, deny: 2 };

/**
 * Judges the engine's latest decisions under the published policy and under `draft`, so that only
 * the draft's own effect shows.
 * Each is judged with the budgets that its session and its gate had really used by then, with its
 * story as it was, and with no pause or observe mode.
 */
export async function replayPolicy(
  portal: Portal,
  draft: Policy,
  signal: AbortSignal,
): Promise<Replay> {
  const { policy: published } = (await readControls(portal)).current;
  const gates = new Map(
    (await portal.db.gate.findMany({ where: { orgId: portal.orgId } })).map((gate) => [
      gate.id,
      gate,
    ]),
  );
  const replay: Replay = {
    replayed: 0,
    since: null,
    erased: 0,
    partial: 0,
    looser: 0,
    stricter: 0,
    other_rule: 0,
    changes: [],
  };
  const changed = changedConditions(published, draft);
  const readsArguments = changed.some((when) => /\b(params|context)\b/.test(when));
  const readsDestinations = changed.some((when) => /destinations\b/.test(when));
  const endsAt = performance.now() + TIME_LIMIT_MS;
  for await (const [{ entry }, row] of withEnvelopes(portal, await readLatest(portal))) {
    if (signal.aborted || performance.now() > endsAt) break;
    const gate = gates.get(entry.data.gate);
    if (typeof row === "string" || !gate) {
      replay.erased += 1;
      continue;
    }
    const envelope = parseExact(row.body) as ExactObject;
    const asker = { gate, requester: entry.data.requester?.email ?? null };
    const under = async (policy: Policy, action: Action): Promise<Judgement> => {
      const past = await pastOf(portal, policy, action, entry);
      return judge(policy, action, {
        pause: null,
        used: entry.data.used ?? NOTHING_USED,
        gateMoney: entry.data.gate_money,
        custom: matchCustomRules(policy.rules, action, { ...asker, ...past }),
      });
    };
    const before = readAction(envelope, gate, { policy: published, url: portal.url });
    const action = readAction(envelope, gate, { policy: draft, url: portal.url });
    const from = await under(published, before);
    const to = await under(draft, action);
    replay.replayed += 1;
    replay.since = entry.time;
    const isRedefined = before.tool?.logged.is !== action.tool?.logged.is;
    const mayNameOthers = !action.effects?.length && action.judged.verb === "emit";
    const partial =
      (readsArguments && OMITTED in envelope) ||
      ((isRedefined || (readsDestinations && mayNameOthers)) && lacksArguments(envelope));
    if (partial) replay.partial += 1;
    // Slow rules must not keep gates waiting.
    await new Promise(setImmediate);
    if (from.verdict === to.verdict && from.rule === to.rule) continue;
    const kind = kindOfChange(from, to);
    replay[kind] += 1;
    if (replay[kind] > LISTED_A_KIND) continue;
    const error = to.matched[0]?.error ?? null;
    replay.changes.push({
      entry: entry.index,
      time: entry.time,
      sentence: sentenceOf(action.judged, row),
      summary: row.summary || null,
      from,
      to,
      error,
      partial,
    });
  }
  const loosening = ({ from, to }: Replay["changes"][number]): number =>
    Math.sign(STRICTNESS[from.verdict] - STRICTNESS[to.verdict]) || -2;
  return { ...replay, changes: replay.changes.toSorted((a, b) => loosening(b) - loosening(a)) };
}

/**
 * The story as it was before this decision. An allowed action's recipients are not kept, but its
 * entry shows how many of them were new.
 */
async function pastOf(
  portal: Portal,
  { rules }: Policy,
  action: Action,
  { index, data }: Entry<"decision.made">,
): Promise<Partial<Situation>> {
  if (rules.length === 0) return {};
  const { sent_to: sentTo, reached = [] } = data.firsts ?? {};
  const kept = conductOf(action);
  const sends = kept.sends || sentTo !== undefined;
  const question = storyQuestion(portal, data.gate, data.session, { ...kept, sends });
  const hashes = [...question.hashes.values()];
  const lost = (sentTo ?? reached).filter((hash) => !hashes.includes(hash)).map(() => NOT_KEPT);
  const conduct = { ...kept, sends, destinations: [...kept.destinations, ...lost] };
  if (!readsStory(rules)) return { conduct };
  const stories = await readStories(portal, [question], true);
  return { conduct, story: stories.storyOf({ ...question, conduct }, index) };
}

function lacksArguments(envelope: ExactObject): boolean {
  const omitted = envelope[OMITTED];
  return Array.isArray(omitted) && omitted.some((key) => String(key).startsWith("params."));
}

function changedConditions(...policies: Policy[]): string[] {
  const isInAll = ({ effect, when }: CustomRule): boolean =>
    policies.every(({ rules }) =>
      rules.some((rule) => rule.effect === effect && rule.when === when),
    );
  return policies.flatMap(({ rules }) =>
    rules.filter((rule) => !isInAll(rule)).map(({ when }) => when),
  );
}

/**
 * Newest first, each with the index of the entry that has its envelope. A resubmission is judged by
 * its hold, and not by the policy.
 */
async function readLatest(
  reader: Reader,
): Promise<{ index: number; entry: Entry<"decision.made"> }[]> {
  const stored = await readEntries(
    reader,
    { type: "decision.made" },
    { order: "desc", take: MOST_REPLAYED },
  );
  return stored.flatMap(({ entry }) => {
    if (
      entry?.type !== "decision.made" ||
      entry.data.matched.some((rule) => rule === RULES.resubmission || rule === RULES.validation)
    ) {
      return [];
    }
    // A hold's opening comes just before its decision.
    return [{ index: entry.data.envelope ? entry.index : entry.index - 1, entry }];
  });
}

function kindOfChange(from: Judgement, to: Judgement): "other_rule" | "stricter" | "looser" {
  if (from.verdict === to.verdict) return "other_rule";
  return STRICTNESS[to.verdict] > STRICTNESS[from.verdict] ? "stricter" : "looser";
}
