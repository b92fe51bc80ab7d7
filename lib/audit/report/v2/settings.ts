// The approval rules and other settings in force, and findings about them.
import { matchRules } from "@/lib/core/approval-rules/match-rules";
import type { AppliedRule, ApprovalRule } from "@/lib/core/protocol/approval-rule";
import type { Authentication, Entry } from "@/lib/core/protocol/entries";
import { secondsElapsed } from "./figures";
import type { Findings, Place } from "./findings";
import type { Report, State } from "./report-format";

/** The earlier entries that this depends on. */
export const SETTING_TYPES = [
  "organisation.named",
  "approval_rule.saved",
  "approval_rule.removed",
  "passkey.enrolled",
  "passkey.removed",
  "sso.configured",
  "sso.removed",
  "retention.set",
];

const HALF_A_YEAR_DAYS = 183;
const FRESH_CHANGE_SECONDS = 24 * 3600;
const FRESH_PASSKEY_SECONDS = 3600;

/** The means of approving that a rule must allow. */
const LEAVE_FOR: Partial<Record<Authentication, "allow_api_token" | "allow_chat">> = {
  api_token: "allow_api_token",
  chat: "allow_chat",
};

interface RuleChange extends Place {
  by: string | null;
  before: ApprovalRule | null;
  after: ApprovalRule | null;
}

export class Settings {
  #name: string | null = null;
  #sso: State["single_sign_on"] = null;
  #retention: Entry<"retention.set"> | null = null;
  #erased = 0;
  readonly #rules = new Map<string, ApprovalRule>();
  readonly #passkeys = new Map<string, Entry<"passkey.enrolled">>();
  readonly #changes: RuleChange[] = [];

  constructor(
    private readonly from: string,
    private readonly findings: Findings,
  ) {}

  add(entry: Entry): void {
    const { type, data } = entry;
    if (type === "organisation.named") this.#name = data.name;
    if (type === "sso.configured") this.#sso = { issuer: data.issuer, required: data.required };
    if (type === "sso.removed") this.#sso = null;
    if (entry.type === "passkey.enrolled") this.#passkeys.set(entry.data.credential, entry);
    if (type === "passkey.removed") this.#passkeys.delete(data.credential);
    if (type === "approval_rule.saved") this.#changeRule(entry, data.rule.id, data.rule);
    if (type === "approval_rule.removed") this.#changeRule(entry, data.id, null);
    if (type === "envelopes.erased" && entry.time >= this.from) this.#erased += data.entries.length;
    if (entry.type !== "retention.set") return;
    this.#retention = entry;
    if (entry.time >= this.from) this.checkRetention();
  }

  /** This is also called when the period starts, since a time that was set earlier still holds. */
  checkRetention(): void {
    const setting = this.#retention;
    const days = setting?.data.days ?? null;
    if (!setting || days === null || days >= HALF_A_YEAR_DAYS) return;
    this.findings.raise("short_retention", setting, [], { by: setting.actor.name ?? null, days });
  }

  /**
   * A hold keeps the rules that it opened under, so only a change before that can have eased it.
   */
  checkApproval(opening: Entry<"hold.opened">, approval: Entry<"hold.decided">): void {
    const applied = (rule: ApprovalRule | null): AppliedRule | undefined =>
      matchRules(rule ? [rule] : [], opening.data.gate, opening.data.matched_on)[0];
    const change = this.#changes.findLast(
      ({ before, after, ...at }) =>
        at.index < opening.index &&
        secondsElapsed(at, approval) < FRESH_CHANGE_SECONDS &&
        isLooser(applied(before), applied(after), approval.data),
    );
    if (!change) return;
    this.findings.raise("approved_after_rule_loosened", approval, [opening.index, change.index], {
      hold_id: opening.data.hold_id,
      seconds: secondsElapsed(change, approval),
      by: change.by,
      change: kindOf(change),
      rule: nameOf(change),
    });
  }

  /** Whoever has a member's session can enrol a passkey, and sign with it at once. */
  checkPasskey(approval: Entry<"hold.voted" | "hold.decided">): void {
    const { passkey, person, hold_id } = approval.data;
    const enrolment = passkey && this.#passkeys.get(passkey.credential);
    const seconds = enrolment ? secondsElapsed(enrolment, approval) : Infinity;
    if (enrolment && seconds < FRESH_PASSKEY_SECONDS) {
      this.findings.raise("passkey_added_before_approval", approval, [enrolment.index], {
        email: person.email,
        hold_id,
        seconds,
      });
    }
  }

  state(): Pick<State, "approval_rules" | "passkeys" | "single_sign_on" | "retention_days"> {
    return {
      approval_rules: [...this.#rules.values()],
      passkeys: [...this.#passkeys.values()].map(({ data }) => data.passkey),
      single_sign_on: this.#sso,
      retention_days: this.#retention?.data.days ?? null,
    };
  }

  finish(): Pick<Report["scope"], "organisation_name" | "rule_changes" | "envelopes_erased"> {
    const changes = this.#changes.filter(({ time }) => time >= this.from);
    return {
      organisation_name: this.#name,
      rule_changes: changes.map((change) => ({
        time: change.time,
        entry: change.index,
        by: change.by,
        name: nameOf(change),
        change: kindOf(change),
      })),
      envelopes_erased: this.#erased,
    };
  }

  #changeRule({ index, time, clock, actor }: Entry, id: string, after: ApprovalRule | null): void {
    this.#changes.push({
      index,
      time,
      clock,
      by: actor.name ?? null,
      before: this.#rules.get(id) ?? null,
      after,
    });
    if (after) this.#rules.set(id, after);
    else this.#rules.delete(id);
  }
}

function kindOf({ before, after }: RuleChange): "added" | "changed" | "removed" {
  if (!after) return "removed";
  return before ? "changed" : "added";
}

function nameOf({ before, after }: RuleChange): string {
  return after?.name ?? before?.name ?? "";
}

/** A rule that does not match the hold is undefined. */
function isLooser(
  before: AppliedRule | undefined,
  after: AppliedRule | undefined,
  { authentication, grant }: Entry<"hold.decided">["data"],
): boolean {
  if (grant && before?.forbid_grants && !after?.forbid_grants) return true;
  const leave = LEAVE_FOR[authentication];
  if (leave && !before?.[leave] && (after ? after[leave] : before !== undefined)) return true;
  if (!before) return false;
  const isWider =
    before.teams.length > 0 &&
    (!after?.teams.length || after.teams.some((team) => !before.teams.includes(team)));
  return (
    isWider ||
    (after?.approvals ?? 1) < before.approvals ||
    (before.exclude_requester && !after?.exclude_requester) ||
    (before.require_passkey && !after?.require_passkey)
  );
}
