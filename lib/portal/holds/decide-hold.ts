import {
  isRequesterUnknown,
  objectionToMeans,
  objectionToVoter,
  tallyVotes,
} from "@/lib/core/approval-rules/quorum";
import { Refusal } from "@/lib/core/base/errors";
import { formatTime } from "@/lib/core/base/time";
import { type Authentication, memberRef, PORTAL, userActor } from "@/lib/core/protocol/entries";
import type { GrantTerms } from "@/lib/core/protocol/grant";
import type { SetDecisionBody } from "@/lib/core/protocol/deciding-api";
import type { PasskeyProof } from "@/lib/core/protocol/passkey-proof";
import type { Person } from "@/lib/core/protocol/permissions";
import { now } from "@/lib/portal/db/clock";
import { readControls } from "@/lib/portal/gates/read-controls";
import { endGrantsOfDenied } from "@/lib/portal/grants/end-grants";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import { requirePermission, stillEntitled } from "@/lib/portal/people/entitlement";
import type { Hold } from "@/prisma/generated/client";
import { changeHold, isDue } from "./change-hold";
import { giveGrant, readTerms, sourceOf, termsFor } from "./give-grant";
import { statusAt } from "./hold-items";
import { type Grantable, readGrantable } from "./offer-grant";
import { pauseAgents } from "./pause-agents";
import { termsOf } from "./project-hold";
import { prepareToRemember, type Remember } from "./remember-denial";
import { checkSignedDecision, maskReason, requirePasskeyCurrent } from "./signed-decision";
import { findHold, type VerifiedHold, verifyHold } from "./verify-hold";

interface Ballot extends Pick<SetDecisionBody, "decision" | "reason" | "stop_session"> {
  passkey: PasskeyProof | null;
  /** The grant that goes with it, and the id of the hold that this comes from. */
  grant: { hold: string; terms: GrantTerms } | null;
}

/**
 * Each hold stands or falls alone, and has its own entry. But if the hold that a grant comes from is
 * refused, so is the whole decision. The outcomes are in the order of `body.holds`.
 */
export async function decideHolds(
  portal: Portal,
  asker: Person,
  body: SetDecisionBody,
): Promise<(Hold | Refusal)[]> {
  const { decision } = body;
  requirePermission(asker, decision);
  if (body.stop_session) requirePermission(asker, "stop_sessions");
  if (body.stop_session && decision !== "deny") {
    throw new Refusal("invalid_request", "stop_session goes only with a denial.");
  }
  const ids = body.holds.map(({ id }) => id);
  const reason = await maskReason(portal, { id: { in: ids } }, body.reason);
  const grant = await readGrantAsked(portal, body);
  const passkey = await checkSignedDecision(portal, asker, { ...body, reason }, grant?.terms);
  const ballot = { decision, reason, passkey, grant, stop_session: body.stop_session };
  const outcomes = new Map<string, Hold | Refusal>();
  // A hold goes round again only when someone else voted on it meanwhile, and each person does that
  // once.
  while (outcomes.size < body.holds.length) {
    const verified: VerifiedHold[] = [];
    for (const named of body.holds.filter(({ id }) => !outcomes.has(id))) {
      const found = await verifyNamed(portal, named);
      if (named.id === grant?.hold) {
        if (found instanceof Refusal) throw found;
        verified.unshift(found);
      } else if (found instanceof Refusal) outcomes.set(named.id, found);
      else if (body.stop_session && found.hold.policy === null) {
        outcomes.set(
          named.id,
          new Refusal(
            "invalid_request",
            "The built-in engine did not open this hold, so it cannot stop its session. Nothing was decided.",
          ),
        );
      } else verified.push(found);
    }
    if (verified.length === 0) break;
    const remember = prepareToRemember(portal, decision === "deny" ? verified : []);
    const results = await portal.log.commit(
      (commit) => voteOnAll(commit, portal, asker, verified, ballot, remember),
      verified.length,
    );
    for (const [id, result] of results) if (result) outcomes.set(id, result);
  }
  return body.holds.map(({ id }) => outcomes.get(id) as Hold | Refusal);
}

async function readGrantAsked(
  portal: Portal,
  { grant: wish, decision, holds }: SetDecisionBody,
): Promise<Ballot["grant"]> {
  if (!wish) return null;
  const ids = holds.map(({ id }) => id);
  const hold = sourceOf(wish, decision, ids);
  return { hold, terms: await readTerms(portal, hold, wish) };
}

async function verifyNamed(
  { log }: Portal,
  { id, digest }: SetDecisionBody["holds"][number],
): Promise<VerifiedHold | Refusal> {
  try {
    const found = await log.snapshot((reader) => verifyHold(reader, log, id));
    const { hold, altered } = found;
    if (altered) {
      throw (
        (await log.problem()) ?? new Refusal("record_altered", `${altered} It cannot be decided.`)
      );
    }
    return digest === hold.digest
      ? found
      : new Refusal(
          "digest_mismatch",
          "The digest is not this hold's, so you may have reviewed another action. Nothing was decided.",
        );
  } catch (error) {
    if (
      error instanceof Refusal &&
      (error.code === "not_found" || error.code === "record_altered")
    ) {
      return error;
    }
    throw error;
  }
}

