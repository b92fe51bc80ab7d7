import { holdingRuleIds } from "@/lib/core/approval-rules/rule-ids";
import { useSideRead } from "../../_data/side-reads";

/** What a rule can name, as pairs of a value and its name. */
export type RuleOptions = Record<
  "gates" | "teams" | "channels",
  [value: string, name: string][]
> & {
  hasChannels: boolean;
  /** Undefined until the policy has been read. */
  ruleIds: string[] | undefined;
};

export function useRuleOptions(): RuleOptions {
  const gates = useSideRead("/api/v1/gates", "the gates")?.items ?? [];
  const teams = useSideRead("/api/v1/teams", "the teams")?.items ?? [];
  const channels = useSideRead("/api/v1/channels", "the channels")?.items;
  const policy = useSideRead("/api/v1/policy", "the policy")?.policy;
  return {
    ruleIds: policy && holdingRuleIds(policy),
    gates: gates.map(({ id, label, revoked_at }) => [
      id,
      revoked_at ? `${label} (revoked)` : label,
    ]),
    teams: teams.map(({ name }) => [name, name]),
    // A rule names members by their teams, and not by the channels that reach them. A stream
    // of the log tells nobody.
    channels:
      channels
        ?.filter(({ audience }) => audience === "room" || audience === "program")
        .map(({ id, name }) => [id, name]) ?? [],
    hasChannels: channels !== undefined,
  };
}
