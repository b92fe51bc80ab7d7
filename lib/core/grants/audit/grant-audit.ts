// Judges each grant and each use again from the entries alone. The portal's own check and the
// offline verifier both use it. Only the verifier works out scopes, which takes the envelopes.
import type { VoteAudit } from "@/lib/core/approval-rules/vote-audit";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { Entry } from "@/lib/core/protocol/entries";
import type { Policy } from "@/lib/core/protocol/policy";
import { type Approval, objectionToGiven, type SourceHold } from "./check-given";
import { objectionToUse } from "./check-use";
import { GrantLedger } from "./grant-ledger";

const ENDINGS = ["hold.decided", "hold.expired", "hold.withdrawn", "hold.resolved_at_gate"];

export class GrantAudit {
  readonly #ledger = new GrantLedger();
  readonly #policies = new Map<number, Policy>();
  readonly #revokedTokens = new Set<string>();
  readonly #openHolds = new Map<string, SourceHold>();
  #lastOpened: SourceHold | null = null;
  #lastApproval: Approval | null = null;

  /** `votes` must take each entry first. It judges the approvers, their quorum and signatures. */
  constructor(private readonly votes: VoteAudit) {}

  /** Takes entries in order. Returns why a sound portal could not have written one, or null. */
  take(entry: Entry): string | null {
    const objection = this.#objectTo(entry);
    this.#ledger.add(entry);
    this.#follow(entry);
    return objection && `Entry ${entry.index} ${objection}.`;
  }

  #follow(entry: Entry): void {
    const { type, data, index } = entry;
    if (type === "policy.published") this.#policies.set(data.version, data.policy);
    if (type === "api_token.revoked") this.#revokedTokens.add(data.api_token);
    if (entry.type === "hold.opened" && entry.data.engine && !entry.data.task) {
      this.#lastOpened = { opening: entry, held: null, votes: new Map() };
      this.#openHolds.set(entry.data.hold, this.#lastOpened);
    }
    if (type === "decision.made" && this.#lastOpened?.opening.index === index - 1) {
      this.#lastOpened.held = data.hold_id === this.#lastOpened.opening.data.hold_id ? data : null;
    }
    const hold = "hold" in data && data.hold ? this.#openHolds.get(data.hold) : undefined;
    if (!hold) return;
    if (type === "hold.voted" || type === "hold.decided") hold.votes.set(data.person.id, data);
    if (entry.type === "hold.decided" && entry.data.decision === "approve") {
      this.#lastApproval = { ...hold, decided: entry };
    }
    if (ENDINGS.includes(type)) this.#openHolds.delete(hold.opening.data.hold);
  }

  #objectTo(entry: Entry): string | null {
    if (entry.type === "grant.given") return this.#objectToGiven(entry);
    if (entry.type === "decision.made") return this.#objectToDecision(entry);
    if (entry.type !== "grant.ended" || this.#ledger.get(entry.data.grant)) return null;
    return "ends a grant that no earlier entry gave";
  }

  #objectToGiven(entry: Entry<"grant.given">): string | null {
    const { index, data } = entry;
    const approval = this.#lastApproval;
    if (this.#ledger.get(data.grant)) return "gives a grant a second time";
    if (approval?.decided.index !== index - 1 || approval.decided.data.hold !== data.hold) {
      return "gives a grant that does not follow the approval of a hold of the engine";
    }
    return objectionToGiven(entry, approval, {
      access: this.votes,
      revokedTokens: this.#revokedTokens,
      budgets: this.#policies.get(data.policy)?.budgets,
    });
  }

  #objectToDecision(entry: Entry<"decision.made">): string | null {
    const { grant: use, rule, verdict, observed, hold_id } = entry.data;
    if (!use && rule !== RULES.granted) return null;
    const known = use && this.#ledger.get(use.id);
    if (!use || !known) return "uses a grant that no earlier entry gave";
    const policy = this.#policies.get(entry.data.policy);
    const isPlainUse = rule === RULES.granted && verdict === "allow" && !observed && !hold_id;
    if (!isPlainUse || !policy) return "names a grant, but is no use of one";
    const then = this.#policies.get(known.entry.data.policy);
    return objectionToUse(entry, use, known, { policy, then, rules: this.votes.rules });
  }
}
