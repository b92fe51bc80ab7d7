import type { ReactNode } from "react";
import { DetailSection } from "@/components/ui/detail-section";
import { Fact, Facts } from "@/components/ui/facts";
import { Prose } from "@/components/ui/marked-text";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";

export function WhyHeld({ hold }: { hold: HoldDetail }): ReactNode {
  return (
    <DetailSection title="Why it was held">
      <p>
        <Prose>
          {(hold.policy === null ? hold.rule_words : hold.gate_reason) ??
            "A rule of the gate’s own held it."}
        </Prose>
      </p>
      <Facts>
        {hold.policy === null && hold.gate_reason && (
          <Fact name="The gate says">
            <Prose>{hold.gate_reason}</Prose>
          </Fact>
        )}
        <Fact name="Rule" isCode>
          <Prose>{hold.rule}</Prose>
        </Fact>
        {hold.other_rules.map(({ rule, words }) => (
          <Fact key={rule} name="Also matched">
            <Prose>{words ?? ""}</Prose>{" "}
            <span className="font-mono text-[13px] text-muted">{rule}</span>
          </Fact>
        ))}
        {hold.policy !== null && (
          <Fact name="Policy">Version {hold.policy}, in the built-in engine</Fact>
        )}
      </Facts>
    </DetailSection>
  );
}
