import type { ReactNode } from "react";
import { Figures } from "@/components/ui/figures";
import { Prose } from "@/components/ui/marked-text";
import { Section } from "@/components/ui/page";
import { number } from "@/lib/core/base/numbers";
import { insightLimits } from "@/lib/core/protocol/insight-limits";
import type { Insights, PaceRow } from "@/lib/core/protocol/insights-api";
import { usePortal } from "../../_data/portal-context";
import { Table } from "./table";
import { shareWords } from "./words";

const WITHIN = `Within ${insightLimits.hastySeconds} s of`;

export function Pace({ pace }: Pick<Insights, "pace">): ReactNode {
  const { approvals, after_opening: afterOpening, after_previous: afterPrevious } = pace;
  const seesOthers = usePortal().member.role !== "reviewer";
  return (
    <Section
      title="Approvals that came fast"
      lead={
        "The portal knows when a hold opened and when each person decided, not when they looked. " +
        "Holds that were approved together count once, and an API token’s not at all."
      }
    >
      {approvals === 0 ? (
        <p className="rounded-lg border border-dashed px-4 py-3 text-muted">
          Nobody approved a hold in this period.
        </p>
      ) : (
        <Figures
          items={[
            {
              label: `${WITHIN} the hold’s opening, so with hardly time to read it`,
              value: shareWords(afterOpening, approvals),
            },
            {
              label: `${WITHIN} their last decision, though perhaps read earlier`,
              value: shareWords(afterPrevious, approvals),
            },
          ]}
        />
      )}
      <Where by="Rule" rows={pace.rules} />
      <Where by={seesOthers ? "Person" : "You"} rows={pace.people} />
    </Section>
  );
}

function Where({ by, rows }: { by: string; rows: PaceRow[] }): ReactNode {
  if (rows.length === 0) return null;
  return (
    <Table
      label={`Fast approvals: ${by}`}
      columns={[by, "Soon after opening", "Soon after their last", "All approvals"]}
      rows={rows.map((row) => [
        <Prose key="name">{row.name}</Prose>,
        ...[row.after_opening, row.after_previous, row.approvals].map(number),
      ])}
    />
  );
}
