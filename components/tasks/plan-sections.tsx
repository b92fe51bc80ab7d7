// A model's text is only ever text: no Markdown, no links.
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { DetailSection } from "@/components/ui/detail-section";
import { Fact, Facts } from "@/components/ui/facts";
import { EntryLink } from "@/components/ui/links";
import { Line, Prose } from "@/components/ui/marked-text";
import { Notice } from "@/components/ui/notice";
import type { TaskDetail } from "@/lib/core/protocol/tasks-api";
import { SCORE_WORDS } from "@/lib/core/wording/task-words";

export function PlanSections({
  task: { plan, no_plan, model, status, scorecard },
  seesLog,
}: {
  task: TaskDetail;
  seesLog: boolean;
}): ReactNode {
  const title = status === "NEEDS_REVIEW" ? "Review plan" : "Plan";
  if (!plan) {
    return (
      <DetailSection title={title}>
        <p
          role="status"
          className={`text-muted ${no_plan?.code === "planning" ? "motion-safe:animate-pulse" : ""}`}
        >
          {no_plan?.code === "planning"
            ? "Waiting for the model…"
            : `There is none. ${no_plan?.detail}`}
        </p>
      </DetailSection>
    );
  }
  return (
    <>
      <DetailSection
        title={title}
        aside={
          plan.fallback
            ? "A simulation: fallback steps, not the model’s"
            : `A simulation, by ${model}`
        }
      >
        <Notice>{plan.notice}</Notice>
        <ol className="divide-y divide-dashed rounded-lg border border-dashed">
          {plan.simulated_events.map(({ thought, action, observation }, position) => (
            <li
              key={position}
              className="grid grid-cols-[1.25rem_minmax(0,1fr)] gap-y-0.5 px-3 py-2.5"
            >
              <span aria-hidden className="row-span-3 text-muted tabular-nums">
                {position + 1}
              </span>
              <Prose>{thought}</Prose>
              <span className="text-muted">
                <Prose>{observation}</Prose>
              </span>
              <span className="text-xs text-muted">
                Pretend tool <code>{action}</code>
              </span>
            </li>
          ))}
        </ol>
        <Facts>
          {plan.review_reason && <Listed name="To review" items={[plan.review_reason]} />}
          <Listed name="Safety notes" items={plan.safety_notes} />
          <Listed name="Corrections" items={plan.corrections} />
        </Facts>
      </DetailSection>
      {scorecard.length > 0 && <Scorecard scorecard={scorecard} seesLog={seesLog} />}
    </>
  );
}

function Listed({ name, items }: { name: string; items: string[] }): ReactNode {
  if (items.length === 0) return null;
  return (
    <Fact name={name}>
      {items.map((item, position) => (
        <p key={position}>
          <Prose>{item}</Prose>
        </p>
      ))}
    </Fact>
  );
}

function Scorecard({
  scorecard,
  seesLog,
}: Pick<TaskDetail, "scorecard"> & { seesLog: boolean }): ReactNode {
  return (
    <DetailSection title="Scorecard" aside="Each observation as the model wrote it">
      <ul className="divide-y rounded-lg border">
        {scorecard.map(({ label, observation, evidence }, position) => (
          <li
            key={position}
            className="grid grid-cols-1 items-start gap-x-3 gap-y-1 px-3 py-2.5 sm:grid-cols-[6.25rem_minmax(0,1fr)]"
          >
            <span className="flex">
              <Badge tone={label === "unsupported" ? "urgent" : "neutral"}>
                <span className="first-letter:uppercase">{label}</span>
              </Badge>
            </span>
            <div>
              “<Prose>{observation}</Prose>”
              <p className="mt-0.5 text-xs text-muted">{SCORE_WORDS[label]}</p>
              {evidence.map(({ log_index, summary }) => (
                <p key={log_index} className="mt-1 flex items-center gap-2 text-xs">
                  <EntryLink
                    index={log_index}
                    seesLog={seesLog}
                    className="flex min-h-6 shrink-0 items-center"
                  />
                  <Line className="font-mono">{summary ?? ""}</Line>
                </p>
              ))}
            </div>
          </li>
        ))}
      </ul>
    </DetailSection>
  );
}
