import type { ReactNode } from "react";
import { Figures } from "@/components/ui/figures";
import { Prose } from "@/components/ui/marked-text";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { counted, listed, number } from "@/lib/core/base/numbers";
import { insightLimits as limits } from "@/lib/core/protocol/insight-limits";
import type { InsightFigures, Insights } from "@/lib/core/protocol/insights-api";
import { BarChart, type Series } from "./bar-chart";
import { rateWords, shareWords, waitWords } from "./words";

type Line = Series<Insights["steps"][number]>;

function count(name: string, valueOf: (step: InsightFigures) => number, fill?: string): Line {
  return { name, valueOf, fill, words: (value) => number(value ?? 0) };
}

const RATE: Line[] = [
  { name: "Rate", fill: "fill-muted", valueOf: (step) => step.holds_per_hundred, words: rateWords },
  count("Holds", (step) => step.rated_holds),
  count("Actions", (step) => step.rated_actions),
];

const WAITS: Line[] = [
  {
    name: "90th percentile",
    fill: "fill-edge",
    valueOf: (step) => step.p90_seconds,
    words: waitWords,
  },
  { name: "Median", fill: "fill-ink", valueOf: (step) => step.median_seconds, words: waitWords },
  count("Decided", (step) => step.approved + step.denied),
];

const ENDINGS: Line[] = [
  count("Decided", (step) => step.approved + step.denied, "fill-edge"),
  count("Expired unanswered", (step) => step.unanswered, "fill-urgent"),
  count("Waiting, or ended otherwise", othersOf, "fill-ink"),
];

const ASKED: Line[] = [
  count("Held", (step) => step.holds, "fill-ink"),
  count("Under a grant", (step) => step.granted, "fill-edge"),
  count("Marked needless", (step) => step.needless),
];

export function Overview({ insights }: { insights: Insights }): ReactNode {
  const { total, steps, unrated_gates: unrated } = insights;
  const endings = Object.entries({
    approved: total.approved,
    denied: total.denied,
    "expired unanswered": total.unanswered,
    "expired with too few approvals": total.short_of_quorum,
    withdrawn: total.withdrawn,
    "resolved at the gate": total.resolved_at_gate,
    "still waiting": total.pending,
  }).flatMap(([words, holds]) => (holds > 0 ? `${number(holds)} ${words}` : []));
  const lead =
    `${counted(total.actions, "action")}, ${counted(total.holds, "hold")}` +
    (endings.length > 0 ? `: ${listed(endings, "and")}.` : ".");
  return (
    <Section title="How often people were asked" lead={lead}>
      <Figures
        items={[
          { label: "Holds for each 100 actions", value: rateWords(total.holds_per_hundred) },
          { label: "Median time to decide", value: waitWords(total.median_seconds) },
          { label: "9 in 10 decided within", value: waitWords(total.p90_seconds) },
          { label: "Expired unanswered", value: shareWords(total.unanswered, total.holds) },
          { label: "Marked needless", value: shareWords(total.needless, total.holds) },
          { label: "Actions under a grant", value: number(total.granted) },
        ]}
      />
      {unrated.length > 0 && (
        <Notice>
          <Prose>
            {listed(
              unrated.map(({ name }) => name),
              "and",
            )}
          </Prose>{" "}
          sent holds but no other decisions. Those holds count everywhere but in the rate.
        </Notice>
      )}
      <div className="grid grid-cols-1 gap-3 lg:grid-cols-2">
        <BarChart
          title="Holds for each 100 actions"
          steps={steps}
          series={RATE}
          whenEmpty={`No bar has the ${limits.fewestActions} enforced actions that a rate needs.`}
        />
        <BarChart
          title="Time to decide"
          steps={steps}
          series={WAITS}
          whenEmpty={`No bar has the ${limits.fewestForMedian} decided holds that a median needs.`}
        />
        <BarChart
          title="What became of the holds"
          steps={steps}
          series={ENDINGS}
          isStacked
          whenEmpty="Nothing was held."
        />
        <BarChart
          title="Held, or allowed under a grant"
          steps={steps}
          series={ASKED}
          isStacked
          whenEmpty="Nothing was held, and no grant was used."
        />
      </div>
      <p className="max-w-3xl text-xs text-muted">
        Using an approval is no second action. Tasks and connection tests do not count, and the rate
        leaves out observe mode. A hold counts on the day that it opened, and its time to decide
        runs to the deciding vote, so an expired one has none. A rate needs {limits.fewestActions}{" "}
        actions, a median {limits.fewestForMedian} decisions and a 90th percentile{" "}
        {limits.fewestForP90}.
      </p>
    </Section>
  );
}

function othersOf({ holds, approved, denied, unanswered }: InsightFigures): number {
  return holds - approved - denied - unanswered;
}
