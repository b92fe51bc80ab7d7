import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Prose } from "@/components/ui/marked-text";
import { counted, number } from "@/lib/core/base/numbers";
import type { Effect } from "@/lib/core/protocol/policy";
import type { PolicyView } from "@/lib/core/protocol/policy-api";
import { type RuleInWords, rulesInWords } from "@/lib/core/wording/policy-words";

export const EFFECT_WORDS: Record<Effect, string> = { allow: "Allow", hold: "Hold", deny: "Deny" };

const TONES = { allow: "neutral", hold: "urgent", deny: "risk" } as const;
const MOST_SHOWN = 10;

export function EffectBadge({ effect }: { effect: Effect }): ReactNode {
  return <Badge tone={TONES[effect]}>{EFFECT_WORDS[effect]}</Badge>;
}

export function RuleList({ policy, fired }: Pick<PolicyView, "policy" | "fired">): ReactNode {
  return (
    <ol aria-label="Rules" className="divide-y rounded-lg border">
      {rulesInWords(policy).map((rule) => (
        <RuleRow
          key={rule.rule}
          {...rule}
          fired={fired.rules.find((one) => one.rule === rule.rule)}
        />
      ))}
    </ol>
  );
}

function RuleRow({
  rule,
  effect,
  words,
  values = [],
  when,
  fired,
}: RuleInWords & { fired: PolicyView["fired"]["rules"][number] | undefined }): ReactNode {
  const list = (
    <p className="font-mono text-xs">
      <Prose>{values.join(" · ")}</Prose>
    </p>
  );
  return (
    <li className="grid grid-cols-[3rem_minmax(0,1fr)] items-start gap-x-3 gap-y-1 px-4 py-3 sm:grid-cols-[3rem_minmax(0,1fr)_8rem]">
      <span>
        <EffectBadge effect={effect} />
      </span>
      <div className="grid grid-cols-1 gap-1">
        <p>
          <Prose>{words}</Prose>
          {when && effect === "allow" && (
            <span className="text-muted">
              {" "}
              It lifts the built-in holds above, unless a person was asked for or the action may be
              systemic.
            </span>
          )}
        </p>
        {when && (
          <p className="rounded bg-sunken px-2 py-1 font-mono text-xs whitespace-pre-wrap">
            <Prose>{when}</Prose>
          </p>
        )}
        {values.length > MOST_SHOWN ? (
          <details>
            <summary className="min-h-6 text-[13px]">Show all {values.length}</summary>
            {list}
          </details>
        ) : (
          values.length > 0 && list
        )}
        <p className="font-mono text-xs text-muted">{rule}</p>
      </div>
      <p className="text-[13px] text-muted tabular-nums max-sm:col-start-2 sm:text-right">
        {fired ? (
          <span className="font-medium text-ink">Fired {counted(fired.matched, "time")}</span>
        ) : (
          "Not fired"
        )}
        {fired && fired.decided < fired.matched && (
          <span className="block">{number(fired.matched - fired.decided)} outranked</span>
        )}
      </p>
    </li>
  );
}
