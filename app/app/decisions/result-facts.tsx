import { Fragment, type ReactNode } from "react";
import { Fact } from "@/components/ui/facts";
import { EntryLink } from "@/components/ui/links";
import { Marked, Prose } from "@/components/ui/marked-text";
import { ErrorNotice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { ActionResult, ResultFacts } from "@/lib/core/protocol/results-api";
import { reportsOf, resultSentence } from "@/lib/core/wording/result-words";
import { useRead } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";

/** Each report of an action, for within `Facts`. */
export function ReportFacts({ facts }: { facts: ResultFacts }): ReactNode {
  const seesLog = useMay("read");
  return reportsOf(facts).map((report, position) => (
    <Fragment key={report.log_index}>
      <Fact name={position === 0 ? "Result" : "A later report"}>
        {resultSentence(report)}{" "}
        <span className="text-muted">
          <Time at={report.reported_at} /> ·{" "}
          <EntryLink index={report.log_index} seesLog={seesLog} />
        </span>
      </Fact>
      {report.differs && (
        <Fact name="What ran instead" isCode={!!report.ran?.summary}>
          {report.ran?.summary ? <WhatRan report={report} /> : whyNotShown(report)}
        </Fact>
      )}
    </Fragment>
  ));
}

export function whyNotShown({ ran }: ActionResult): string {
  if (!ran) return "The portal has no copy of what ran.";
  return ran.erased ? "What ran has been erased." : "The report names no command.";
}

/** The summary stands in until the whole has come. */
function WhatRan({ report }: { report: ActionResult }): ReactNode {
  const { data, error } = useRead("/api/v1/decisions/{index}/command", { index: report.log_index });
  return (
    <span dir="ltr" className="block whitespace-break-spaces">
      {data?.command ? (
        <Marked segments={data.command} isCommand />
      ) : (
        <Prose>{data?.arguments ?? report.ran?.summary ?? ""}</Prose>
      )}
      <ErrorNotice error={error} />
    </span>
  );
}
