import type { ReactNode } from "react";
import { ObservedBadge, VerdictBadge } from "@/components/decisions/verdict-badge";
import { Fact, Facts } from "@/components/ui/facts";
import { Prose } from "@/components/ui/marked-text";
import { counted } from "@/lib/core/base/numbers";
import type { Trial } from "@/lib/core/protocol/policy-api";
import { EffectBadge } from "./rule-list";

const READ_VALUES = [
  "verb",
  "environment",
  "reversibility",
  "blast_radius",
  "externality",
] as const;

export function TrialResult({
  trial: { verdict, rule, reason, observed, action, matched },
}: {
  trial: Trial;
}): ReactNode {
  const read = READ_VALUES.map(
    (name) =>
      `${action[name]}${action.guessed.includes(name) ? ` (${name.replace("_", " ")} guessed)` : ""}`,
  );
  const others = matched.filter((match) => match.rule !== (observed?.rule ?? rule));
  return (
    <div role="status" className="grid grid-cols-1 gap-3 rounded-lg border px-4 py-3">
      <p className="flex flex-wrap items-center gap-2">
        <VerdictBadge decision={{ verdict, observed, hold: null, claim: null }} />
        <span className="min-w-0 font-mono text-[13px]">{rule}</span>
        <ObservedBadge observed={observed} />
      </p>
      <Facts>
        <Fact name="Why">
          <Prose>{reason}</Prose>
        </Fact>
        <Fact name="Read as">{[...read, counted(action.count, "object")].join(", ")}</Fact>
        {others.map((match) => (
          <Fact key={match.rule} name="Also matched">
            <EffectBadge effect={match.effect} /> <Prose>{match.reason}</Prose>{" "}
            <span className="font-mono text-[13px] text-muted">{match.rule}</span>
          </Fact>
        ))}
        {matched.map(
          ({ rule: failed, error }) =>
            error && (
              <Fact key={failed} name="Error" isCode>
                <Prose>{`${failed}: ${error}`}</Prose>
              </Fact>
            ),
        )}
      </Facts>
    </div>
  );
}