async function voteOnAll(
  commit: Commit,
  portal: Portal,
  asker: Person,
  verifiedHolds: VerifiedHold[],
  ballot: Ballot,
  remember: Remember,
): Promise<Map<string, Hold | Refusal | null>> {
  const { decision, reason } = ballot;
  const person = await stillEntitled(commit, asker, decision);
  if (ballot.passkey) await requirePasskeyCurrent(commit, ballot.passkey);
  const controls = decision === "approve" ? await readControls(commit) : null;
  const outcomes = new Map<string, Hold | Refusal | null>();
  for (const found of verifiedHolds) {
    const verified = found.hold;
    const terms = ballot.grant?.hold === verified.id ? ballot.grant.terms : null;
    const current = await findHold(commit, verified.id);
    // What was verified is what gets signed. Only its votes, its reminders and how it ended can have
    // changed since.
    const hold = current.status === "pending" ? { ...verified } : current;
    // The expiry stands although the vote is then refused.
    if (isDue(commit, hold)) await changeHold(commit, hold, "hold.expired", PORTAL, {});
    const pause = controls?.whyPaused(verified.gateId, verified.session) ?? null;
    const outcome = await commit.attempt(async () => {
      requireOpen(hold, pause);
      // Only votes that were held against the signed log may count, so null sends it round again.
      if (current.voters.length !== verified.voters.length) return null;
      if (!terms) return vote(commit, person, hold, ballot, null);
      // A rule may have been saved, or another call denied, since the terms were read.
      const grantable = await readGrantable(commit, portal, found);
      const giving = { source: found, grantable, terms: termsFor(grantable, terms) };
      return vote(commit, person, hold, ballot, giving);
    });
    // The hold that a grant comes from is first, so nothing has been decided yet.
    if (terms && outcome instanceof Refusal) throw outcome;
    if (terms && outcome === null) return outcomes;
    if (decision === "deny" && outcome && !(outcome instanceof Refusal)) {
      const denied = found.envelope.state === "kept" ? found.envelope.value : null;
      await remember(commit, hold);
      await endGrantsOfDenied(commit, hold, denied);
    }
    if (ballot.stop_session && outcome && !(outcome instanceof Refusal)) {
      await pauseAgents(commit, person, {
        gate: verified.gateId,
        session: verified.session,
        reason,
      });
    }
    outcomes.set(verified.id, outcome);
  }
  return outcomes;
}

function requireOpen(hold: Hold, pause: string | null): void {
  // The database's clock may be behind, so the deadline must be ahead by this server's too.
  const status = statusAt(hold, now());
  if (status !== "pending") throw new Refusal("hold_closed", closedSentence({ ...hold, status }));
  if (pause) throw new Refusal("paused", `${pause} Nothing can be approved until that ends.`);
}

async function vote(
  commit: Commit,
  person: Person,
  hold: Hold,
  { decision, reason, passkey }: Ballot,
  giving: { source: VerifiedHold; grantable: Grantable; terms: GrantTerms } | null,
): Promise<Hold> {
  const terms = termsOf(hold);
  const members =
    hold.voters.length === 0
      ? []
      : await commit.db.member.findMany({ where: { id: { in: hold.voters }, removedAt: null } });
  const { counted, lacking } = tallyVotes(terms, [
    ...hold.voters.flatMap((id) => members.filter((member) => member.id === id)),
    person,
  ]);
  const isShort = decision === "approve" && lacking > 0;
  // Someone who has approved can still deny, or complete a quorum that another voter's regained
  // right has filled.
  if (isShort && hold.voters.includes(person.id)) {
    throw new Refusal(
      "already_voted",
      "You have already approved this hold. It waits for someone else.",
    );
  }
  const authentication = passkey ? "passkey" : authenticationOf(person);
  const objection =
    objectionToVoter(terms, person, decision) ??
    (decision === "approve" ? objectionToMeans(terms.rules, authentication) : null);
  if (objection) throw new Refusal(objection.code, objection.detail);

  const details = {
    digest: hold.digest,
    envelope_hash: hold.envelopeHash,
    decision,
    reason,
    person: { ...memberRef(person), role: person.role, teams: person.teams },
    authentication,
    api_token: person.via.kind === "api_token" ? person.via.id : null,
    ...(person.via.kind === "chat" && {
      chat: { workspace: person.via.workspace, user: person.via.user },
    }),
    passkey,
    requester_unknown: isRequesterUnknown(terms),
    ...(giving && { grant: giving.terms }),
  };
  if (isShort) await changeHold(commit, hold, "hold.voted", userActor(person), details);
  else {
    await changeHold(commit, hold, "hold.decided", userActor(person), {
      ...details,
      approvers: decision === "approve" ? counted.map(memberRef) : [],
    });
    if (giving) {
      await giveGrant(commit, giving.source, giving.grantable, { person, vote: details }, counted);
    }
  }
  return hold;
}

function authenticationOf({ via }: Person): Authentication {
  return via.kind === "session" ? via.method : via.kind;
}

function closedSentence({ status, decidedBy, closedAt, closedReason, expiresAt }: Hold): string {
  const when = formatTime(closedAt ?? 0n);
  if (status === "expired") {
    return `This hold expired at ${formatTime(expiresAt)}, before your decision arrived.`;
  }
  if (status === "withdrawn") {
    return `This hold was withdrawn at ${when}, before your decision arrived.`;
  }
  if (status === "resolved_at_gate") {
    return `This hold was resolved at the gate at ${when}, before your decision arrived.`;
  }
  return `${decidedBy} already ${status} this hold at ${when}: “${closedReason}”`;
}
