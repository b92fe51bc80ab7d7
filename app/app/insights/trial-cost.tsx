import type { ReactNode } from "react";
import { Figures } from "@/components/ui/figures";
import { TextLink } from "@/components/ui/links";
import { Prose } from "@/components/ui/marked-text";
import { Section } from "@/components/ui/page";
import { counted, number } from "@/lib/core/base/numbers";
import type { Trial } from "@/lib/core/protocol/insights-api";
import { roughSpanWords } from "@/lib/core/wording/durations";
import { Table } from "./table";
import { rateWords, shareWords } from "./words";

export function TrialCost({ trial }: { trial: Trial }): ReactNode {
  const { gate, actions, rules } = trial;
  const lead = (
    <>
      <TextLink href={`/app/gates/${gate.id}`}>The gate</TextLink> observed{" "}
      {counted(actions, "action")} in {roughSpanWords(trial.seconds)} of this period
      {trial.is_observing ? ", and still observes." : ", and no longer observes."} The policy would
      have held {number(trial.holds)} and denied {number(trial.denials)}.
    </>
  );
  const daily = (rate: number | null): string => (rate === null ? "Too early" : rateWords(rate));
  return (
    <Section title={<Prose>{`What enforcing would have cost ${gate.name}`}</Prose>} lead={lead}>
      {actions > 0 && (
        <Figures
          items={[
            { label: "Holds a day", value: daily(trial.holds_per_day) },
            { label: "Denials a day", value: daily(trial.denials_per_day) },
            { label: "Holds for each 100 actions", value: rateWords(trial.holds_per_hundred) },
            { label: "Denials for each 100 actions", value: rateWords(trial.denials_per_hundred) },
            { label: "Sessions interrupted", value: shareWords(trial.interrupted, trial.sessions) },
          ]}
        />
      )}
      {rules.length > 0 && (
        <>
          <Table
            label="What each rule would have cost"
            columns={["Rule", "Holds", "Denials", "Sessions"]}
            rows={rules.map(({ name, words, holds, denials, interrupted }) => [
              <div key="name">
                <p className="font-mono">
                  <Prose>{name}</Prose>
                </p>
                <p className="text-muted">{words && <Prose>{words}</Prose>}</p>
              </div>,
              ...[holds, denials, interrupted].map(number),
            ])}
          />
          <p className="max-w-3xl text-xs text-muted">
            This is an estimate, by the policy of the time. A stopped agent would have gone on
            differently, and a grant, or an approval that renews a budget, would have spared later
            holds.
          </p>
        </>
      )}
    </Section>
  );
}
