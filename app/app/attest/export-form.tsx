import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { CheckField, SelectField, TextField } from "@/components/ui/field";
import { Figures } from "@/components/ui/figures";
import { ErrorNotice } from "@/components/ui/notice";
import { number } from "@/lib/core/base/numbers";
import { calendarDays, type Days, periodOfDays } from "@/lib/core/base/periods";
import type { PeriodFigures } from "@/lib/core/protocol/attestations-api";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import { usePortal } from "../../_data/portal-context";
import { usePeriodFigures } from "./use-period-figures";
import { ownZone, ZoneField } from "./zone-field";

const PRESETS: Record<string, [months: 1 | 3, back: number]> = {
  "This month so far": [1, 0],
  "Last month": [1, 1],
  "This quarter so far": [3, 0],
  "Last quarter": [3, 1],
};
const OTHER_DAYS = "Other days";
/** A date field reports every year on the way to the one being typed. */
const DAY = /^[1-8]\d{3}-\d\d-\d\d$/;

export function ExportForm(): ReactNode {
  const { time } = usePortal();
  const [zone, setZone] = useState(ownZone);
  const [choice, setChoice] = useState<string | Days>("This month so far");
  const [includesSecrets, setIncludesSecrets] = useState(false);
  const days =
    typeof choice === "string" ? calendarDays(time, zone, ...(PRESETS[choice] ?? [1, 0])) : choice;
  const period =
    DAY.test(days.first) && DAY.test(days.last) && days.first <= days.last
      ? periodOfDays(days, zone)
      : null;
  const figures = usePeriodFigures(period);
  const request = useWrite((chosen: { from: string; to: string }) =>
    post("/api/v1/attestations", {
      body: { ...chosen, time_zone: zone, include_secrets: includesSecrets },
    }),
  );
  return (
    <form
      className="grid grid-cols-1 gap-4 rounded-lg border p-4"
      onSubmit={(event) => {
        event.preventDefault();
        if (period && !request.isPending) request.mutate(period);
      }}
    >
      <div className="grid grid-cols-1 gap-3 sm:grid-cols-2 lg:grid-cols-4">
        <SelectField
          label="Period"
          value={typeof choice === "string" ? choice : OTHER_DAYS}
          onChange={({ target }) => setChoice(target.value === OTHER_DAYS ? days : target.value)}
        >
          {[...Object.keys(PRESETS), OTHER_DAYS].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </SelectField>
        <ZoneField value={zone} onChange={({ target }) => setZone(target.value)} />
        <TextField
          label="First day"
          type="date"
          required
          value={days.first}
          onChange={({ target }) => setChoice({ ...days, first: target.value })}
        />
        <TextField
          label="Last day, included"
          type="date"
          required
          value={days.last}
          onChange={({ target }) => setChoice({ ...days, last: target.value })}
        />
      </div>
      {period ? (
        <div aria-busy={figures.isPlaceholderData} className="aria-busy:text-muted">
          <Figures items={figureItems(figures.data)} />
        </div>
      ) : (
        <p className="text-muted">Pick a first day, and a last day that is not before it.</p>
      )}
      <ErrorNotice error={request.error ?? figures.error} />
      <div className="flex flex-wrap items-center justify-between gap-3">
        <CheckField
          label="Include commands that may hold secrets"
          checked={includesSecrets}
          onChange={({ target }) => setIncludesSecrets(target.checked)}
        />
        <Button type="submit" look="primary" disabled={!period} aria-busy={request.isPending}>
          Export
        </Button>
      </div>
    </form>
  );
}

function figureItems(figures: PeriodFigures | undefined): { label: string; value: string }[] {
  const counts = {
    Entries: figures?.entries,
    Decisions:
      figures &&
      figures.decisions.allow + figures.decisions.deny + figures.decisions.require_approval,
    "Holds opened": figures?.holds_opened,
    "Approved by a person": figures?.holds_ended.approved,
    "Denied by a person": figures?.holds_ended.denied,
  };
  return Object.entries(counts).map(([label, count]) => ({
    label,
    value: count === undefined ? "…" : number(count),
  }));
}
