import type { GateItem } from "@/lib/core/protocol/gates-api";
import type { List } from "@/lib/core/protocol/lists";
import { useSideRead } from "../../_data/side-reads";

/** What a rule can name, as pairs of a value and its name. */
export type RuleOptions = Record<
  "gates" | "teams" | "channels",
  [value: string, name: string][]
> & { hasChannels: boolean };

export function useRuleOptions(): RuleOptions {
  const gates = useSideRead<List<GateItem>>("/gates", "the gates")?.items ?? [];
  const teams = useSideRead<List<{ name: string }>>("/teams", "the teams")?.items ?? [];
  const channels = useSideRead<List<{ id: string; name: string; type: string }>>(
    "/channels",
    "the channels",
  )?.items;
  return {
    gates: gates.map(({ id, label, revoked_at }) => [
      id,
      revoked_at ? `${label} (revoked)` : label,
    ]),
    teams: teams.map(({ name }) => [name, name]),
    // Mail and push go to people, whom the teams name.
    channels:
      channels
        ?.filter(({ type }) => type === "slack" || type === "webhook")
        .map(({ id, name }) => [id, name]) ?? [],
    hasChannels: channels !== undefined,
  };
}
