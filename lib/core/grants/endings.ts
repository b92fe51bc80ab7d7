// What ends a grant, as a function of the entries after it. The portal logs `grant.ended` by it, and
// asks it again before each use, so that no use depends on that entry having been written.
import { decidingTeams } from "@/lib/core/approval-rules/quorum";
import type { Entry, EntryType } from "@/lib/core/protocol/entries";
import type { GivenGrant, GrantEndCause } from "@/lib/core/protocol/grant";
import { roleMay } from "@/lib/core/protocol/permissions";

export const ENDING_TYPES: EntryType[] = [
  "agents.paused",
  "log.restore_acknowledged",
  "log.clock_set_back",
  "agent.revoked",
  "gate.revoked",
  "gate.rotated",
  "envelopes.erased",
  "member.removed",
  "member.role_changed",
  "member.teams_changed",
  "passkey.removed",
  "api_token.revoked",
  "approval_rule.saved",
];

/** Why this later entry ends the grant, or null if it does not. */
export function endingBy(grant: GivenGrant, { type, data }: Entry): GrantEndCause | null {
  const causeIf = (ends: boolean, cause: GrantEndCause): GrantEndCause | null =>
    ends ? cause : null;
  const { givers, approval_rules: rules } = grant;
  const gave = (member: { id: string }): boolean => givers.some(({ id }) => id === member.id);
  switch (type) {
    case "agents.paused": {
      const isOfGate = (data.gate ?? grant.gate) === grant.gate;
      return causeIf(isOfGate && (data.session ?? grant.session) === grant.session, "pause");
    }
    case "log.restore_acknowledged":
      return "restore";
    case "log.clock_set_back":
      return "clock";
    case "agent.revoked":
      return causeIf(data.agent === grant.agent, "credential");
    case "gate.revoked":
      return causeIf(data.gate === grant.gate, "gate");
    case "gate.rotated":
      return causeIf(data.gate === grant.gate && grant.agent === null, "credential");
    case "envelopes.erased":
      return causeIf(data.entries.includes(grant.opened), "erasure");
    case "member.removed":
      return causeIf(gave(data.member), "giver");
    case "member.role_changed":
      return causeIf(gave(data.member) && !roleMay(data.to, "approve"), "giver");
    case "member.teams_changed": {
      const left = data.from.filter((team) => !data.to.includes(team));
      const leftDeciding = decidingTeams(rules).some((team) => left.includes(team));
      return causeIf(gave(data.member) && leftDeciding, "giver");
    }
    case "passkey.removed": {
      const hasSigned = givers.some(({ passkey }) => passkey === data.credential);
      return causeIf(hasSigned, "giver");
    }
    case "api_token.revoked": {
      const wasUsed = givers.some(({ api_token }) => api_token === data.api_token);
      return causeIf(wasUsed, "giver");
    }
    case "approval_rule.saved": {
      const applied = rules.some(({ id }) => id === data.rule.id);
      return causeIf(applied && data.rule.forbid_grants === true, "rule");
    }
    default:
      return null;
  }
}
