// Which grants can come of a hold. The page's offer and the decision itself both ask here.
import { matchRules } from "@/lib/core/approval-rules/match-rules";
import { Refusal } from "@/lib/core/base/errors";
import type { TreeHead } from "@/lib/core/crypto/merkle-proofs";
import { areNoStricter, isNoRiskier, movedWith, type Risk } from "@/lib/core/grants/covers";
import { mayBeCovered, reachesFor, whyNotGrantable } from "@/lib/core/grants/grantable";
import { areUnchanged, budgetsPassed, costOf, verbsOf } from "@/lib/core/grants/risk";
import { scopeHash, scopeOf } from "@/lib/core/grants/scope";
import { moneyBounds, narrowestTerms } from "@/lib/core/grants/terms";
import { type Action, readAction } from "@/lib/core/policy/read-action";
import type { Entry, EntryData } from "@/lib/core/protocol/entries";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import type { GrantMoney, Reach } from "@/lib/core/protocol/grant";
import type { GrantOffer, OfferedScope } from "@/lib/core/protocol/grants-api";
import { limits } from "@/lib/core/protocol/limits";
import { onlyOwn, type Person } from "@/lib/core/protocol/permissions";
import { argumentsLine } from "@/lib/core/wording/arguments-line";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import { readableEnvelope, withEnvelopes } from "@/lib/portal/envelopes/read-envelopes";
import { readControls } from "@/lib/portal/gates/read-controls";
import { findGate } from "@/lib/portal/gates/read-gates";
import { sharesScope } from "@/lib/portal/grants/end-grants";
import { findLiveGrants } from "@/lib/portal/grants/grant-rows";
import type { Portal } from "@/lib/portal/log/log";
import { proveEntry } from "@/lib/portal/log/prove";
import type { Hold } from "@/prisma/generated/client";
import { readRules } from "./approval-rules";
import { holdItemsOf, statusAt } from "./hold-items";
import { readActionAside, scopeSentenceAside, whyNotGrantableAside } from "./large-holds";
import type { VerifiedHold } from "./verify-hold";

export interface Grantable {
  /** The entry of the engine's decision to hold it. */
  held: EntryData<"decision.made">;
  envelope: ExactObject;
  risk: Risk;
  money: GrantMoney | null;
  /** The default first. */
  scopes: { reach: Reach; scope: string; scope_hash: string }[];
}

/** With more denials than this, a session gets only grants of the very same call. */
const MOST_DENIALS = 100;

export function refuseGrant(why: string): Refusal {
  return new Refusal("grant_refused", why);
}

/** Refuses, with a sentence for the reviewer, if no grant can come of the hold. */
export async function readGrantable(
  reader: Reader,
  portal: Portal,
  { hold, opening, envelope: kept, altered }: VerifiedHold,
): Promise<Grantable> {
  if (hold.taskId !== null) throw refuseGrant("A task is reviewed each time.");
  if (!opening?.engine || hold.session === null) {
    throw refuseGrant("Its gate has an engine of its own, which knows nothing of grants.");
  }
  if (opening.route_to) throw refuseGrant("It is another route to what a person denied.");
  if (statusAt(hold, now()) !== "pending") {
    throw new Refusal("hold_closed", "The hold is no longer waiting.");
  }
  if (altered || kept.state !== "kept") throw refuseGrant("The action cannot be shown.");
  await requireRulesAllow(reader, opening);
  const head = await portal.log.head(reader);
  const { held, action, risk } = await readRisk(reader, portal, head, hold, kept.value);
  const objection =
    reader !== portal
      ? whyNotGrantable(kept.value, action)
      : await whyNotGrantableAside(kept.value, action);
  if (objection) throw refuseGrant(objection);
  const live = await findLiveGrants(reader, now(), { gateId: hold.gateId, session: hold.session });
  if (live.length >= limits.sessionGrants) {
    throw refuseGrant(`A session can have at most ${limits.sessionGrants} live grants.`);
  }

  const reaches = await withoutDenied(reader, hold, kept.value, reachesFor(kept.value, action));
  const scopes = reaches.flatMap((reach) => {
    const scope = scopeOf(kept.value, reach, held);
    return scope === null ? [] : { reach, scope, scope_hash: scopeHash(kept.salt, scope) };
  });
  return { held, envelope: kept.value, risk, money: moneyBounds(costOf(action)), scopes };
}

async function requireRulesAllow(reader: Reader, opening: EntryData<"hold.opened">): Promise<void> {
  const { gate, matched_on, approval_rules, engine } = opening;
  const current = matchRules(await readRules(reader), gate, matched_on);
  const forbidding = [...approval_rules, ...current].find((rule) => rule.forbid_grants);
  if (forbidding) throw refuseGrant(`The rule “${forbidding.name}” allows no grants.`);
  const controls = await readControls(reader);
  const then = controls.versions[(engine?.policy ?? 0) - 1]?.data.policy;
  if (
    !areNoStricter(current, approval_rules) ||
    !areUnchanged(matched_on.rules, then, controls.current.policy)
  ) {
    throw refuseGrant("The rules for this action have changed since it was held.");
  }
}

