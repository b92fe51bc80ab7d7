import type { ReactNode } from "react";
import { RESULT_ICONS } from "@/components/decisions/result-mark";
import { DetailSection } from "@/components/ui/detail-section";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { ActionView, HoldDetail } from "@/lib/core/protocol/inbox-api";
import type { ActionResult } from "@/lib/core/protocol/results-api";
import { durationWords, reportsOf, warningsOf } from "@/lib/core/wording/result-words";
import { whyNotShown } from "../../decisions/result-facts";
import { isShownElsewhere } from "./action-sections";
import { CodeBlock, FieldList } from "./field-list";

const STATUS_WORDS = {
  succeeded: "Succeeded",
  failed: "Failed",
  interrupted: "Interrupted",
  unknown: "It ran, and the agent does not say how it ended",
};

const ADVICE = {
  denied: "If so, find out what it changed, and how it got past its gate.",
  unapproved:
    "No approval here had released it. If it did run, find out what it changed, and how it got past its gate.",
  approved: "The approval covered only the action that was held. Compare the two.",
};

export function ResultWarning({ hold }: { hold: HoldDetail }): ReactNode {
  const warnings = warningsOf(hold);
  if (warnings.length === 0) return null;
  const unreleased = reportsOf(hold)
    .map(({ authority }) => authority)
    .find((one) => one === "denied" || one === "unapproved");
  return (
    <Notice tone="risk">
      {warnings.map((warning) => (
        <p key={warning} className="font-semibold">
          {warning}.
        </p>
      ))}
      <p className="mt-1 text-[13px] text-ink">{ADVICE[unreleased ?? "approved"]}</p>
    </Notice>
  );
}

/** An approval with no result says so beside the decision, at the foot of the page. */
export function ResultSections({ hold }: { hold: HoldDetail }): ReactNode {
  return reportsOf(hold).map((report, position) => (
    <DetailSection
      key={report.log_index}
      title={position === 0 ? "Result" : "A later report, which differs from the first"}
      aside="The machine’s report"
    >
      <Report report={report} />
      {report.differs && (
        <WhatRan
          report={report}
          action={hold.ran.find(({ log_index }) => log_index === report.log_index)?.action}
        />
      )}
    </DetailSection>
  ));
}

function Report({ report }: { report: ActionResult }): ReactNode {
  const { status, exit_code, duration_ms, output_sha256 } = report;
  const Icon = RESULT_ICONS[status];
  return (
    <>
      <p className="flex gap-1.5">
        <Icon aria-hidden className="mt-0.5 size-4 shrink-0" />
        <span>
          <strong className="font-semibold">{STATUS_WORDS[status]}</strong>
          {exit_code !== null && ` · exit code ${exit_code}`}
          {duration_ms !== null && ` · ${durationWords(duration_ms)}`}
          <span className="text-muted">
            {" "}
            · reported <Time at={report.reported_at} />
          </span>
        </span>
      </p>
      {output_sha256 && (
        <Facts>
          <Fact name="Output hash" isCode>
            {output_sha256}
          </Fact>
        </Facts>
      )}
    </>
  );
}

function WhatRan({ report, action }: { report: ActionResult; action?: ActionView }): ReactNode {
  if (!action) return <p className="text-[13px] text-muted">{whyNotShown(report)}</p>;
  const { command, tool, target } = action;
  const fields = [
    ...(tool ? [{ name: "Tool", value: tool }] : []),
    ...(target ? [{ name: "Target", value: target }] : []),
    ...action.arguments.filter((field) => !isShownElsewhere(field, action)),
    ...action.place,
  ];
  return (
    <>
      <h4 className="text-[13px] font-semibold text-risk">What ran instead</h4>
      {command && <CodeBlock segments={command} isCommand />}
      <FieldList fields={fields} />
    </>
  );
}
