// Judges each vote again from the entries alone. The portal's own check and the offline verifier
// both use it.
import canonicalize from "canonicalize";
import type { ApprovalRule } from "@/lib/core/protocol/approval-rule";
import type { Entry } from "@/lib/core/protocol/entries";
import { NO_GATE } from "@/lib/core/protocol/task";
import { challengeOf, type Enrolment, isGoodAssertion } from "./check-assertion";
import { matchRules, pinnedEnvironment, type GateScope } from "./match-rules";
import { objectionToMeans, objectionToVoter, tallyVotes, type Terms, type Voter } from "./quorum";

type Vote = Entry<"hold.voted" | "hold.decided">;

const ENDINGS = ["hold.decided", "hold.expired", "hold.withdrawn", "hold.resolved_at_gate"];

export class VoteAudit {
  readonly counts = { votes: 0, signatures: 0 };
  readonly #members = new Map<string, Voter & { email: string }>();
  readonly #passkeys = new Map<string, Enrolment & { owner: string }>();
  /** By member: the Slack account that is linked now. */
  readonly #chatLinks = new Map<string, { workspace: string; user: string }>();
  readonly #rules = new Map<string, ApprovalRule>();
  readonly #gates = new Map<string, GateScope>();
  readonly #openHolds = new Map<string, { terms: Terms; voters: string[] }>();

  constructor(private readonly origin: string) {}

  /** The approval rules in force, in the order of their making. */
  get rules(): ApprovalRule[] {
    return [...this.#rules.values()];
  }

  member(id: string): Voter | undefined {
    return this.#members.get(id);
  }

  isEnrolled(credential: string): boolean {
    return this.#passkeys.has(credential);
  }

  static concerns({ type }: Entry): boolean {
    return /^(hold|member|passkey|approval_rule|gate)\./.test(type);
  }

  /**
   * Takes the entries that concern it, in order. Returns why one could not have been written by a
   * sound portal, or null.
   */
  async take(entry: Entry): Promise<string | null> {
    const { type, data } = entry;
    if (type === "member.joined") {
      this.#members.set(data.member.id, { ...data.member, role: data.role, teams: [] });
    }
    if (type === "member.role_changed") {
      Object.assign(this.#members.get(data.member.id) ?? {}, { role: data.to });
    }
    if (type === "member.teams_changed") {
      Object.assign(this.#members.get(data.member.id) ?? {}, { teams: data.to });
    }
    if (type === "member.removed") this.#members.delete(data.member.id);
    if (type === "member.chat_linked") this.#chatLinks.set(data.member.id, data);
    if (type === "member.chat_unlinked") this.#chatLinks.delete(data.member.id);
    if (type === "passkey.enrolled") {
      this.#passkeys.set(data.credential, { ...data, owner: data.member.id });
    }
    if (type === "passkey.removed") this.#passkeys.delete(data.credential);
    if (type === "approval_rule.saved") this.#rules.set(data.rule.id, data.rule);
    if (type === "approval_rule.removed") this.#rules.delete(data.id);
    if (type === "gate.registered") this.#gates.set(data.gate, data);
    if (entry.type === "hold.opened" && !this.#hasItsRules(entry)) {
      return `Entry ${entry.index} opens a hold under other approval rules than the log gives it at that point.`;
    }
    if (type === "hold.opened") {
      this.#openHolds.set(data.hold, {
        terms: { rules: data.approval_rules, requester: data.requester?.id ?? null },
        voters: [],
      });
    }
    const objection =
      entry.type === "hold.voted" || entry.type === "hold.decided"
        ? (this.#objectToVote(entry) ??
          this.#objectToChat(entry) ??
          (await this.#objectToSignature(entry)))
        : null;
    if ("hold" in data && data.hold && ENDINGS.includes(type)) this.#openHolds.delete(data.hold);
    return objection && `Entry ${entry.index} ${objection}.`;
  }

  /** A rule or a gate's environment can be hidden in the database for a moment, and put back. */
  #hasItsRules({
    data: { gate, task, matched_on, approval_rules },
  }: Entry<"hold.opened">): boolean {
    const { environment } = matched_on;
    const pinning =
      task && gate === NO_GATE.id
        ? { environment: null, workstation: false }
        : this.#gates.get(gate);
    if (
      !pinning ||
      pinnedEnvironment(environment, pinning, environment === "dev") !== environment
    ) {
      return false;
    }
    return canonicalize(approval_rules) === canonicalize(matchRules(this.rules, gate, matched_on));
  }

  #objectToVote(vote: Vote): string | null {
    const { person, decision, authentication } = vote.data;
    const hold = this.#openHolds.get(vote.data.hold);
    // Whoever follows the holds' lives names that fault.
    if (!hold) return null;
    const voter = this.#members.get(person.id);
    if (voter?.email !== person.email || objectionToVoter(hold.terms, voter, decision)) {
      return "is a decision by someone whom the log does not show as entitled to it at that point";
    }
    if (vote.type === "hold.voted" && hold.voters.includes(voter.id)) {
      return "is a second approval by the same person";
    }
    hold.voters.push(voter.id);
    this.counts.votes += 1;
    if (decision === "deny") {
      return vote.type === "hold.voted" ? "is a denial that did not end its hold" : null;
    }
    if (objectionToMeans(hold.terms.rules, authentication)) {
      return "is an approval that was not authenticated as its hold's rules demand";
    }
    if (vote.type === "hold.voted") return null;
    const { counted, lacking } = tallyVotes(
      hold.terms,
      hold.voters.flatMap((id) => this.#members.get(id) ?? []),
    );
    if (lacking > 0) return "approves a hold that lacked the approvals that its rules demand";
    const identities = (people: { id: string; email: string }[]): string =>
      JSON.stringify(people.map(({ id, email }) => [id, email]));
    if (identities(counted) === identities(vote.data.approvers)) return null;
    return "names other approvers than those whose votes count";
  }

  #objectToChat({ data: { authentication, chat, person } }: Vote): string | null {
    if ((authentication === "chat") !== (chat !== undefined)) {
      return "says that it came through chat and names no account there, or the reverse";
    }
    const link = this.#chatLinks.get(person.id);
    if (!chat || (link?.workspace === chat.workspace && link.user === chat.user)) return null;
    return "came from a chat account that the log does not show as that person's at that point";
  }

  async #objectToSignature({
    data: { passkey, authentication, person, decision, reason, digest, grant },
  }: Vote): Promise<string | null> {
    if ((authentication === "passkey") !== (passkey !== null)) {
      return "says that a passkey signed it and has no signature, or the reverse";
    }
    if (!passkey) return null;
    const { signed } = passkey;
    const enrolment = this.#passkeys.get(passkey.credential);
    if (enrolment?.owner !== person.id) {
      return "is signed by a passkey that the log does not show as that person's at that point";
    }
    const isSorted = signed.digests.every(
      (one, position) => one >= (signed.digests[position - 1] ?? ""),
    );
    if (
      signed.origin !== this.origin ||
      signed.person !== person.id ||
      signed.decision !== decision ||
      signed.reason !== reason ||
      !signed.digests.includes(digest) ||
      (grant && canonicalize(signed.grant) !== canonicalize(grant)) ||
      !isSorted
    ) {
      return "is not the decision that its passkey signed";
    }
    if (!(await isGoodAssertion(passkey, challengeOf(signed), enrolment))) {
      return "has a passkey signature that does not verify";
    }
    this.counts.signatures += 1;
    return null;
  }
}
