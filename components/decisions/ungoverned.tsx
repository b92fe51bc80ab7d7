// An action that ran during an outage. All but the policy's later opinion is its machine's report.
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Fact } from "@/components/ui/facts";
import { Time } from "@/components/ui/time";
import type { DecisionItem } from "@/lib/core/protocol/inbox-api";
import { VERDICT_WORDS } from "./verdict-badge";

type Props = { decision: Pick<DecisionItem, "ungoverned" | "occurred_at"> };

export function UngovernedBadges({ decision: { ungoverned } }: Props): ReactNode {
  if (!ungoverned) return null;
  const { verdict } = ungoverned.would;
  return (
    <>
      <Badge>Ungoverned, during an outage</Badge>{" "}
      {verdict !== "allow" && (
        <Badge tone="risk">The policy would have {VERDICT_WORDS[verdict].toLowerCase()} it</Badge>
      )}
    </>
  );
}

export function UngovernedFacts({ decision: { ungoverned, occurred_at } }: Props): ReactNode {
  if (!ungoverned) return null;
  const { would, fail_mode, inherited } = ungoverned;
  return (
    <>
      <Fact name="Decided by">
        Nobody. Its machine reports that it could not reach the portal, and let it run under the
        fail mode “{fail_mode}”.
        {inherited && " The report came with a later credential of that machine."}
      </Fact>
      <Fact name="Ran">
        <Time at={occurred_at} />, by that machine’s clock
      </Fact>
      <Fact name="The policy, on arrival">
        Would have {VERDICT_WORDS[would.verdict].toLowerCase()} it, by {would.rule}. Budgets and
        pauses are left out.
      </Fact>
    </>
  );
}