/** From the hold's opening, and the engine's decision, which is the entry after that. */
async function readRisk(
  reader: Reader,
  portal: Portal,
  head: TreeHead,
  { openedIndex, gateId }: Hold,
  envelope: ExactObject,
): Promise<{ held: Grantable["held"]; action: Action; risk: Risk }> {
  const opened = (await proveEntry(reader, head, Number(openedIndex))).entry;
  const made = (await proveEntry(reader, head, Number(openedIndex) + 1)).entry;
  if (opened.type !== "hold.opened" || made.type !== "decision.made") {
    throw refuseGrant("The log has no decision of the engine's to hold it.");
  }
  const held = made.data;
  const controls = await readControls(reader);
  const { policy } = controls.versions[held.policy - 1]?.data ?? controls.current;
  // A commit or a snapshot must not wait for a thread.
  const read = reader !== portal ? readAction : readActionAside;
  const action = await read(envelope, await findGate(reader, gateId), { policy, url: portal.url });
  const { matched_on, approval_rules } = opened.data;
  const risk = {
    action: held.action,
    verbs: verbsOf(matched_on),
    rules: matched_on.rules,
    budgets: budgetsPassed(policy.budgets, action, held.used),
    approval_rules,
  };
  return { held, action, risk };
}

/** Leaves out a reach that would take in another call that was denied in this session. */
async function withoutDenied(
  reader: Reader,
  { gateId, session }: Hold,
  envelope: ExactObject,
  reaches: Reach[],
): Promise<Reach[]> {
  if (reaches.length === 1) return reaches;
  const holds = await reader.db.hold.findMany({
    where: { gateId, session, status: "denied" },
    take: MOST_DENIALS + 1,
  });
  if (holds.length > MOST_DENIALS) return ["command"];
  let left = reaches;
  let unread = holds.length;
  for await (const [, denied] of envelopesOf(reader, holds)) {
    unread -= 1;
    if (sharesScope(denied, envelope, "command")) continue;
    left = left.filter((reach) => !sharesScope(denied, envelope, reach));
  }
  // A denied call that has been erased may have been any.
  return unread === 0 ? left : ["command"];
}

async function* envelopesOf(reader: Reader, holds: Hold[]): AsyncGenerator<[Hold, ExactObject]> {
  const openings = holds.map((hold) => ({ index: Number(hold.openedIndex), hold }));
  for await (const [{ hold }, kept] of withEnvelopes(reader, openings)) {
    if (typeof kept !== "string") yield [hold, readableEnvelope(kept.body)];
  }
}

/** Each member's latest approval of the hold. */
export function approvalsOf({ history }: VerifiedHold): Map<string, EntryData<"hold.voted">> {
  const votes = history.flatMap(({ entry }): Entry<"hold.voted">[] =>
    entry?.type === "hold.voted" ? [entry] : [],
  );
  return new Map(votes.map(({ data }) => [data.person.id, data]));
}

export async function offerGrant(
  portal: Portal,
  person: Person,
  verified: VerifiedHold,
): Promise<GrantOffer> {
  try {
    const grantable = await readGrantable(portal, portal, verified);
    const { envelope, money } = grantable;
    const votes = [...approvalsOf(verified).values()];
    const proposed = narrowestTerms(votes.map(({ grant }) => grant));
    if (votes.length > 0 && !proposed) {
      return { refused: "An earlier approver gave no grant, or gave another." };
    }
    const uses = proposed?.uses ?? limits.grantUses.usual;
    const covered = await readCovered(portal, portal, person, verified.hold, grantable);
    const offered = grantable.scopes
      .filter(({ scope_hash }) => scope_hash === (proposed?.scope_hash ?? scope_hash))
      .map(async ({ reach, scope_hash }) => ({
        reach,
        sentence: await scopeSentenceAside(envelope, { reach, uses, money }),
        scope_hash,
        covered_holds: covered.get(reach) ?? [],
      }));
    const scopes = await Promise.all(offered);
    if (scopes.length === 0) return { refused: "An action in its scope has been denied." };
    return { scopes, uses, money, proposed };
  } catch (error) {
    if (error instanceof Refusal) return { refused: error.message };
    throw error;
  }
}

/** For each reach, the other waiting holds that the grant would have allowed. */
async function readCovered(
  reader: Reader,
  portal: Portal,
  person: Person,
  { id, gateId, session, credentialId }: Hold,
  { held, risk, money, scopes }: Grantable,
): Promise<Map<Reach, OfferedScope["covered_holds"]>> {
  const waiting = await reader.db.hold.findMany({
    where: {
      gateId,
      session,
      credentialId,
      requesterId: onlyOwn(person),
      id: { not: id },
      policy: { not: null },
      status: "pending",
      expiresAt: { gt: now() },
    },
    orderBy: { openedIndex: "asc" },
    take: limits.setSize - 1,
  });
  const covered = new Map(scopes.map(({ reach }): [Reach, Hold[]] => [reach, []]));
  const head = await portal.log.head(reader);
  const lines = new Map<string, string | null>();
  let moved = 0;
  for await (const [hold, envelope] of envelopesOf(reader, waiting)) {
    const shared = scopes.filter(({ reach, scope }) => scopeOf(envelope, reach, held) === scope);
    if (shared.length === 0) continue;
    const other = await readRisk(reader, portal, head, hold, envelope);
    const total = movedWith(money, moved, costOf(other.action));
    if (total === null || !isNoRiskier(other.risk, risk)) continue;
    moved = total;
    lines.set(hold.id, argumentsLine(envelope));
    for (const { reach } of shared) {
      if (mayBeCovered(envelope, other.action, reach)) covered.get(reach)?.push(hold);
    }
  }
  const listed = new Map<Reach, OfferedScope["covered_holds"]>();
  for (const [reach, holds] of covered) {
    const items = holds.length === 0 ? [] : await holdItemsOf(reader, holds);
    listed.set(
      reach,
      items.map(({ id, digest, sentence, summary }) => ({
        id,
        digest,
        sentence,
        summary,
        arguments: lines.get(id) ?? null,
      })),
    );
  }
  return listed;
}
