// The approval rules and other settings in force, and findings about them.
import { matchRules } from "@/lib/core/approval-rules/match-rules";
import { counted } from "@/lib/core/base/numbers";
import type { AppliedRule, ApprovalRule } from "@/lib/core/protocol/approval-rule";
import type { Entry } from "@/lib/core/protocol/entries";
import { isShortRetention } from "@/lib/core/protocol/retention";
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

const FRESH_CHANGE_SECONDS = 24 * 3600;
const FRESH_PASSKEY_SECONDS = 3600;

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

  /** Also called when the period starts, since a time that was set earlier still holds. */
  checkRetention(): void {
    const setting = this.#retention;
    if (setting && isShortRetention(setting.data.days)) {
      this.findings.raise(
        "short_retention",
        setting,
        [],
        `${setting.actor.name} set commands to be erased after ${counted(setting.data.days ?? 0, "day")}.`,
      );
    }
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
        isLooser(applied(before), applied(after), approval.data.authentication === "api_token"),
    );
    if (!change) return;
    const deed = change.after
      ? `${change.before ? "changed" : "added"} the rule “${change.after.name}”`
      : `removed the rule “${change.before?.name}”`;
    const detail = `Hold ${opening.data.hold_id} was approved ${secondsElapsed(change, approval)} s after ${change.by} ${deed}.`;
    this.findings.raise(
      "approved_after_rule_loosened",
      approval,
      [opening.index, change.index],
      detail,
    );
  }

  /** Whoever has a member's session can enrol a passkey, and sign with it at once. */
  checkPasskey(approval: Entry<"hold.voted" | "hold.decided">): void {
    const { passkey, person, hold_id } = approval.data;
    const enrolment = passkey && this.#passkeys.get(passkey.credential);
    const seconds = enrolment ? secondsElapsed(enrolment, approval) : Infinity;
    if (enrolment && seconds < FRESH_PASSKEY_SECONDS) {
      this.findings.raise(
        "passkey_added_before_approval",
        approval,
        [enrolment.index],
        `${person.email} approved hold ${hold_id} with a passkey that was added ${seconds} s before.`,
      );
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
      rule_changes: changes.map(({ time, index, by, before, after }) => ({
        time,
        entry: index,
        by,
        name: after?.name ?? before?.name ?? "",
        change: after ? (before ? "changed" : "added") : "removed",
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

/** A rule that does not match the hold is undefined. */
function isLooser(
  before: AppliedRule | undefined,
  after: AppliedRule | undefined,
  isByToken: boolean,
): boolean {
  if (
    isByToken &&
    !before?.allow_api_token &&
    (after ? after.allow_api_token : before !== undefined)
  ) {
    return true;
  }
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
